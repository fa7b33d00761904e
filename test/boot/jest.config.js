/** @type {import('jest').Config} */
module.exports = {
  ...require('../../jest.config'),
  rootDir: '../..',
  roots: ['<rootDir>/test/boot'],
  testPathIgnorePatterns: [],
  // Rehearsals share one network namespace.
  maxWorkers: 1,
  testTimeout: 300_000,
  verbose: true,
};
