import { buildSync } from 'esbuild';

// The handler and the agent carry their own AWS SDK, so synth needs neither Docker nor a bundler.
// The CLI is bundled because one file loads several times faster than its modules do.
buildSync({
  entryPoints: {
    'deploy/index': 'lib/deploy/index.ts',
    agent: 'lib/agent/index.ts',
    kubeseed: 'bin/kubeseed.ts',
  },
  outdir: 'dist/bundles',
  bundle: true,
  minify: true,
  keepNames: true,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  external: ['cdk-kubeseed/package.json'],
});
