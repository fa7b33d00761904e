/** The commands on a cloud assembly. */
import {
  Annotations,
  Aws,
  Duration,
  Fn,
  Lazy,
  NestedStack,
  RemovalPolicy,
  SecretValue,
  Stack,
  Stage,
} from 'aws-cdk-lib';
import * as autoscaling from 'aws-cdk-lib/aws-autoscaling';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as iam from 'aws-cdk-lib/aws-iam';
import { cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ControlPlane, NodeSeed, WorkerGroup } from '../../lib';
import { assemblyOf, fileAndAssembly, runCli } from '../support/cli';
import { clusterFile, project } from '../support/projects';
import { controlPlane } from '../support/stacks';

const kubeseed = (...args) => runCli(args);
const json = async (...args) => JSON.parse((await kubeseed(...args, '--json')).stdout);
const ALL_FLAGS = JSON.parse(
  readFileSync(join(dirname(require.resolve('aws-cdk-lib')), 'recommended-feature-flags.json'), 'utf8'),
);
const ONE = { masters: { count: 1 } };
const OPEN = { endpoint: { public: true, allowedCidrs: ['0.0.0.0/0'] } };

const filesIn = (folder, pattern = /./) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true })
      .filter((name) => pattern.test(name) && statSync(join(folder, name)).isFile())
      .map((name) => [name, readFileSync(join(folder, name), 'utf8')]),
  );

function edited(assembly, pattern, edit) {
  const copy = project();
  cpSync(assembly, copy, { recursive: true });
  for (const [name, text] of Object.entries(filesIn(copy, pattern))) edit(join(copy, name), text);
  return copy;
}

describe("the assembly of a cluster file, moved away from the file's sources", () => {
  const CLUSTER = {
    ...ONE,
    ...OPEN,
    apiServers: {},
    workers: [{ name: 'general', image: 'ami-1' }],
    files: [{ path: '/opt/a', source: 'a', nodes: ['masters', 'general'] }],
  };
  const file = clusterFile(CLUSTER, { a: 'text with <kubeseed:value:endpoint> in it' });
  const assembly = project();

  beforeAll(() => {
    const made = fileAndAssembly(CLUSTER, { a: 'text with <kubeseed:value:endpoint> in it' });
    cpSync(made.assembly, assembly, { recursive: true });
    for (const folder of [made.assembly, dirname(made.file)]) rmSync(folder, { recursive: true });
  });

  test("has the file's findings, each at its construct and prop", async () => {
    const [{ findings }, ofFile] = [await json('check', assembly), await json('check', file)];
    expect(findings.map(({ at }) => at)).toEqual([
      'kubeseed-demo/Cluster endpoint.allowedCidrs[0]',
      'kubeseed-demo-workers/general image',
    ]);
    expect(findings).toEqual(ofFile.findings.map((one) => ({ ...one, at: expect.any(String) })));
  });

  test.each(['masters', 'apiServers', 'general'])('explains and renders %s as the file does', async (nodes) => {
    const both = [file, assembly].map(async (source) => {
      const out = project();
      await kubeseed('render', source, '--nodes', nodes, '--out', out);
      return [(await kubeseed('explain', source, '--nodes', nodes)).stdout, filesIn(out)];
    });
    const [expected, found] = await Promise.all(both);
    expect(Object.keys(found[1])).toContain('seed.json');
    expect(found).toEqual(expected);
  });

  test('differs in nothing from the file', async () => {
    expect(await kubeseed('diff', assembly, file)).toMatchObject({
      status: 0,
      stdout: 'masters: no change\napiServers: no change\ngeneral: no change\n',
    });
  });

  test.each([
    [
      'an earlier release made it',
      /template/,
      (path, text) => writeFileSync(path, text.replaceAll('kubeseed:outline', 'other')),
      'made by an earlier cdk-kubeseed',
    ],
    [
      'a later release made it',
      /^asset\.\w+\.json/,
      (path, text) => writeFileSync(path, text.replace('"format":1', '"format":2')),
      'made by a later cdk-kubeseed',
    ],
    ['its assets are gone', /^asset\.\w+\.json/, (path) => rmSync(path), 'has lost'],
    ['a template is cut short', /template/, (path) => writeFileSync(path, '{'), 'is missing or damaged'],
    ['it has no manifest', /^manifest/, (path) => rmSync(path), 'is not a cloud assembly'],
  ])('is refused in one line if %s', async (_, pattern, edit, message) => {
    expect(await kubeseed('explain', edited(assembly, pattern, edit))).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(new RegExp(`^.*${message}.*\n$`)),
    });
  });
});

