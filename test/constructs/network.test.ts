import { App, Stack } from 'aws-cdk-lib';
import { Annotations, Match } from 'aws-cdk-lib/assertions';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import { NodeContents } from '../../lib/testing';
import { expectFindings } from '../support/projects';
import { controlPlane, newStack, propertiesOf, resources } from '../support/stacks';
import { prerequisitesOf } from '../support/templates';

const ZONES = ['eu-west-1a', 'eu-west-1b', 'eu-west-1c'];
const ENV = { env: { account: '111122223333', region: 'eu-west-1' } };
const proxy = { url: 'http://proxy.example.com:3128' };
const short = (id) => id.replace(/^Cluster(Network)?|SecurityGroup|[0-9A-F]{8}$/g, '');

/** Who may connect to a security group, as `source protocol ports`. */
function admittedBy(cluster, name) {
  const [, group] = Object.entries(resources(cluster, 'AWS::EC2::SecurityGroup')).find(([id]) => short(id) === name);
  const idOf = (reference) => short(reference['Fn::GetAtt'][0]);
  const separate = propertiesOf(cluster, 'AWS::EC2::SecurityGroupIngress').filter((one) => idOf(one.GroupId) === name);
  return [...(group.Properties.SecurityGroupIngress ?? []), ...separate]
    .map(({ CidrIp, SourceSecurityGroupId, IpProtocol, FromPort, ToPort }) => {
      const source = typeof CidrIp === 'string' ? CidrIp : idOf(CidrIp ?? SourceSecurityGroupId);
      return `${source} ${IpProtocol} ${[...new Set([FromPort, ToPort])].join('-')}`.trim();
    })
    .sort();
}

function bypassed(cluster) {
  return /NO_PROXY\s+value: (.*)/
    .exec(NodeContents.of(cluster).file('/etc/kubernetes/manifests/kube-apiserver.yaml').content)[1]
    .split(',');
}

describe('the usual network', () => {
  const cluster = controlPlane({ endpoint: { public: true, allowedCidrs: ['203.0.113.0/24'] } });

  test('lets masters reach etcd on each other, and lets workers reach only the API, kubelet and the pods', () => {
    expect(admittedBy(cluster, 'Node')).toEqual([
      'Endpoint tcp 6443',
      'Node tcp 10250',
      'Node tcp 2379-2380',
      'Node tcp 6443',
      'Node udp 8472',
      'PublicEndpoint tcp 6443',
      'Worker tcp 10250',
      'Worker tcp 6443',
      'Worker udp 8472',
    ]);
    expect(admittedBy(cluster, 'Worker')).toEqual(['Node -1', 'Worker -1']);
  });

  test('admits nodes to the internal endpoint whatever range they are in, and not to the public one', () => {
    expect(admittedBy(cluster, 'Endpoint')).toEqual(expect.arrayContaining(['Node tcp 6443', 'Worker tcp 6443']));
    expect(admittedBy(cluster, 'PublicEndpoint')).toEqual(['203.0.113.0/24 tcp 6443']);
  });

  test('lets a master dial itself through a load balancer, and finish its requests once it fails its check', () => {
    const attributes = propertiesOf(cluster, 'AWS::ElasticLoadBalancingV2::TargetGroup').map((group) =>
      Object.fromEntries(group.TargetGroupAttributes.map(({ Key, Value }) => [Key, Value])),
    );
    expect(attributes).toMatchObject(
      Array(2).fill({
        'preserve_client_ip.enabled': 'false',
        'target_health_state.unhealthy.connection_termination.enabled': 'false',
        'target_health_state.unhealthy.draining_interval_seconds': '90',
      }),
    );
  });
});

test.each([
  [undefined, [0, 1, 2]],
  [2, [0, 1, 0]],
])('with natGateways %s, every subnet has a route to the outside before a master launches', (natGateways, through) => {
  const cluster = controlPlane({ network: { natGateways } });
  const routes = resources(cluster, 'AWS::EC2::Route');
  const described = Object.values(routes).map(
    ({ Properties: { RouteTableId, DestinationCidrBlock, NatGatewayId, GatewayId } }) =>
      `${short(RouteTableId.Ref)} ${DestinationCidrBlock} ${short((NatGatewayId ?? GatewayId).Ref)}`,
  );
  expect(described).toEqual(
    through.flatMap((nat, zone) => [
      `Public${zone}RouteTable 0.0.0.0/0 Gateway`,
      `Private${zone}RouteTable 0.0.0.0/0 Public${nat}NATGateway`,
    ]),
  );
  const [first] = Object.keys(resources(cluster, 'AWS::AutoScaling::AutoScalingGroup'));
  expect([...prerequisitesOf(resources(cluster), first)]).toEqual(expect.arrayContaining(Object.keys(routes)));
});

