import type { Feature } from '../node-builder';

export const loadBalancerController: Feature = () => undefined;
