import { App, Stack } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as elb from 'aws-cdk-lib/aws-elasticloadbalancingv2';
import { WorkerGroup } from '../../lib';
import { NodeContents } from '../../lib/testing';
import { controlPlane, newStack, propertiesOf, resources } from '../support/stacks';

const GROUP = 'AWS::AutoScaling::AutoScalingGroup';
const ZONES = ['eu-west-1a', 'eu-west-1b', 'eu-west-1c'];
const NODE_PORT = 30080;

function twoStacks(props, clusterProps) {
  const cluster = controlPlane(clusterProps);
  const stack = new Stack(App.of(cluster), 'Workers');
  return {
    cluster,
    stack,
    group: new WorkerGroup(stack, 'General', { controlPlane: cluster, name: 'general', ...props }),
  };
}

/** How many inbound and outbound rules for the port a stack has. */
const rulesIn = (scope) =>
  ['Ingress', 'Egress'].map(
    (side) =>
      propertiesOf(scope, `AWS::EC2::SecurityGroup${side}`).filter(({ FromPort }) => FromPort === NODE_PORT).length,
  );

describe.each([
  ['the shared security group', {}],
  ['its own', { ownRole: true }],
])('a group with %s', (_, props) => {
  const listenerOf = (balancer) => balancer.addListener('Http', { port: 80 });
  const targets = (group) => ({ port: NODE_PORT, protocol: elb.ApplicationProtocol.HTTP, targets: [group] });

  test('admits a load balancer of its stack with no cycle, and once if it is a target too', () => {
    const { cluster, stack, group } = twoStacks(props);
    const balancer = new elb.ApplicationLoadBalancer(stack, 'Balancer', { vpc: cluster.vpc });
    group.connections.allowFrom(balancer, ec2.Port.tcp(NODE_PORT));
    listenerOf(balancer).addTargets('Web', targets(group));
    expect([cluster, stack].map(rulesIn)).toEqual([
      [0, 0],
      [1, 1],
    ]);
    const [[id, { Properties }]] = Object.entries(resources(stack, 'AWS::ElasticLoadBalancingV2::TargetGroup'));
    expect(Properties.TargetType).toBe('instance');
    expect(propertiesOf(stack, GROUP)[0].TargetGroupARNs).toEqual([{ Ref: id }]);
  });

  test('is a target of a load balancer in a third stack', () => {
    const { cluster, stack, group } = twoStacks(props);
    const ingress = new Stack(App.of(stack), 'Ingress');
    listenerOf(new elb.ApplicationLoadBalancer(ingress, 'Balancer', { vpc: cluster.vpc })).addTargets(
      'Web',
      targets(group),
    );
    expect(rulesIn(props.ownRole ? stack : ingress)).toEqual([1, 1]);
    expect(propertiesOf(stack, GROUP)[0].TargetGroupARNs).toHaveLength(1);
  });

  test('reaches a database, and admits a prefix list, of its own stack', () => {
    const { cluster, stack, group } = twoStacks(props);
    group.connections.allowTo(new ec2.SecurityGroup(stack, 'Database', { vpc: cluster.vpc }), ec2.Port.tcp(NODE_PORT));
    const { prefixListId } = new ec2.PrefixList(stack, 'Offices', { maxEntries: 1 });
    group.connections.allowFrom(ec2.Peer.prefixList(prefixListId), ec2.Port.tcp(NODE_PORT));
    expect([cluster, stack].map(rulesIn)).toEqual([
      [0, 0],
      [2, 0],
    ]);
  });
});

test("a rule that made no cycle stays in the control plane's stack", () => {
  const { cluster, stack, group } = twoStacks();
  const earlier = new Stack(App.of(stack), 'Earlier');
  const bastion = new ec2.SecurityGroup(earlier, 'Bastion', { vpc: new ec2.Vpc(earlier, 'Vpc') });
  group.connections.allowFrom(bastion, ec2.Port.tcp(NODE_PORT));
  expect([cluster, stack, earlier].map((one) => rulesIn(one)[0])).toEqual([1, 0, 0]);
});

test('a group is a target of a network load balancer', () => {
  const { cluster, stack, group } = twoStacks();
  const balancer = new elb.NetworkLoadBalancer(stack, 'Balancer', { vpc: cluster.vpc });
  balancer.addListener('Tcp', { port: 443 }).addTargets('Web', { port: NODE_PORT, targets: [group] });
  expect(propertiesOf(stack, GROUP)[0].TargetGroupARNs).toHaveLength(1);
});