test('an assembly without a cluster is refused', async () => {
  const assembly = assemblyOf((app) => new Stack(app, 'Empty'));
  expect(await kubeseed('check', assembly)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('has no ControlPlane'),
  });
});

describe('several clusters, in stages and nested stacks', () => {
  let assembly;

  beforeAll(() => {
    // With all flags, the CDK prints the warnings itself.
    jest.spyOn(console, 'error').mockImplementationOnce(() => {});
    assembly = assemblyOf((app) => {
      for (const [name, props] of Object.entries({ staging: {}, prod: OPEN })) {
        const stage = new Stage(new Stage(app, name), 'eu');
        const cluster = controlPlane({ ...ONE, ...props }, new Stack(stage, 'Masters'));
        const nested = new NestedStack(new Stack(stage, 'Workers'), 'Nested');
        new WorkerGroup(nested, 'Group', { controlPlane: cluster, name: `${name}-workers`, image: 'ami-1' });
      }
      const accepted = controlPlane({ ...ONE, ...OPEN, name: 'lab' }, new Stack(app, 'Lab'));
      Annotations.of(accepted).acknowledgeWarning('cdk-kubeseed:access-wide-open');
    }, ALL_FLAGS);
  });

  test.each([[[]], [['--cluster=demo']], [['--cluster=none']]])(
    'have to be told apart, which %j does not do',
    async (args) => {
      expect(await kubeseed('check', assembly, ...args)).toMatchObject({
        status: 2,
        stderr: expect.stringContaining(
          'lab (Lab/Cluster), demo (staging/eu/Masters/Cluster), demo (prod/eu/Masters/Cluster).',
        ),
      });
    },
  );

  test('each has its own findings, without those that the app acknowledges', async () => {
    const places = async (cluster) =>
      (await json('check', assembly, '--cluster', cluster)).findings.map(({ at }) => at);
    expect(await places('prod/eu/Masters/Cluster')).toEqual([
      'prod/eu/Masters/Cluster endpoint.allowedCidrs[0]',
      'prod/eu/Workers/Nested/Group image',
    ]);
    expect(await places('lab')).toEqual([]);
  });

  test('each has its own workers', async () => {
    const { stderr } = await kubeseed(
      'explain',
      assembly,
      '--cluster=staging/eu/Masters/Cluster',
      '--nodes=prod-workers',
    );
    expect(stderr).toBe('Give --nodes one of masters, staging-workers.\n');
  });

  test("two stages compare, each by its stage's folder", async () => {
    const { changes, cautions } = await json(
      'diff',
      join(assembly, 'assembly-staging'),
      join(assembly, 'assembly-prod'),
    );
    expect(changes).toContainEqual(expect.objectContaining({ name: 'endpoint.public', to: true }));
    expect(cautions[0]).toContain('different stacks');
  });
});

