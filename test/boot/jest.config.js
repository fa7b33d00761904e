/** @type {import('jest').Config} */
module.exports = {
  ...require('../../jest.config'),
  rootDir: '../..',
  roots: ['<rootDir>/test/boot'],
  testPathIgnorePatterns: process.env.LONG ? ['/boot/[^/]+$'] : ['/long/'],
  // Rehearsals share one network namespace.
  maxWorkers: 1,
  testTimeout: process.env.LONG ? 900_000 : 300_000,
  verbose: true,
};
