/** The package as a user gets it: installed by npm in an empty project. */
import { cpSync, existsSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { writeTree } from '../../lib/rehearsal/machine/machine-image';
import { run } from '../../lib/rehearsal/processes';
import { readAssembly } from '../../lib/rehearsal/stack/assembly';
import { readPackageJson } from '../../lib/spec/assets';
import { exampleFiles } from '../../scripts/examples';
import { MINIMAL, project } from '../support/projects';

const tool = (name) => resolve('node_modules/.bin', name);
const npm = (cwd, ...args) => run(['npm', ...args, '--prefer-offline', '--no-audit'], { cwd });

const COMPILER = {
  strict: true,
  module: 'node20',
  moduleDetection: 'force',
  skipLibCheck: true,
  types: ['node', 'jest'],
  typeRoots: [resolve('node_modules/@types')],
};

const onlyNode = project();
symlinkSync(process.execPath, join(onlyNode, 'node'));

/** `versions` has those of the CDK to install beside it. */
async function projectWith(source, versions = readPackageJson().devDependencies) {
  const folder = project({ 'package.json': '{ "private": true }' });
  await npm(folder, 'install', source, ...['aws-cdk-lib', 'constructs'].map((one) => `${one}@${versions[one]}`));
  return folder;
}

/** With no network, and no program on the PATH but Node.js. */
function offline(cwd, command, env = {}) {
  return run(['unshare', '--map-root-user', '--net', 'env', `PATH=${onlyNode}`, ...command], {
    cwd,
    env: { PATH: process.env.PATH, ...env },
  });
}

/** The names of the stacks that an app synthesizes. */
async function synth(cwd, command, context = {}) {
  const out = project();
  const strict = { '@aws-cdk/core:validateAgainstDefaultRules': true, ...context };
  await offline(cwd, command, { CDK_OUTDIR: out, CDK_CONTEXT_JSON: JSON.stringify(strict) });
  return readAssembly(out).map(({ name }) => name);
}

describe.each([
  ['a tarball', process.env.TARBALL],
  ['a git URL', `git+file://${process.env.CHECKOUT}`],
])('installed from %s', (kind, source) => {
  let folder;
  const kubeseed = (...args) => offline(folder, ['node_modules/.bin/kubeseed', ...args]);

  beforeAll(async () => {
    folder = await projectWith(source);
  });

  test('it brings no bundler and no AWS SDK', () => {
    const found = ['cdk-kubeseed', 'esbuild', 'typescript', '@aws-sdk'].filter((name) =>
      existsSync(join(folder, 'node_modules', name)),
    );
    expect(found).toEqual(['cdk-kubeseed']);
  });

  test('the constructs synthesize', async () => {
    const app = `
      const { App, Stack } = require('aws-cdk-lib');
      const { ControlPlane, WorkerGroup } = require('cdk-kubeseed');
      const stack = new Stack(new App(), 'Mine');
      const controlPlane = new ControlPlane(stack, 'Cluster', { name: 'mine', kubernetesVersion: '1.36.3' });
      new WorkerGroup(stack, 'Workers', { controlPlane, name: 'general' });`;
    expect(await synth(folder, ['node', '-e', app])).toEqual(['Mine']);
  });

  test('the CLI checks a file, and loads the commands for a deployed cluster', async () => {
    writeTree(folder, { 'good.yaml': MINIMAL, 'bad.yaml': `${MINIMAL}masters: { count: 2 }` });
    expect(JSON.parse(await kubeseed('check', 'good.yaml', '--json'))).toEqual({ findings: [] });
    await expect(kubeseed('check', 'bad.yaml')).rejects.toThrow(/bad.yaml:3:\d+/);
    await expect(kubeseed('status', '--stack=mine')).rejects.toThrow('No AWS region is set');
  });

  test('init writes a project that depends on this very copy, and whose app synthesizes', async () => {
    await kubeseed('init', 'starter');
    const { dependencies } = JSON.parse(readFileSync(join(folder, 'starter/package.json'), 'utf8'));
    expect(dependencies['cdk-kubeseed']).toContain(source);
    expect(await synth(join(folder, 'starter'), ['../node_modules/.bin/kubeseed-app'])).toEqual([
      'kubeseed-demo',
      'kubeseed-demo-workers',
    ]);
  });

  if (kind !== 'a tarball') return;

  test('every link of its manual leads to a file that it has', () => {
    const root = join(folder, 'node_modules/cdk-kubeseed');
    const pages = readdirSync(root, { recursive: true }).filter((name) => /^(?!node_modules).*\.md$/.test(name));
    const targets = pages.flatMap((page) =>
      (readFileSync(join(root, page), 'utf8').match(/(?<=\]\()(?!https:)[^)#]+/g) ?? []).map((link) =>
        join(dirname(page), link),
      ),
    );
    expect(targets).toContain('docs/getting-started.md');
    expect(targets.filter((path) => !existsSync(join(root, path)))).toEqual([]);
  });

  test('it has the licence of what is bundled for the nodes, for Lambda and for the CLI', () => {
    const notices = readFileSync(join(folder, 'node_modules/cdk-kubeseed/dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
    for (const name of ['@aws-sdk/client-cloudwatch-logs', 'tar-stream', 'commander']) {
      const text = readFileSync(join('node_modules', name, 'LICENSE'), 'utf8').trim();
      expect(notices).toMatch(new RegExp(`^${name} \\d`, 'm'));
      expect(notices).toContain(text);
    }
  });

  test.each(exampleFiles())('the example %s synthesizes', async (name) => {
    cpSync('examples', folder, { recursive: true });
    const stacks = name.endsWith('.ts')
      ? await synth(folder, ['node', '--require', require.resolve('tsx/cjs'), name])
      : await synth(folder, ['node_modules/.bin/kubeseed-app'], { config: name });
    expect(stacks).not.toEqual([]);
  });

  test('the oldest aws-cdk-lib of its peer range takes its types and its constructs, and an older one is named', async () => {
    const { peerDependencies } = readPackageJson();
    const oldest = Object.fromEntries(Object.entries(peerDependencies).map(([name, range]) => [name, range.slice(1)]));
    const old = await projectWith(source, oldest);
    cpSync('examples', old, { recursive: true });
    // cdk-nag's findings are acknowledged through an API that only later releases have.
    const production = readFileSync('examples/production/app.ts', 'utf8').replace(/^Validations.*|, Validations/gm, '');
    const apps = ['production/app.ts', 'team-stack.ts', 'kubeadm.ts'];
    writeTree(old, {
      [apps[0]]: production,
      'tsconfig.json': JSON.stringify({ compilerOptions: COMPILER, files: apps }),
    });
    await run([tool('tsc')], { cwd: old });
    for (const app of apps) expect(await synth(old, ['node', app.replace('.ts', '.js')])).not.toEqual([]);
    expect(await synth(old, ['node_modules/.bin/kubeseed-app'], { config: 'workloads/cluster.yaml' })).toHaveLength(2);

    await npm(old, 'install', '--legacy-peer-deps', 'aws-cdk-lib@2.150.0');
    await expect(synth(old, ['node', 'team-stack.js'])).rejects.toThrow(
      `cdk-kubeseed needs aws-cdk-lib ${oldest['aws-cdk-lib']} or later, but 2.150.0 is installed`,
    );
  });

  test("the manual's code compiles, and its jest test passes", async () => {
    const pages = ['README.md', ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []))];
    const blocks = pages.flatMap((page) => readFileSync(page, 'utf8').match(/(?<=```ts\n)[^]*?(?=```)/g) ?? []);
    writeTree(join(folder, 'manual'), {
      ...Object.fromEntries(blocks.map((code, n) => [code.includes('test(') ? `${n}.test.ts` : `${n}.ts`, code])),
      'given.d.ts': GIVEN,
      'tsconfig.json': JSON.stringify({ compilerOptions: COMPILER }),
    });
    await run([tool('tsc')], { cwd: join(folder, 'manual') });

    const result = await run([tool('jest'), '--json', '--testMatch=**/manual/*.test.js'], { cwd: folder });
    expect(JSON.parse(result)).toMatchObject({ numPassedTests: 1, numFailedTests: 0 });
  });
});

test('a project that init writes from a checkout installs without building it, and stands alone', async () => {
  const [checkout, folder] = [process.env.CHECKOUT, project()];
  await offline(folder, ['node', join(checkout, 'dist/bundles/kubeseed.js'), 'init']);
  const builtAt = () => statSync(join(checkout, 'dist/bundles/agent.js')).mtimeMs;
  const before = builtAt();
  await npm(folder, 'install');

  expect(builtAt()).toBe(before);
  const filesOf = async (tarball) => (await run(['tar', '--list', `--file=${tarball}`])).split('\n').sort();
  expect(await filesOf(join(folder, basename(process.env.TARBALL)))).toEqual(await filesOf(process.env.TARBALL));
  expect(lstatSync(join(folder, 'node_modules/cdk-kubeseed')).isSymbolicLink()).toBe(false);
  expect(await synth(folder, ['node_modules/.bin/kubeseed-app'])).toHaveLength(2);
});

/** What the manual's code takes for granted. */
const GIVEN = `
  declare const stack: import('aws-cdk-lib').Stack, workerStack: typeof stack;
  declare const bucket: import('aws-cdk-lib/aws-s3').IBucket, queue: import('aws-cdk-lib/aws-sqs').IQueue;
  declare const opsRole: import('aws-cdk-lib/aws-iam').IRole;
  declare const autoScalingGroup: import('aws-cdk-lib/aws-autoscaling').AutoScalingGroup;
  declare const controlPlane: import('cdk-kubeseed').ControlPlane;`;
