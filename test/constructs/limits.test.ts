import { App, CfnParameter, Stack, Tags } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as iam from 'aws-cdk-lib/aws-iam';
import { NodeSeed, WorkerGroup } from '../../lib';
import { controlPlane, newStack, propertiesOf } from '../support/stacks';

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const synth = (construct) => () => App.of(construct).synth();
const warningsOf = (construct) =>
  App.of(construct)
    .synth()
    .stacks.flatMap(({ messages }) => messages.map(({ level, entry }) => `${level} ${entry.data}`))
    .filter((text) => /^warning.*cdk-kubeseed:/.test(text));

function workersIn(stack, cluster, props = {}) {
  return new WorkerGroup(stack, 'Workers', { controlPlane: cluster, name: 'general', ...props });
}

function addPolicy(stack, role, resources) {
  const statements = [new iam.PolicyStatement({ actions: ['sqs:SendMessage'], resources })];
  new iam.Policy(stack, 'Mine', { roles: [role], statements });
}
const queues = (count) => times(count, (n) => `arn:aws:sqs:eu-west-1:111122223333:${'q'.repeat(60)}-${n}`);

test("the user's tags count with a group's own, up to 50", () => {
  const tagged = (count) => {
    const cluster = controlPlane();
    const group = workersIn(Stack.of(cluster), cluster, {
      labels: Object.fromEntries(times(40, (n) => [`l${n}`, 'a'])),
    });
    times(count, (n) => Tags.of(group).add(`tag-${n}`, 'a'));
    return group;
  };
  expect(propertiesOf(tagged(4), 'AWS::AutoScaling::AutoScalingGroup').at(-1).Tags).toHaveLength(50);
  expect(synth(tagged(5))).toThrow(/Test\/Workers\/Group error limit-exceeded\s+The resource has 51 tags/);
});

test("a tag's value that is too long is refused", () => {
  const cluster = controlPlane();
  Tags.of(cluster).add('owner', 'x'.repeat(257));
  expect(synth(cluster)).toThrow('The value of the tag owner has 257 characters, and AWS allows 256');
});

test("inline policies from every stack count towards their role's total, and towards no namesake's", () => {
  const cluster = controlPlane();
  const other = controlPlane({ name: 'other' }, new Stack(App.of(cluster), 'Other'));
  addPolicy(new Stack(App.of(cluster), 'Grants'), other.grantPrincipal, queues(50));
  addPolicy(Stack.of(other), other.grantPrincipal, queues(50));
  let message;
  try {
    App.of(cluster).synth();
  } catch (error) {
    message = error.message;
  }
  expect(message.match(/\S+ error \S+/g)).toEqual([
    'Other/Cluster/Masters/Identity/Role/Resource error limit-exceeded',
  ]);
});

test('a total that only the lengths of names can take over the limit is a warning', () => {
  const stack = newStack();
  const cluster = controlPlane({}, stack);
  addPolicy(
    stack,
    cluster.grantPrincipal,
    times(50, (n) => new CfnParameter(stack, `Queue${n}`).valueAsString),
  );
  expect(warningsOf(cluster)).toEqual([expect.stringMatching(/about \d+ characters of inline policies.*limit-near/)]);
});

test('an eleventh managed policy is a warning, since the quota can be raised', () => {
  const cluster = controlPlane();
  times(11, (n) => cluster.grantPrincipal.addManagedPolicy(iam.ManagedPolicy.fromAwsManagedPolicyName(`Policy${n}`)));
  expect(warningsOf(cluster)).toEqual([expect.stringMatching(/has 11 managed policies.*quota-exceeded/)]);
});

test('rules that connections adds count, those for IPv6 apart, until the finding is acknowledged', () => {
  const warnings = (props) => {
    const cluster = controlPlane(props);
    const { connections } = workersIn(Stack.of(cluster), cluster);
    times(59, (n) => connections.allowFrom(ec2.Peer.ipv4(`192.168.${n}.0/24`), ec2.Port.HTTPS));
    times(9, (n) => connections.allowFrom(ec2.Peer.ipv6(`2001:db8:${n}::/48`), ec2.Port.HTTPS));
    return warningsOf(cluster);
  };
  expect(warnings({})).toEqual([expect.stringMatching(/WorkerSecurityGroup.*inbound side has 61 rules/)]);
  expect(warnings({ acknowledge: ['quota-exceeded'] })).toEqual([]);
});

test("the options count the endpoint's rules as its security group has them", () => {
  const allowedCidrs = times(58, (n) => `192.168.${n}.0/24`);
  expect(warningsOf(controlPlane({ endpoint: { allowedCidrs } }))).toEqual(
    Array(2).fill(expect.stringContaining('has 61 rules')),
  );
});

test("a store's policy that the user has grown too far is refused", () => {
  const cluster = controlPlane();
  const principals = times(300, (n) => new iam.ArnPrincipal(`arn:aws:iam::111122223333:role/${'r'.repeat(40)}${n}`));
  const resources = [cluster.bucket.bucketArn];
  cluster.bucket.addToResourcePolicy(new iam.PolicyStatement({ actions: ['s3:ListBucket'], principals, resources }));
  expect(synth(cluster)).toThrow(/The store's policy has about \d+ bytes, and AWS allows 20480/);
});

describe('a NodeSeed', () => {
  function seeded(script) {
    const stack = newStack();
    const role = new iam.Role(stack, 'Role', { assumedBy: new iam.ServicePrincipal('ec2.amazonaws.com') });
    const launchTemplate = new ec2.LaunchTemplate(stack, 'Template', { role, userData: ec2.UserData.custom(script) });
    new NodeSeed(stack, 'Seed', { launchTemplate, files: [{ path: '/opt/a', content: 'a' }] });
    return role;
  }

  test("refuses user data that fits only without the seed's part", () => {
    expect(warningsOf(seeded('#'.repeat(6000)))).toEqual([]);
    expect(synth(seeded('#'.repeat(14_000)))).toThrow(/Test\/Template\/Resource error limit-exceeded\s+The user data/);
  });

  test('judges the role that it grants to', () => {
    const role = seeded('#');
    addPolicy(Stack.of(role), role, queues(101));
    expect(synth(role)).toThrow(/Test\/Role error limit-exceeded/);
  });
});
