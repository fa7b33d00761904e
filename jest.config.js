/** @type {import('jest').Config} */
module.exports = {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  testPathIgnorePatterns: ['/test/boot/', '/test/package/'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2022' } }] },
  // The examples import the package by its name.
  moduleNameMapper: { '^cdk-kubeseed$': '<rootDir>/lib' },
  setupFiles: ['<rootDir>/test/support/environment.ts'],
  testTimeout: 120_000,
  // Jest leaves one processor idle, which on two is half of them.
  maxWorkers: '100%',
};
