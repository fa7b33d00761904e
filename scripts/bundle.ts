import Ajv from 'ajv';
import standaloneCode from 'ajv/dist/standalone';
import { type BuildOptions, buildSync, transformSync } from 'esbuild';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readAsset } from '../lib/spec/assets';
import { clusterSchema } from '../lib/spec/schema';
import { parseYaml } from '../lib/spec/yaml';
import { noticesOf } from './notices';

const FOR_NODE = {
  bundle: true,
  metafile: true,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  external: ['cdk-kubeseed/package.json', 'aws-cdk-lib', 'constructs'],
} satisfies BuildOptions;

// The agent imports each command only when it runs. In a single file, esbuild then keeps every operation of each AWS
// client (evanw/esbuild#2477). Split into chunks first, the agent keeps only those that it calls, and starts a third
// sooner.
const chunks = mkdtempSync(join(tmpdir(), 'kubeseed-agent-'));
const agent = buildSync({
  ...FOR_NODE,
  entryPoints: { agent: 'lib/agent/index.ts' },
  outdir: chunks,
  format: 'esm',
  splitting: true,
  keepNames: true,
});

// The handler and the agent carry their own AWS SDK, so synth needs neither Docker nor a bundler.
// The CLI is bundled because one file loads several times faster than its modules do.
const others = buildSync({
  ...FOR_NODE,
  entryPoints: {
    'deploy/index': 'lib/deploy/index.ts',
    app: 'bin/app.ts',
    kubeseed: 'bin/kubeseed.ts',
    operate: 'lib/cli/operate/index.ts',
    preflight: 'lib/cli/preflight/index.ts',
    preview: 'lib/cli/preview/index.ts',
    project: 'lib/cli/project/index.ts',
    rehearse: 'lib/cli/rehearse/index.ts',
    'rehearse-sealed': 'lib/cli/rehearse/sealed.ts',
  },
  outdir: 'dist/bundles',
  minify: true,
  keepNames: true,
});
buildSync({ ...FOR_NODE, entryPoints: [join(chunks, 'agent.js')], outdir: 'dist/bundles', minify: true });
rmSync(chunks, { recursive: true });

// The validator below is code that Ajv writes.
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', noticesOf([agent.metafile, others.metafile], ['node_modules/ajv']));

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
