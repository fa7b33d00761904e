import type { Feature } from '../node-builder';

export const ebsCsi: Feature = () => undefined;
