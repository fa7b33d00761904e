import { NestedStack, Stack } from 'aws-cdk-lib';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ControlPlane, WorkerGroup } from '../../lib';
import { keys } from '../../lib/store/keys';
import { awsAt } from '../support/aws-apis';
import { assemblyOf, fileAndAssembly, runCli } from '../support/cli';
import { ACCOUNT, ASSETS, DeployedAccount } from '../support/deployed';
import { controlPlane } from '../support/stacks';
import { serve } from '../support/server';

const BASE = { masters: { count: 1 }, workers: [{ name: 'general' }], kubelet: { flags: { 'node-labels': 'a=b' } } };
const CHANGED = {
  ...BASE,
  endpoint: { public: true, allowedCidrs: ['192.0.2.0/24'] },
  authentication: {
    adminPrincipals: [`arn:aws:iam::${ACCOUNT}:role/Admin`],
    mapRoles: [{ roleArn: `arn:aws:iam::${ACCOUNT}:role/Dev`, username: 'dev', groups: ['system:masters'] }],
  },
  apiServer: { flags: { 'audit-log-maxage': '1' } },
  backupRetention: '1d',
  terminationProtection: false,
};
const NO_CHANGE = 'masters: no change\ngeneral: no change\n';

let base, changed, account;

beforeAll(() => void ([base, changed] = [BASE, CHANGED].map((cluster) => fileAndAssembly(cluster))));
beforeEach(() => void (account = new DeployedAccount()));

const diff = async (args, cwd) =>
  runCli(['diff', '--deployed', ...args], { env: awsAt(await serve(account.listener)), cwd });
const json = async (...args) => JSON.parse((await diff([...args, '--json'])).stdout);
const verdictsOf = ({ nodes }) => nodes.map(({ verdict }) => verdict);
const replacing = (from, to) => (template) => JSON.parse(JSON.stringify(template).replaceAll(from, to));
const WITHOUT_OUTLINES = replacing('kubeseed:outline', 'other');

