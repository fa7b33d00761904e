import { networkPolicies } from '../../lib/rehearsal/vpc';

const NODE = '10.0.0.4';
const PUBLIC = {
  subnet: ['Subnet', { VpcId: 'vpc', CidrBlock: '10.0.0.0/24' }],
  association: ['SubnetRouteTableAssociation', { SubnetId: 'subnet', RouteTableId: 'table' }],
  gateway: ['InternetGateway', {}],
  attachment: ['VPCGatewayAttachment', { VpcId: 'vpc', InternetGatewayId: 'gateway' }],
  ...defaultRoute({ GatewayId: 'gateway' }),
};

function defaultRoute(target) {
  return { route: ['Route', { RouteTableId: 'table', DestinationCidrBlock: '0.0.0.0/0', ...target }] };
}

/** The policy of one instance, in a stack of these resources. */
function policy(given, instance = {}) {
  const resources = Object.entries(given).map(([ref, [type, properties]]) => [
    ref,
    { ref, type: `AWS::EC2::${type}`, properties },
  ]);
  const stacks = new Map([['Stack', { resources: new Map(resources) }]]);
  return networkPolicies(stacks, { instances: [{ address: NODE, subnetId: 'subnet', ...instance }] })[0];
}

const isConnected = (...args) => policy(...args).routes === undefined;

test('an internet gateway serves only an instance with a public address', () => {
  expect([true, false, undefined].map((hasPublicAddress) => isConnected(PUBLIC, { hasPublicAddress }))).toEqual([
    true,
    false,
    false,
  ]);
});

test('what the stacks do not describe is taken as connected', () => {
  expect(isConnected({})).toBe(true);
  expect(isConnected({ ...PUBLIC, ...defaultRoute({ TransitGatewayId: 'tgw-1' }) })).toBe(true);
  expect(policy({}, { groupIds: ['sg-1'] }).ingress).toMatchObject([
    { peers: ['0.0.0.0/0', NODE], protocol: undefined },
  ]);
});

test('a rule for a range admits the instances of a subnet that no stack made, whose addresses are made up', () => {
  const SecurityGroupIngress = [{ IpProtocol: 'tcp', FromPort: 1, ToPort: 2, CidrIp: '172.16.0.0/16' }];
  const peers = (network) =>
    policy({ ...network, group: ['SecurityGroup', { SecurityGroupIngress }] }, { groupIds: ['group'] }).ingress[0]
      .peers;
  expect(peers({})).toContain(NODE);
  expect(peers(PUBLIC)).not.toContain(NODE);
});

test('an instance without a group admits only others like it', () => {
  expect(policy(PUBLIC).ingress).toEqual([{ peers: [NODE] }]);
});