test("its nodes have the user's security group beside the workers' own, and only that takes its rules", () => {
  const { stack, group } = twoStacks({ securityGroupId: 'sg-0123' });
  group.connections.allowFrom(ec2.Peer.ipv4('192.0.2.0/24'), ec2.Port.tcp(NODE_PORT));
  const [{ LaunchTemplateData }] = propertiesOf(stack, 'AWS::EC2::LaunchTemplate');
  expect(LaunchTemplateData.NetworkInterfaces[0].Groups).toEqual([expect.any(Object), 'sg-0123']);
  expect(propertiesOf(stack, 'AWS::EC2::SecurityGroupIngress')).toMatchObject([{ GroupId: 'sg-0123' }]);
});

describe('its subnets', () => {
  const network = {
    vpcId: 'vpc-1',
    vpcCidr: '10.0.0.0/16',
    subnets: ZONES.map((zone, n) => ({ id: `subnet-${n}`, zone })),
  };
  const placed = ({ stack }) => [
    propertiesOf(stack, GROUP)[0].VPCZoneIdentifier,
    propertiesOf(stack, 'Custom::KubeseedMachineImage')[0].Placement.Zones,
  ];

  test.each([
    ['are those of its zones', { zones: [ZONES[1]] }, 'subnet-1'],
    ['may be its own', { subnets: [{ id: 'subnet-9', zone: ZONES[1] }] }, 'subnet-9'],
  ])('%s', (_, props, id) => {
    expect(placed(twoStacks(props, { network }))).toEqual([[id], [ZONES[1]]]);
  });

  test("are chosen at deploy where only that knows the cluster's zones", () => {
    const [[subnet], zones] = placed(twoStacks({ zones: [ZONES[1]] }));
    expect([subnet, zones]).toEqual([
      { 'Fn::GetAtt': [expect.stringMatching(/^GeneralSubnets/), ZONES[1]] },
      [ZONES[1]],
    ]);
  });

  test('may be selected from a VPC object', () => {
    const stack = newStack();
    const vpc = ec2.Vpc.fromVpcAttributes(stack, 'Vpc', {
      vpcId: 'vpc-1',
      vpcCidrBlock: '10.0.0.0/16',
      availabilityZones: ZONES,
      privateSubnetIds: ['a', 'b', 'c', 'd', 'e', 'f'].map((letter) => `subnet-${letter}`),
      privateSubnetNames: ['Control', 'Pods'],
    });
    const second = new Stack(App.of(stack), 'Workers');
    const props = {
      controlPlane: controlPlane({ vpc }, stack),
      name: 'general',
      vpcSubnets: { subnetGroupName: 'Pods' },
    };
    new WorkerGroup(second, 'General', props);
    expect(placed({ stack: second })).toEqual([['subnet-d', 'subnet-e', 'subnet-f'], ZONES]);
  });
});

test.each([
  ['a group of subnets', { subnetGroupName: 'Kubernetes' }],
  ['subnets by their IDs', { subnetFilters: [ec2.SubnetFilter.byIds(['subnet-0123'])] }],
])('the first pass of a look-up that selects %s ends, so that the CDK can look the VPC up', (_, vpcSubnets) => {
  const stack = newStack({ env: { account: '111122223333', region: 'eu-west-1' } });
  const vpc = ec2.Vpc.fromLookup(stack, 'Vpc', { vpcName: 'main' });
  const cluster = controlPlane({ vpc, vpcSubnets, endpoint: { public: true, allowedCidrs: ['192.0.2.0/24'] } }, stack);
  new WorkerGroup(stack, 'Selected', { controlPlane: cluster, name: 'selected', vpcSubnets });
  new WorkerGroup(stack, 'Zonal', { controlPlane: cluster, name: 'zonal', zones: [ZONES[0]] });
  expect(App.of(stack).synth().manifest.missing).toMatchObject([{ provider: 'vpc-provider' }]);
});

test('a group joins a cluster that has both a proxy and a public endpoint, and bypasses the proxy for the internal one', () => {
  const { cluster, group } = twoStacks(
    {},
    {
      proxy: { url: 'http://proxy.example.com:3128' },
      endpoint: { public: true, allowedCidrs: ['203.0.113.0/24'] },
      addons: { ebsCsi: { enabled: true } },
    },
  );
  const endpointsOf = (nodes) =>
    /NO_PROXY=.*/
      .exec(NodeContents.of(nodes).file('/etc/systemd/system/kubelet.service').content)[0]
      .match(/[\w-]*endpoint/g);
  expect([endpointsOf(cluster), endpointsOf(group)]).toEqual([['endpoint', 'public-endpoint'], ['endpoint']]);
  expect(propertiesOf(group, GROUP)).toHaveLength(1);
});
