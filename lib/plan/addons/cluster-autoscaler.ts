import type { Feature } from '../node-builder';

export const clusterAutoscaler: Feature = () => undefined;
