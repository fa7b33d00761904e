import type { Feature } from '../node-builder';

export const metricsServer: Feature = () => undefined;
