import { App, Lazy, Stack } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as iam from 'aws-cdk-lib/aws-iam';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { NodeSeed, WorkerGroup } from '../../lib';
import { isAllowed } from '../../lib/rehearsal/aws/policies';
import { LIMITS } from '../../lib/spec/limits';
import { project } from '../support/projects';
import { controlPlane, newStack, resources, statementsOf } from '../support/stacks';
import { prerequisitesOf, resolvedStacks } from '../support/templates';

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const secretArn = (n) =>
  `arn:aws:secretsmanager:ap-southeast-2:111122223333:secret:production/platform/kubernetes/node-credentials-${n}-AbCdEf`;
const filesOf = (arns) => arns.map((arn, n) => ({ path: `/opt/${n}`, secretArn: arn, nodes: ['masters', 'workers'] }));
const newApp = () => new App({ outdir: project(), context: { '@aws-cdk/core:defaultCrossStackReferences': 'strong' } });

/** The policies of the role whose name has these words in it. */
function policiesOf(stacks, role) {
  const ofType = (type) =>
    stacks
      .flatMap(Object.values)
      .filter(({ Type, Properties }) => Type === type && Properties.Roles[0].includes(role))
      .map(({ Properties }) => Properties.PolicyDocument);
  const [inline, managed] = [ofType('AWS::IAM::Policy'), ofType('AWS::IAM::ManagedPolicy')];
  const statements = [...inline, ...managed].flatMap(({ Statement }) => Statement);
  return { inline, managed, may: (action, resource) => isAllowed(statements, { principal: role, action, resource }) };
}

function expectToFit({ inline, managed }) {
  const sizes = (documents) => documents.map((one) => JSON.stringify(one).length);
  expect(inline).not.toEqual([]);
  expect(sizes(inline).reduce((sum, size) => sum + size)).toBeLessThanOrEqual(10_240);
  expect(sizes(managed).filter((size) => size > 6144)).toEqual([]);
  expect(managed.length).toBeLessThanOrEqual(10);
}

describe.each([
  ["in the control plane's stack, each with an image of its own", 0, () => times(50, secretArn)],
  ['in 20 stacks, with secrets of the app', 20, (stack) => times(50, (n) => new Secret(stack, `Key${n}`).secretArn)],
])('50 worker groups with 50 secrets, %s,', (_, stackCount, secretsIn) => {
  let app, stacks;

  beforeAll(() => {
    app = newApp();
    const home = new Stack(app, 'kubeseed-platform-production');
    const cluster = controlPlane({ name: 'platform-production', files: filesOf(secretsIn(home)) }, home);
    const others = times(stackCount, (n) => new Stack(app, `kubeseed-platform-production-workers-${n}`));
    for (const n of times(50, Number)) {
      const image = stackCount === 0 ? `/platform/production/images/general-purpose-${n}` : undefined;
      new WorkerGroup(others[n % stackCount] ?? home, `Group${n}`, {
        controlPlane: cluster,
        name: `group-${n}`,
        image,
      });
    }
    stacks = resolvedStacks(cluster);
  }, 600_000);

  test.each(['ClusterStoreHandlerRole', 'ClusterWorkersRole'])("fit IAM's limits on %s", (role) => {
    expectToFit(policiesOf(stacks, role));
  });

  test('give no finding', () => {
    const messages = app.synth().stacks.flatMap((stack) => stack.messages);
    expect(messages.map(({ entry }) => entry.data).filter((text) => /kubeseed:(limit|quota)/.test(text))).toEqual([]);
  });

  test('let the handler read each secret and image parameter, and no other', () => {
    const { may } = policiesOf(stacks, 'ClusterStoreHandlerRole');
    const ofType = (type) => stacks.flatMap(Object.values).filter(({ Type }) => Type === type);
    const tokens = Object.values(ofType('Custom::KubeseedRevision').at(-1).Properties.Values);
    const secrets = stackCount === 0 ? times(50, secretArn) : tokens.filter((value) => value.includes(':secret:'));
    expect(secrets.filter((arn) => may('secretsmanager:GetSecretValue', arn))).toHaveLength(50);
    expect(may('secretsmanager:GetSecretValue', secretArn(50))).toBe(false);

    const mayRead = (name) => may('ssm:GetParameter', `arn:aws:ssm:ap-southeast-2:111122223333:parameter${name}`);
    expect(ofType('Custom::KubeseedMachineImage').filter((one) => mayRead(one.Properties.Image))).toHaveLength(51);
    expect(mayRead('/platform/production/images/other')).toBe(false);
  });

  test('let workers drain, and signal the stacks that have groups and no other', () => {
    const { may } = policiesOf(stacks, 'ClusterWorkersRole');
    const id = (name) => `arn:aws:cloudformation:ap-southeast-2:111122223333:stack/${name}/${'0'.repeat(36)}`;
    const signalled = app.synth().stacks.filter(({ stackName }) => may('cloudformation:SignalResource', id(stackName)));
    expect(signalled).toHaveLength(stackCount || 1);
    expect(may('autoscaling:DescribeAutoScalingInstances', '*')).toBe(true);
  });
});

