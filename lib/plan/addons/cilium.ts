import type { Feature } from '../node-builder';

export const cilium: Feature = () => undefined;