describe('an app with CDK tokens', () => {
  const SECRET = 'hunter2';

  function app({ roles = ['Ops'], content = Aws.REGION, id = 'Cluster', ...props } = {}) {
    return assemblyOf((scope) => {
      const shared = new Stack(scope, 'Shared');
      const assumedBy = new iam.AccountRootPrincipal();
      const all = { Dev: new iam.Role(shared, 'Dev', { assumedBy }), Ops: new iam.Role(shared, 'Ops', { assumedBy }) };
      const cluster = new ControlPlane(new Stack(scope, 'Masters'), id, {
        name: 'demo',
        kubernetesVersion: '1.36.3',
        ...ONE,
        authentication: { mapRoles: roles.map((name) => ({ role: all[name], username: name.toLowerCase() })) },
        apiServer: { flags: { 'audit-log-maxage': Lazy.string({ produce: () => '9' }) }, env: { A: SECRET } },
        serviceAccounts: { extraIssuers: [`https://${SecretValue.secretsManager('issuer').unsafeUnwrap()}`] },
        files: [
          { path: '/opt/a', content, nodes: ['workers'] },
          { path: '/opt/b', content: Fn.join('', [SECRET, Aws.ACCOUNT_ID]), nodes: ['workers'] },
          { path: '/opt/c', source: join(project({ c: 'c' }), 'c') },
        ],
        ...props,
      });
      new WorkerGroup(new Stack(scope, 'Workers'), 'General', { controlPlane: cluster, name: 'general' });
    });
  }
  let first;
  beforeAll(() => void (first = app()));

  test('is the same in every synth, from whichever folder', () => {
    const lasting = /template\.json$|^asset\.\w+\.json$/;
    expect(filesIn(app(), lasting)).toEqual(filesIn(first, lasting));
  });

  test('keeps secrets out of its outlines, and has CloudFormation resolve none for them', () => {
    const { Resources } = JSON.parse(filesIn(first)['Masters.template.json']);
    const outlines = Object.values(filesIn(first, /^asset/)).filter((text) => text.startsWith('{"format"'));
    const metadata = JSON.stringify(Object.values(Resources).map(({ Metadata }) => Metadata));
    expect([outlines.length, metadata]).toEqual([2, expect.stringContaining('resolve:secretsmanager')]);
    expect(outlines + metadata).not.toMatch(/hunter2|\{\{resolve/);
  });

  test('shows a new token by what it refers to, and not the others, whose numbers it moves', async () => {
    const { changes, nodes } = await json('diff', first, app({ roles: ['Dev', 'Ops'] }));
    expect(changes.map(({ action, name }) => `${action} ${name}`)).toEqual([
      expect.stringMatching(/^added authentication.mapRoles\[\$\{Shared:\w*Dev\w*\}\]$/),
      expect.stringMatching(/^added \$\{Shared:\w*Dev\w*\}$/),
    ]);
    expect(nodes.map(({ verdict }) => verdict)).toEqual(['nothing', 'nothing']);
  });

  test('shows another token in the same place', async () => {
    expect((await kubeseed('diff', first, app({ content: Aws.PARTITION }))).stdout).toBe(
      'Options\n  ~ files[/opt/a].content: (hidden)\n\nmasters: no change\ngeneral: will roll, one at a time, and be replaced\n  ~ /opt/a\n',
    );
  });

  test('shows the props that a file cannot hold', async () => {
    const { stdout } = await kubeseed(
      'diff',
      first,
      app({ removalPolicy: RemovalPolicy.DESTROY, backupRetention: Duration.hours(48) }),
    );
    expect(stdout).toMatch(
      /^Retention\n {2}~ backupRetention: 7d -> 2d\n {2}~ removalPolicy: retain -> destroy\n\nmasters: no change/,
    );
  });

  test('says that a renamed ControlPlane is a new cluster', async () => {
    const { nodes, irreversible } = await json('diff', first, app({ id: 'Renamed' }));
    expect([nodes[0].verdict, irreversible]).toEqual(['replaced', [expect.stringContaining('new and empty store')]]);
  });
});

describe('a NodeSeed', () => {
  const app = (groups, updatePolicy) =>
    assemblyOf((scope) => {
      const stack = new Stack(scope, 'Nodes');
      const autoScalingGroup = new autoscaling.AutoScalingGroup(stack, 'Group', {
        vpc: new ec2.Vpc(stack, 'Vpc'),
        instanceType: new ec2.InstanceType('m7i.large'),
        machineImage: ec2.MachineImage.latestAmazonLinux2023(),
        updatePolicy,
      });
      new NodeSeed(stack, 'Seed', { autoScalingGroup, files: [{ path: '/opt/a', content: 'a' }] }).addIamAuthenticator({
        clusterId: 'demo',
        mapRoles: [{ roleArn: 'arn:aws:iam::111122223333:role/a/Ops', username: 'ops', groups }],
      });
    });
  let first;
  beforeAll(() => void (first = app([])));

  test('is checked, explained and rendered', async () => {
    const out = project();
    await kubeseed('render', first, '--out', out);
    expect(filesIn(out)['opt/a']).toBe('a');
    expect((await kubeseed('explain', first)).stdout).toContain('3. the gated units start\n');
    expect((await json('check', first)).findings).toMatchObject([
      { code: 'arn-path-dropped', at: 'Nodes/Seed addIamAuthenticator().mapRoles[0]' },
    ]);
  });

  test('has its instances replaced only by an update policy', async () => {
    const [kept, rolled] = [
      await json('diff', first, app(['admins'])),
      await json('diff', first, app(['admins'], autoscaling.UpdatePolicy.rollingUpdate())),
    ];
    expect(kept.changes).toContainEqual(
      expect.objectContaining({ type: 'mapping', to: { username: 'ops', groups: ['admins'] } }),
    );
    expect([kept.nodes[0].verdict, kept.cautions]).toEqual(['nothing', [expect.stringContaining('launch later')]]);
    expect([rolled.nodes[0].verdict, rolled.cautions]).toEqual(['replaced', []]);
  });
});
