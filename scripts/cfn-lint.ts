/** Synthesizes the sample and every example, and has cfn-lint judge their templates. Neither step has a network. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { run } from '../lib/rehearsal/processes';
import { inScratchFolder } from '../lib/store/scratch';
import { exampleFiles } from './examples';
import { cfnLint } from './programs';

const OFFLINE = ['unshare', '--map-root-user', '--net'];
/** conda-forge's launcher for cfn-lint is broken. */
const LAUNCHER = 'from cfnlint.runner import main; main()';

/** What CloudFormation has gained since conda-forge's latest cfn-lint was built, by resource type. */
const NEWER_THAN_THE_LINTER: Record<string, string> = {
  // aws-cloudformation/cfn-lint#4656
  'AWS::AutoScaling::AutoScalingGroup': 'AutoScalingInstanceRefresh',
  // The CDK's own `CfnListener`, which is generated from CloudFormation's schema, has it.
  'AWS::ElasticLoadBalancingV2::Listener': 'Tags',
};

interface Finding {
  readonly Filename: string;
  readonly Message: string;
  readonly Rule: { readonly Id: string };
  readonly Location: { readonly Path: (string | number)[] | null };
}

function isAboutSomethingNewer({ Filename, Message, Location }: Finding): boolean {
  const { Resources } = JSON.parse(readFileSync(Filename, 'utf8')) as { Resources: Record<string, { Type: string }> };
  const [, logicalId = '', , key] = Location.Path ?? [];
  const newer = NEWER_THAN_THE_LINTER[Resources[logicalId]?.Type ?? ''];
  return key === newer && Message === `Additional properties are not allowed ('${newer}' was unexpected)`;
}

async function lint(bin: string, paths: string[]): Promise<Finding[]> {
  const options = ['--config-file=.ci/cfn-lint.yaml', '--format=json', '--non-zero-exit-code=none'];
  const report = await run([...OFFLINE, join(bin, 'python'), '-c', LAUNCHER, ...options, '--', ...paths]);
  return (JSON.parse(report) as Finding[]).filter((finding) => !isAboutSomethingNewer(finding));
}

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
  const examples = exampleFiles().map((name) => join('examples', name));
  const inLane = pLimit(2);
  const [bin, ...templates] = await Promise.all([
    cfnLint(),
    ...['cluster.yaml', ...examples].map((source) => inLane(synthesize, source, join(folder, source))),
  ]);
  const paths = templates.flat();
  const findings = (await lint(bin, paths)).map(
    ({ Filename, Location, Rule, Message }) => `${Filename} ${Location.Path?.join('/') ?? ''}: ${Rule.Id} ${Message}`,
  );
  if (findings.length > 0) throw new Error(findings.join('\n'));
  console.log(`cfn-lint passed ${paths.length} templates.`);
}

inScratchFolder(main).catch((error: unknown) => {
  console.error((error as Error).message);
  process.exit(1);
});
