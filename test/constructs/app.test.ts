import { App } from 'aws-cdk-lib';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { addCluster } from '../../lib/constructs/app';
import { sha256 } from '../../lib/store/digest';
import { clusterFile, project } from '../support/projects';

/** Runs the app as the CDK CLI does, with the context of cdk.json, no credentials, and CDK's own validation on. */
function synthesize(config) {
  const outdir = project();
  const context = { ...JSON.parse(readFileSync('cdk.json', 'utf8')).context, config };
  const env = { PATH: process.env.PATH, CDK_OUTDIR: outdir, CDK_CONTEXT_JSON: JSON.stringify(context) };
  return { outdir, ...spawnSync(process.execPath, ['--import=tsx', 'bin/app.ts'], { env, encoding: 'utf8' }) };
}

function hashesOf(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, sha256(readFileSync(join(folder, name)))]));
}

test("two synths of the sample are byte-identical, and pass CDK's validation with findings made fatal", () => {
  expect(JSON.parse(readFileSync('cdk.json', 'utf8')).context['@aws-cdk/core:validateAgainstDefaultRules']).toBe(true);
  const [first, second] = [synthesize('cluster.yaml'), synthesize('cluster.yaml')];
  expect([first.status, first.stderr]).toEqual([0, '']);
  expect(Object.keys(hashesOf(first.outdir))).toEqual(
    expect.arrayContaining(['kubeseed-demo.template.json', 'kubeseed-demo-workers.template.json']),
  );
  expect(hashesOf(second.outdir)).toEqual(hashesOf(first.outdir));
}, 180_000);

test("a cluster with every kind of resource passes CDK's validation too", () => {
  const { status, stderr } = synthesize(
    clusterFile({
      masters: { count: 5 },
      alarmTopicArn: 'arn:aws:sns:eu-west-1:111122223333:pager',
      restoreFrom: { bucket: 'old-store' },
      apiServers: { min: 2, max: 4 },
      workers: [{ name: 'a', spot: true }],
      endpoint: { public: true, allowedCidrs: ['203.0.113.0/24'] },
    }),
  );
  expect([status, stderr]).toEqual([0, '']);
}, 180_000);

test('both stacks are protected from deletion, until the file says otherwise', () => {
  const protection = (options) => {
    const app = new App({
      outdir: project(),
      context: { config: clusterFile({ workers: [{ name: 'a' }], ...options }) },
    });
    addCluster(app);
    return app.synth().stacks.map((stack) => stack.terminationProtection);
  };
  expect([protection({}), protection({ terminationProtection: false })]).toEqual([
    [true, true],
    [false, false],
  ]);
});

test('a refused file gives its findings by line and column, and no stack trace', () => {
  const file = clusterFile('masters: { count: 2 }');
  const { status, stderr } = synthesize(file);
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(new RegExp(`^${file}:3:12 error masters-even\\n  [^\\n]*\\n$`)),
  ]);
});