describe('a cluster of this release', () => {
  beforeEach(() => account.deploy(base.assembly));

  test('does not differ from ./cluster.yaml', async () => {
    expect(await diff([], dirname(base.file))).toMatchObject({ status: 0, stdout: NO_CHANGE, stderr: '' });
  });

  test('differs from another configuration as its own assembly does', async () => {
    const offline = await runCli(['diff', base.assembly, changed.assembly]);
    expect(offline.stdout).toContain('~ endpoint.public: false -> true');
    expect(await diff([changed.assembly])).toEqual(offline);
  });

  test('is only read, and no key or file of a node is', async () => {
    await diff([changed.assembly]);
    expect(new Set(account.calls.map((call) => call.replace(/ arn:.*|\/\w{64}.json/, '')))).toEqual(
      new Set([
        'cloudformation:DescribeStacks',
        'cloudformation:GetTemplate',
        'cloudformation:ListStackResources',
        `s3:GET ${ASSETS}`,
        `s3:GET store/${keys.rollout}`,
      ]),
    );
  });

  test('exits 1 for what a deploy would refuse, and finds workers that the file has dropped', async () => {
    const { status, stdout } = await diff([fileAndAssembly({ network: { podCidr: '100.128.0.0/11' } }).assembly]);
    expect([status, stdout]).toEqual([1, expect.stringMatching(/general: removed[^]*podCidr cannot change/)]);
  });

  test('is not replaced for the AMI that it has already', async () => {
    const pinned = {
      ...BASE,
      masters: { count: 1, image: 'ami-current' },
      workers: [{ name: 'general', image: 'ami-next' }],
    };
    expect(verdictsOf(await json(fileAndAssembly(pinned).assembly))).toEqual(['nothing', 'replaced']);
  });

  test.each([
    ['UPDATE_ROLLBACK_COMPLETE', []],
    ['UPDATE_IN_PROGRESS', ['kubeseed-demo-workers is UPDATE_IN_PROGRESS']],
    ['UPDATE_ROLLBACK_FAILED', ['kubeseed-demo-workers is UPDATE_ROLLBACK_FAILED']],
  ])('with a stack that is %s has the doubts %j', async (status, doubts) => {
    account.stacks.get('kubeseed-demo-workers').status = status;
    expect((await json(base.assembly)).unknown).toEqual(doubts.map((one) => expect.stringContaining(one)));
  });

  test('says that a rollout has outlasted its deploy', async () => {
    const rollout = (phase) =>
      account.aws.store.put(keys.rollout, Buffer.from(JSON.stringify({ phase, slots: [], notes: [] })));
    await rollout('back');
    expect((await json(base.assembly)).unknown).toEqual([expect.stringContaining('The rollout is being undone')]);
    await rollout('undone');
    expect((await json(base.assembly)).unknown).toEqual([]);
  });

  test.each([
    ['are gone', () => account.buckets[ASSETS].objects.clear(), 'is gone'],
    ['may not be read', () => (account.isDenied = (call) => call.includes(ASSETS)), 'is denied'],
  ])('whose assets %s gets no verdict that depends on them', async (_, lose, cause) => {
    lose();
    const found = await json(changed.assembly);
    expect(verdictsOf(found)).toEqual(['unknown', 'nothing']);
    expect(found.unknown).toEqual(
      [/^Of the options, only/, /^The files, flags, IAM mappings and add-ons of masters/].map((start) =>
        expect.stringMatching(new RegExp(`${start.source}.*${cause}`)),
      ),
    );
    expect(found.changes).toContainEqual(expect.objectContaining({ name: 'endpoint.public', to: true }));
  });

  test('is compared without the right to its store', async () => {
    account.isDenied = (call) => call.includes('store/');
    const found = await json(base.assembly);
    expect([verdictsOf(found), found.unknown]).toEqual([
      ['nothing', 'nothing'],
      [expect.stringContaining('Whether a rollout')],
    ]);
  });

  test.each([
    ['another stack', ['--stack=other'], () => {}, 'There is no stack other in eu-west-1'],
    [
      'a failed creation',
      [],
      () => (account.stacks.get('kubeseed-demo').status = 'ROLLBACK_COMPLETE'),
      'has no cluster',
    ],
    [
      "no right to the workers' template",
      [],
      () => (account.isDenied = (call) => /GetTemplate.*workers/.test(call)),
      'You lack a right',
    ],
  ])('fails in one line with %s', async (_, args, arrange, message) => {
    arrange();
    expect(await diff([base.assembly, ...args])).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(new RegExp(`^.*${message}.*\n$`)),
    });
  });
});

describe('a cluster of a release without outlines', () => {
  test('differs in nothing, and says what it cannot know', async () => {
    await account.deploy(base.assembly, WITHOUT_OUTLINES);
    expect((await diff([base.assembly])).stdout).toMatch(
      new RegExp(`^${NO_CHANGE}\nNot known\n  Of the options, only .* an earlier cdk-kubeseed deployed it.*\n$`),
    );
  });

  test('shows the changes of access and retention all the same', async () => {
    await account.deploy(base.assembly, WITHOUT_OUTLINES);
    const [access, retention] = (await diff([changed.assembly])).stdout.split('\n\n').map((one) => one.split('\n  '));
    expect(access).toEqual([
      'Access',
      '- authentication.adminPrincipals: arn:${AWS::Partition}:iam::${AWS::AccountId}:root',
      `+ authentication.adminPrincipals: arn:aws:iam::${ACCOUNT}:role/Admin`,
      '+ endpoint.allowedCidrs: 192.0.2.0/24',
      '~ endpoint.public: false -> true',
      `+ IAM mapping arn:aws:iam::${ACCOUNT}:role/Dev: { username: dev, groups: [system:masters] }`,
    ]);
    expect(retention).toEqual([
      'Retention',
      '~ backupRetention: 7d -> 1d',
      '~ terminationProtection: true -> false',
      '~ kube-apiserver --audit-log-maxage: 30 -> 1 (on masters)',
    ]);
  });
});

