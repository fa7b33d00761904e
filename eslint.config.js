const js = require('@eslint/js');
const { defineConfig } = require('eslint/config');
const globals = require('globals');
const typescript = require('typescript-eslint');

/** What each folder of lib/ may import from the others. */
const LAYERS = {
  store: [],
  pki: [],
  spec: [],
  protocol: ['store', 'pki', 'spec'],
  plan: ['store', 'pki', 'spec', 'protocol'],
  checks: ['spec', 'protocol', 'plan'],
  constructs: ['store', 'spec', 'protocol', 'plan', 'checks'],
  testing: ['spec', 'protocol', 'plan', 'constructs'],
  aws: ['store'],
  deploy: ['store', 'pki', 'spec', 'protocol', 'checks', 'aws'],
  agent: ['store', 'pki', 'protocol', 'aws'],
  rehearsal: ['store', 'pki', 'spec', 'protocol', 'aws'],
  cli: ['store', 'pki', 'spec', 'protocol', 'plan', 'checks', 'aws', 'rehearsal'],
};
const USES_CDK = ['constructs', 'testing'];
const USES_SDK = ['aws', 'deploy', 'agent', 'rehearsal', 'cli'];

const layering = Object.entries(LAYERS).map(([layer, allowed]) => {
  const others = Object.keys(LAYERS).filter((other) => other !== layer && !allowed.includes(other));
  const patterns = [
    {
      regex: `^(\\.\\./)+(${others.join('|')})(/|$)`,
      message: `${layer}/ may import only: ${allowed.join(', ') || 'itself'}.`,
    },
    ...(USES_CDK.includes(layer)
      ? []
      : [{ regex: '^(aws-cdk-lib|constructs$)', message: 'Only constructs/ and testing/ use the CDK.' }]),
    ...(USES_SDK.includes(layer) ? [] : [{ regex: '^@aws-sdk/', message: `${layer}/ must work without AWS.` }]),
  ];
  return { files: [`lib/${layer}/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
});

module.exports = defineConfig(
  { ignores: ['dist', 'cdk.out'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['test/**/*.ts'],
    extends: [typescript.configs.recommended],
    // That set leaves these to tsc, which does not see the tests.
    rules: { 'no-const-assign': 'error', 'no-dupe-keys': 'error', 'no-unreachable': 'error' },
  },
  {
    files: ['{bench,bin,lib,scripts,examples}/**/*.ts'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { project: 'tsconfig.check.json' } },
    rules: {
      '@typescript-eslint/restrict-template-expressions': [
        'error',
        { allowNumber: true, allowBoolean: true, allowNullish: true },
      ],
      '@typescript-eslint/no-confusing-void-expression': 'off',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
  layering,
);
