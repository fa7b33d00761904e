import type { Feature } from '../node-builder';

export const admission: Feature = ({ apiServer: { flags } }) => {
  // The API server refuses to start with both the old flag and the new one.
  flags.migrate('admission-control', 'enable-admission-plugins');
  flags.list({ 'enable-admission-plugins': ['NodeRestriction'] });
};