describe("a VPC's secondary ranges", () => {
  const subnets = ZONES.map((zone, n) => ({ id: `subnet-${n}`, zone }));
  const existing = (...secondaryCidrs) => ({
    network: { vpcId: 'vpc-1', vpcCidr: '10.9.0.0/16', subnets, secondaryCidrs },
  });
  const rangesAdmitted = (cluster) => admittedBy(cluster, 'Endpoint').flatMap((rule) => /^\d\S+/.exec(rule) ?? []);

  /** A look-up that found private subnets in the first range, and isolated ones in the second. */
  function lookedUp(...starts) {
    const subnetGroups = starts.map((start, n) => ({
      name: `group${n}`,
      type: ['Private', 'Isolated'][n],
      subnets: ZONES.map((availabilityZone, zone) => ({
        subnetId: `subnet-${n}${zone}`,
        routeTableId: 'rtb-1',
        cidr: `${start}.${zone}.0/24`,
        availabilityZone,
      })),
    }));
    const lookUp = (stack) => ec2.Vpc.fromLookup(stack, 'Vpc', { vpcName: 'main' });
    const [{ key }] = App.of(lookUp(newStack(ENV))).synth().manifest.missing;
    const answer = { vpcId: 'vpc-1', vpcCidrBlock: '10.9.0.0/16', availabilityZones: [], subnetGroups };
    return lookUp(newStack(ENV, { [key]: answer }));
  }
  const clusterIn = (vpc, props = {}) => controlPlane({ vpc, proxy, ...props }, Stack.of(vpc));

  test('reach the endpoint and bypass the proxy', () => {
    const cluster = controlPlane({ ...existing('10.20.0.0/16'), proxy });
    expect(rangesAdmitted(cluster)).toEqual(['10.20.0.0/16', '10.9.0.0/16']);
    expect(bypassed(cluster)).toContain('10.20.0.0/16');
  });

  expectFindings([
    [
      'may not overlap the Services',
      existing('100.64.0.0/16'),
      {},
      /error ranges-overlap: network.serviceCidr .* 100.64.0.0\/16/,
    ],
    ['may not overlap the pods', existing('100.100.0.0/16'), {}, /error ranges-overlap: network.podCidr/],
    ['are IPv4 ranges', existing('10.20.0.0'), {}, /secondaryCidrs\[0\] must be an IPv4 range/],
    ['are not for a new VPC', { network: { secondaryCidrs: ['10.20.0.0/16'] } }, {}, /keys-conflict/],
  ]);

  test('are found in the subnets of a look-up, unless a range that holds them is given', () => {
    const found = ['10.20.0.0/24', '10.20.1.0/24', '10.20.2.0/24'];
    const cluster = clusterIn(lookedUp('10.20', '10.9'));
    expect(rangesAdmitted(cluster)).toEqual([...found, '10.9.0.0/16']);
    expect(bypassed(cluster)).toEqual(expect.arrayContaining(found));

    const network = { secondaryCidrs: ['10.20.0.0/16'] };
    expect(rangesAdmitted(clusterIn(lookedUp('10.20'), { network }))).toEqual(['10.20.0.0/16', '10.9.0.0/16']);
  });

  test('are found in the blocks that the app adds to its VPC, and to no other', () => {
    const stack = newStack(ENV);
    const vpc = new ec2.Vpc(stack, 'Mine', { availabilityZones: ZONES });
    new ec2.CfnVPCCidrBlock(stack, 'More', { vpcId: vpc.vpcId, cidrBlock: '10.20.0.0/16' });
    new ec2.CfnVPCCidrBlock(stack, 'Other', { vpcId: 'vpc-2', cidrBlock: '10.30.0.0/16' });
    expect(rangesAdmitted(clusterIn(vpc))).toEqual(['10.20.0.0/16']);
  });

  test('that are found to overlap are an error where the nodes are, and a warning elsewhere', () => {
    expect(() => clusterIn(lookedUp('100.64'))).toThrow('error ranges-overlap');
    const stack = Stack.of(clusterIn(lookedUp('10.9', '100.64')));
    Annotations.fromStack(stack).hasWarning('/Test/Cluster', Match.stringLikeRegexp('100.64.0.0/24.*range-hidden'));
  });
});