function withGroups(count, props = {}) {
  const cluster = controlPlane(props, new Stack(newApp(), 'kubeseed-demo'));
  const stack = new Stack(App.of(cluster), 'kubeseed-demo-workers');
  const names = ['general', ...times(count - 1, (n) => `more-${n}`)];
  return names.map((name) => new WorkerGroup(stack, name, { controlPlane: cluster, name }));
}

test("an upgrade from 0.1.0 adds no inline policy to a role that its groups' policies may have filled", () => {
  const [group] = withGroups(3, { files: filesOf(times(5, secretArn)) });
  const names = Object.entries(resources(group, 'AWS::IAM::Policy')).map(([id, one]) => [
    id,
    one.Properties.PolicyName,
  ]);
  expect(Object.fromEntries(names)).toEqual({
    generalMachinesNodePolicyE588829C: 'NodePolicy-kubeseeddemoworkersgeneralMachinesAE34422A',
    generalMachinesSeedHandlerPolicy435ACC1F: 'HandlerPolicy-kubeseeddemoworkersgeneralMachinesSeed28B939CF',
  });
});

test('a stack of workers keeps the rights that its rollback needs, and repeats no other', () => {
  const [group] = withGroups(2, { files: filesOf(times(5, secretArn)) });
  expect(statementsOf(group, 'StoreHandlerRole')).toMatchObject([
    { Action: 's3:GetObject' },
    { Action: 'cloudformation:DescribeStacks' },
  ]);
});

test('a stack of workers needs no more policies for many groups than for one', () => {
  const [one, many] = [1, 12].map((count) => withGroups(count)[0]);
  for (const type of ['AWS::IAM::Policy', 'AWS::IAM::ManagedPolicy'])
    expect(resources(many, type)).toEqual(resources(one, type));
});

test('every group comes after the policies that it shares, in whatever order the user puts the groups', () => {
  const [first, second] = withGroups(2);
  first.node.addDependency(second);
  const all = resources(first);
  const policies = Object.keys(resources(first, 'AWS::IAM::Policy'));
  for (const id of Object.keys(resources(first, 'AWS::AutoScaling::AutoScalingGroup')))
    expect([...prerequisitesOf(all, id)]).toEqual(expect.arrayContaining(policies));
  expect(Object.keys(all).filter((id) => prerequisitesOf(all, id).has(id))).toEqual([]);
});

test('a revision comes after every policy that holds its secrets', () => {
  const cluster = controlPlane({ files: filesOf(times(50, secretArn)) });
  const all = resources(cluster);
  const policies = Object.keys(all).filter((id) => JSON.stringify(all[id]).includes('GetSecretValue'));
  expect(policies.length).toBeGreaterThan(1);
  for (const id of Object.keys(resources(cluster, 'Custom::KubeseedRevision')))
    expect([...prerequisitesOf(all, id)]).toEqual(expect.arrayContaining(policies));
});

test("the workers' secrets may be in the workers' stack, which depends on the control plane's", () => {
  const app = newApp();
  const stack = new Stack(app, 'Workers');
  const files = times(50, (n) => ({
    path: `/opt/${n}`,
    secretArn: new Secret(stack, `Key${n}`).secretArn,
    nodes: ['workers'],
  }));
  const cluster = controlPlane({ files }, new Stack(app, 'Masters'));
  new WorkerGroup(stack, 'General', { controlPlane: cluster, name: 'general' });
  const policies = policiesOf(resolvedStacks(cluster), 'ClusterStoreHandlerRole');
  expectToFit(policies);
  expect(new Set(JSON.stringify(policies).match(/Workers-Key\w+/g)).size).toBe(50);
});

test('a lazy ARN is not asked for before the app is complete', () => {
  let arn = secretArn(0);
  const cluster = controlPlane({ files: [{ path: '/opt/a', secretArn: Lazy.string({ produce: () => arn }) }] });
  arn = secretArn(1);
  const { may } = policiesOf(resolvedStacks(cluster), 'ClusterStoreHandlerRole');
  expect(may('secretsmanager:GetSecretValue', secretArn(1))).toBe(true);
});

test('a NodeSeed with 50 secrets fits too', () => {
  const stack = newStack();
  const role = new iam.Role(stack, 'Role', { assumedBy: new iam.ServicePrincipal('ec2.amazonaws.com') });
  const files = times(50, (n) => ({ path: `/opt/${n}`, secretArn: secretArn(n) }));
  new NodeSeed(stack, 'Seed', { launchTemplate: new ec2.LaunchTemplate(stack, 'Template', { role }), files });
  const policies = policiesOf(resolvedStacks(stack), 'SeedStoreHandlerRole');
  expectToFit(policies);
  expect(policies.may('secretsmanager:GetSecretValue', secretArn(49))).toBe(true);
});

test('as many groups as cluster.yaml may have fit in one stack', () => {
  const [one, two] = [1, 2].map((count) => {
    const { template } = App.of(withGroups(count)[0]).synth().getStackArtifact('kubeseed-demo-workers');
    return { resources: Object.keys(template.Resources).length, bytes: JSON.stringify(template, null, 1).length };
  });
  const atMost = (what) => one[what] + (two[what] - one[what]) * (LIMITS.workerGroups - 1);
  expect(atMost('resources')).toBeLessThan(500);
  expect(atMost('bytes')).toBeLessThan(1_000_000);
});
