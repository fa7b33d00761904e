/** A construct's finding names the prop as the user typed it, in its place and in its message. */
import { App, Stack } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as iam from 'aws-cdk-lib/aws-iam';
import { NodeSeed, WorkerGroup } from '../../lib';
import { controlPlane, newStack } from '../support/stacks';

const ARN = 'arn:aws:iam::111122223333:role/Ops';

function refusalOf(build) {
  const stack = newStack();
  try {
    build(stack);
    App.of(stack).synth();
  } catch ({ message }) {
    return message.replaceAll('\n  ', ': ');
  }
}

const vpcOf = (stack, vpcCidrBlock, zones = 'abc') =>
  ec2.Vpc.fromVpcAttributes(stack, 'Vpc', {
    vpcId: 'vpc-1',
    vpcCidrBlock,
    availabilityZones: [...zones].map((one) => `eu-west-1${one}`),
    privateSubnetIds: [...zones].map((one) => `subnet-${one}`),
  });

describe('ControlPlane', () => {
  function withSecondRange(stack) {
    const vpc = new ec2.Vpc(stack, 'Vpc');
    const subnet = new ec2.PrivateSubnet(stack, 'Far', {
      vpcId: vpc.vpcId,
      cidrBlock: '100.96.0.0/24',
      availabilityZone: 'a',
    });
    vpc.privateSubnets.push(subnet);
    return { vpc, vpcSubnets: { subnets: [subnet] }, masters: { count: 1 } };
  }

  test.each([
    [
      (stack) => ({ vpc: vpcOf(stack, '100.96.0.0/16') }),
      /^Test\/Cluster vpc error ranges-overlap: network.podCidr \S+ overlaps vpc's range 100.96/,
    ],
    [
      (stack) => ({ vpc: vpcOf(stack, '10.0.0.0/16'), network: { vpcCidr: '100.96.0.0/16' } }),
      /^Test\/Cluster network.vpcCidr error ranges-overlap: .* network.vpcCidr/,
    ],
    [withSecondRange, /^Test\/Cluster vpc error ranges-overlap/m],
    [
      (stack) => ({ vpc: vpcOf(stack, '10.0.0.0/16', 'ab'), vpcSubnets: {} }),
      /^Test\/Cluster vpcSubnets error zones-too-few/,
    ],
    [
      (stack) => ({ vpc: vpcOf(stack, '10.0.0.0/16'), endpoint: { public: true, allowedCidrs: ['192.0.2.0/24'] } }),
      /public subnets. Give a vpc that has some/,
    ],
    [
      () => ({ authentication: { mapRoles: [{ role: { roleArn: 1 }, username: 'a' }] } }),
      /^Test\/Cluster authentication.mapRoles\[0\].role error value-invalid: authentication.mapRoles\[0\].role must be text\.$/m,
    ],
    [() => ({ authentication: { mapRoles: [{ username: 'a' }] } }), /needs role or roleArn/],
    [
      () => ({ authentication: { mapRoles: [{ role: { roleArn: ARN }, roleArn: ARN, username: 'a' }] } }),
      /^Test\/Cluster authentication.mapRoles\[0\]: .* both/,
    ],
    [() => ({ alarmTopics: [] }), /alarmTopics is not a known prop. Closest: alarmTopic\.$/],
    [() => ({ staticPods: ['gone.yaml'] }), /names are relative to baseDirectory/],
  ])('%#: %s', (props, expected) => {
    expect(refusalOf((stack) => controlPlane(props(stack), stack))).toMatch(expected);
  });
});

describe('WorkerGroup', () => {
  const addGroup = (stack, props, cluster) =>
    new WorkerGroup(stack, 'Group', { controlPlane: controlPlane(cluster, stack), name: 'general', ...props });

  test.each([
    [{ min: 3, max: 2 }, /^Test\/Group max error value-invalid: max is less than min/],
    [{ taints: ['a'] }, /^Test\/Group taints\[0\] error value-invalid: taints\[0\] must be a taint/],
    [{ name: undefined }, /^Test\/Group error key-missing: The group needs name/],
    [{ lables: {} }, /^Test\/Group lables error key-unknown: lables is not a known prop. Closest: labels/],
    [{ kubernetesVersion: '1.34.99' }, /^Test\/Group kubernetesVersion error artifact-unpinned: .* Set kubelet.sha256/],
  ])('%j', (props, expected) => {
    const refusal = refusalOf((stack) => addGroup(stack, props));
    expect(refusal).toMatch(expected);
    expect(refusal).not.toContain('workers[');
  });

  test("puts an error in a file for workers at the ControlPlane's prop", () => {
    const files = [{ path: '/opt/a', source: 'gone', nodes: ['workers'] }];
    expect(refusalOf((stack) => addGroup(stack, {}, { files }))).toMatch(
      /^Test\/Cluster files\[0\].source error source-unreadable/,
    );
  });

  test('does the same with a warning, and repeats none', () => {
    const files = [
      { path: '/opt/a', s3Uri: 's3://bucket/a', nodes: ['workers'] },
      { path: '/opt/key', content: '-----BEGIN PRIVATE KEY-----', nodes: ['workers'] },
    ];
    const stack = newStack();
    addGroup(stack, { image: 'ami-1' }, { files, endpoint: { public: true, allowedCidrs: ['0.0.0.0/0'] } });
    const said = App.of(stack).synth().getStackArtifact(Stack.of(stack).artifactId).messages;
    expect(said.map(({ id, entry }) => `${id} ${entry.data.split(':')[0]}`).sort()).toEqual([
      '/Test/Cluster endpoint.allowedCidrs[0]',
      '/Test/Cluster files[1]',
      '/Test/Group image',
    ]);
  });
});

describe('NodeSeed', () => {
  test.each([
    [
      { image: 'A B' },
      /^Test\/Seed addIamAuthenticator\(\).image error value-invalid: addIamAuthenticator\(\).image must be/,
    ],
    [
      { mapRoles: Array(2).fill({ role: { roleArn: ARN }, username: 'a' }) },
      /^Test\/Seed addIamAuthenticator\(\).mapRoles\[1\] error identity-duplicate: .* in addIamAuthenticator\(\).mapRoles\[0\]/,
    ],
  ])('%j', (options, expected) => {
    const refusal = refusalOf((stack) => {
      const role = new iam.Role(stack, 'Role', { assumedBy: new iam.ServicePrincipal('ec2.amazonaws.com') });
      const launchTemplate = new ec2.LaunchTemplate(stack, 'Template', { role });
      new NodeSeed(stack, 'Seed', { launchTemplate }).addIamAuthenticator({ clusterId: 'demo', ...options });
    });
    expect(refusal).toMatch(expected);
  });
});
