import type { Feature } from '../node-builder';

export const logShipping: Feature = () => undefined;
