import type { Feature } from '../node-builder';

export const calico: Feature = () => undefined;
