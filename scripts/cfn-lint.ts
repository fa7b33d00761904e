/** Synthesizes the sample and every example, and has cfn-lint judge their templates. Neither step has a network. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { run } from '../lib/rehearsal/processes';
import { inScratchFolder } from '../lib/store/scratch';
import { cfnLint } from './programs';

const OFFLINE = ['unshare', '--map-root-user', '--net'];
/** conda-forge's launcher for cfn-lint is broken. */
const LAUNCHER = 'from cfnlint.runner import main; main()';

/** Gives back the paths of the templates. `source` is an app, or a cluster's file. */
async function synthesize(source: string, outdir: string): Promise<string[]> {
  const [app, context] = source.endsWith('.ts') ? [source, {}] : ['bin/app.ts', { config: source }];
  const env = {
    PATH: process.env.PATH,
    // It leads the examples' imports of this package to lib/.
    TSX_TSCONFIG_PATH: 'tsconfig.check.json',
    CDK_OUTDIR: outdir,
    CDK_CONTEXT_JSON: JSON.stringify(context),
    CDK_VALIDATION: 'false',
  };
  await run([...OFFLINE, process.execPath, '--import=tsx', app], { env });
  const templates = readdirSync(outdir).filter((name) => name.endsWith('.template.json'));
  if (templates.length === 0) throw new Error(`${source} has no stack.`);
  return templates.map((name) => join(outdir, name));
}

async function main(folder: string): Promise<void> {
  const examples = readdirSync('examples').map((name) =>
    join('examples', name, name.includes('.') ? '' : 'cluster.yaml'),
  );
  const inLane = pLimit(2);
  const [bin, ...templates] = await Promise.all([
    cfnLint(),
    ...['cluster.yaml', ...examples].map((source) => inLane(synthesize, source, join(folder, source))),
  ]);
  const paths = templates.flat();
  await run([...OFFLINE, join(bin, 'python'), '-c', LAUNCHER, '--config-file=.ci/cfn-lint.yaml', '--', ...paths]);
  console.log(`cfn-lint passed ${paths.length} templates.`);
}

inScratchFolder(main).catch((error: unknown) => {
  console.error((error as Error).message);
  process.exit(1);
});
