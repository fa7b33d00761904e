/** @type {import('jest').Config} */
module.exports = {
  ...require('../../jest.config'),
  rootDir: '../..',
  roots: ['<rootDir>/test/boot'],
  testPathIgnorePatterns: process.env.LONG ? ['/boot/[^/]+$'] : ['/long/'],
  testTimeout: process.env.LONG ? 900_000 : 600_000,
  verbose: true,
};