describe('with no option changed, a release', () => {
  /** Has the cluster run a seed that this release would not write. */
  async function deployOtherSeeds(edit) {
    await account.deploy(base.assembly);
    const { objects } = account.buckets[ASSETS];
    const seeds = [...objects].filter(([, bytes]) => String(bytes).startsWith('{"kind"'));
    const renamed = seeds.map(([key, bytes], index) => {
      const other = `${String(index).repeat(64)}.json`;
      objects.set(other, Buffer.from(edit(String(bytes))));
      return replacing(key, other);
    });
    await account.deploy(base.assembly, (template) => renamed.reduce((one, step) => step(one), template));
  }

  test('with another agent changes the nodes in place', async () => {
    await deployOtherSeeds((seed) => seed.replace(/(?<="kind":"agent","sha256":")\w+/, 'earlier'));
    const found = await json(base.assembly);
    expect([found.changes, verdictsOf(found)]).toEqual([[], ['in place', 'in place']]);
    expect(found.nodes[1].changes).toMatchObject([{ name: '/opt/kubeseed/agent.js' }]);
  });

  test('with another add-on names it', async () => {
    await deployOtherSeeds((seed) => seed.replace('"replicas":2', '"replicas":1'));
    expect((await diff([base.assembly])).stdout).toMatch(
      /^Add-ons\n {2}~ Deployment kube-system\/coredns\n\nmasters: no change/,
    );
  });

  test.each([
    ['other user data', 'set -euo pipefail', 'set -eu', 'replaced'],
    ['another seeder', 'seeder.new\\nH4sI', 'seeder.new\\nAAAA', 'nothing'],
  ])('with %s', async (_, from, to, verdict) => {
    await account.deploy(base.assembly, replacing(from, to));
    expect(account.stacks.get('kubeseed-demo').templateBody).toContain(to);
    expect(verdictsOf(await json(base.assembly))).toEqual([verdict, verdict]);
  });
});

test('a cluster in a nested stack is found through the stack at the top', async () => {
  const app = (props) =>
    assemblyOf((scope) =>
      controlPlane({ masters: { count: 1 }, ...props }, new NestedStack(new Stack(scope, 'Top'), 'Inner')),
    );
  const deployed = app();
  await account.deploy(deployed);
  const [top, nested] = [account.stacks.get('Top'), readdirSync(deployed).find((name) => name.includes('.nested.'))];
  const [id] = top.resources.keys();
  account.stacks.set(id, {
    ...top,
    id: top.id.replace('Top', id),
    name: id,
    resources: new Map(),
    templateBody: readFileSync(join(deployed, nested), 'utf8'),
  });

  expect((await diff([app({ scheduler: { flags: { v: '2' } } })])).stdout).toMatch(
    /^Options\n {2}\+ scheduler.flags.v: 2\n\nmasters: .* in place\n/,
  );
});

describe('an app with two clusters in a stack', () => {
  const app = (groups, account = ACCOUNT) =>
    assemblyOf((scope) => {
      const [main, other] = ['Main', 'Other'].map(
        (id) => new Stack(scope, id, { env: { account, region: 'eu-west-1' } }),
      );
      for (const name of ['blue', 'green']) {
        const cluster = new ControlPlane(main, name, { name, kubernetesVersion: '1.36.3', masters: { count: 1 } });
        if (groups.includes(name)) new WorkerGroup(other, name, { controlPlane: cluster, name: `${name}s` });
      }
    });

  test("is compared in its own region, and a group is found in a stack that no longer has any of that cluster's", async () => {
    await account.deploy(app(['blue', 'green']));
    const env = { ...awsAt(await serve(account.listener)), AWS_REGION: 'us-east-1' };
    const { stdout } = await runCli(['diff', '--deployed', app(['blue']), '--cluster=green'], { env });
    expect([stdout.split('\n\n').at(-1), account.region]).toEqual([
      'masters: no change\ngreens: removed\n',
      'eu-west-1',
    ]);
  });

  test('is not compared with a namesake in another account', async () => {
    await account.deploy(app([]));
    expect(await diff([app([], '444455556666'), '--cluster=blue'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('deploys to the account 444455556666'),
    });
  });
});
