import Ajv from 'ajv';
import standaloneCode from 'ajv/dist/standalone';
import { buildSync, transformSync } from 'esbuild';
import { readdirSync, writeFileSync } from 'node:fs';
import { readAsset } from '../lib/spec/assets';
import { clusterSchema } from '../lib/spec/schema';
import { parseYaml } from '../lib/spec/yaml';

// The handler and the agent carry their own AWS SDK, so synth needs neither Docker nor a bundler.
// The CLI is bundled because one file loads several times faster than its modules do.
buildSync({
  entryPoints: {
    'deploy/index': 'lib/deploy/index.ts',
    agent: 'lib/agent/index.ts',
    app: 'bin/app.ts',
    kubeseed: 'bin/kubeseed.ts',
    operate: 'lib/cli/operate/index.ts',
    preflight: 'lib/cli/preflight/index.ts',
    preview: 'lib/cli/preview/index.ts',
    rehearse: 'lib/cli/rehearse/index.ts',
    'rehearse-sealed': 'lib/cli/rehearse/sealed.ts',
  },
  outdir: 'dist/bundles',
  bundle: true,
  minify: true,
  keepNames: true,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  external: ['cdk-kubeseed/package.json', 'aws-cdk-lib', 'constructs'],
});

// Compiling the schema and parsing our own manifests would take half of every `kubeseed check`.
const ajv = new Ajv({ allErrors: true, verbose: true, inlineRefs: false, code: { source: true } });
// Ajv copies all errors so far for each wrong item of a list, which takes quadratic time.
const validator = standaloneCode(ajv, ajv.compile(clusterSchema)).replace(
  /vErrors\.concat\(([\w.]+)\)/g,
  '($1.forEach((error) => vErrors.push(error)), vErrors)',
);
writeFileSync('dist/bundles/validate.js', transformSync(validator, { minify: true }).code);

const manifests = readdirSync('assets/manifests').map((file) => [
  file.replace('.yaml', ''),
  parseYaml(readAsset(`manifests/${file}`)).values,
]);
writeFileSync('dist/bundles/manifests.json', JSON.stringify(Object.fromEntries(manifests)));
