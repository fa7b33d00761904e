import { readFileSync } from 'node:fs';
import { METADATA_URL, REGION, REGISTRY_HOST, SERVICE_ADDRESS, STS_URL } from '../../lib/rehearsal/site';
import { startRehearsal, until } from './lab';
import { isDropped } from './reach';

const S3_URL = `https://s3.${REGION}.amazonaws.com`;
const [OPEN, SHUT] = [8001, 8002];

const ref = (Ref) => ({ Ref });
const ec2 = (type, Properties = {}) => ({ Type: `AWS::EC2::${type}`, Properties });
const elb = (type, Properties) => ({ Type: `AWS::ElasticLoadBalancingV2::${type}`, Properties });
const VpcId = ref('Vpc');
const group = (rules = {}) => ec2('SecurityGroup', { VpcId, GroupDescription: 'A group', ...rules });
const tcp = (port) => ({ IpProtocol: 'tcp', FromPort: port, ToPort: port });
const admit = (to, port, peer) => ec2('SecurityGroupIngress', { GroupId: ref(to), ...tcp(port), ...peer });
const member = (name) => ({ SourceSecurityGroupId: ref(name) });

function subnet(name, CidrBlock) {
  return {
    [name]: ec2('Subnet', { VpcId, CidrBlock, AvailabilityZone: `${REGION}a` }),
    [`${name}Table`]: ec2('RouteTable', { VpcId }),
    [`${name}Association`]: ec2('SubnetRouteTableAssociation', {
      SubnetId: ref(name),
      RouteTableId: ref(`${name}Table`),
    }),
  };
}

const BASE = {
  Vpc: ec2('VPC', { CidrBlock: '10.0.0.0/16' }),
  ...subnet('Private', '10.0.1.0/24'),
  ...subnet('Public', '10.0.2.0/24'),
  Gateway: ec2('InternetGateway'),
  Address: ec2('EIP', { Domain: 'vpc' }),
  Nat: ec2('NatGateway', { SubnetId: ref('Public'), AllocationId: { 'Fn::GetAtt': ['Address', 'AllocationId'] } }),
  Clients: group(),
  Servers: group(),
  Balancers: group(),
  Interface: ec2('NetworkInterface', { SubnetId: ref('Private'), GroupSet: [ref('Servers')] }),
  Balancer: elb('LoadBalancer', {
    Type: 'network',
    Scheme: 'internal',
    Subnets: [ref('Public')],
    SecurityGroups: [ref('Balancers')],
  }),
  ...listener('Web', OPEN, 'false'),
};

function listener(name, Port, preservesClients) {
  return {
    [`${name}Targets`]: elb('TargetGroup', {
      VpcId,
      Port: OPEN,
      Protocol: 'TCP',
      TargetType: 'ip',
      Targets: [{ Id: { 'Fn::GetAtt': ['Interface', 'PrimaryPrivateIpAddress'] } }],
      TargetGroupAttributes: [{ Key: 'preserve_client_ip.enabled', Value: preservesClients }],
      HealthCheckProtocol: 'HTTP',
      HealthCheckPath: '/',
      HealthCheckIntervalSeconds: 5,
      HealthCheckTimeoutSeconds: 2,
      HealthyThresholdCount: 2,
      UnhealthyThresholdCount: 2,
    }),
    [name]: elb('Listener', {
      LoadBalancerArn: ref('Balancer'),
      Port,
      Protocol: 'TCP',
      DefaultActions: [{ Type: 'forward', TargetGroupArn: ref(`${name}Targets`) }],
    }),
  };
}

const defaultRoute = (table, target) =>
  ec2('Route', { RouteTableId: ref(table), DestinationCidrBlock: '0.0.0.0/0', ...target });
const WAY_OUT = {
  NatRoute: defaultRoute('PrivateTable', { NatGatewayId: ref('Nat') }),
  InternetRoute: defaultRoute('PublicTable', { GatewayId: ref('Gateway') }),
  Attachment: ec2('VPCGatewayAttachment', { VpcId, InternetGatewayId: ref('Gateway') }),
};

let rehearsal, stack, client, server;

/** Deploys the VPC with just these further resources. */
const deployWith = (resources = {}) => stack.deploy({ Resources: { ...BASE, ...resources } });
const idOf = (logicalId) => stack.resources.get(logicalId).ref;
const urlOf = ({ address }, port) => `http://${address}:${port}/`;

async function launch(placement) {
  const { guest } = await rehearsal.ec2.launch({
    zone: `${REGION}a`,
    vpcCidr: '10.0.0.0/16',
    subnetId: idOf('Private'),
    imageId: rehearsal.imageId,
    roleArn: 'arn:aws:iam::111122223333:role/Node',
    userData: '',
    tags: {},
    ...placement,
  });
  return guest;
}

beforeAll(async () => {
  rehearsal = await startRehearsal();
  stack = rehearsal.stack('Network');
  await deployWith();
  [client, server] = await Promise.all([
    launch({ address: '10.0.1.100', groupIds: [idOf('Clients')] }),
    launch({ address: stack.attribute('Interface', 'PrimaryPrivateIpAddress'), interfaceId: idOf('Interface') }),
  ]);
  for (const port of [OPEN, SHUT]) {
    await until('systemd', () =>
      server.run('systemd-run', 'python3', '-m', 'http.server', `${port}`, '--directory=/srv').then(() => true),
    );
    await until('the server', () => server.run('curl', '--silent', urlOf(server, port)));
  }
});

afterAll(() => rehearsal?.stop());

describe('a guest', () => {
  test("gives a command that is started by hand the mocks' endpoints", async () => {
    expect((await client.run('env')).split('\n')).toEqual(
      expect.arrayContaining([`AWS_EC2_METADATA_SERVICE_ENDPOINT=${METADATA_URL}`, `AWS_ENDPOINT_URL_STS=${STS_URL}`]),
    );
    const askMetadata = `url=\${AWS_EC2_METADATA_SERVICE_ENDPOINT:?}/latest
      token=$(curl -fsS -X PUT -H 'X-aws-ec2-metadata-token-ttl-seconds: 60' $url/api/token)
      curl -fsS -H "X-aws-ec2-metadata-token: $token" $url/meta-data/local-ipv4`;
    expect(await client.run('sh', '-c', askMetadata)).toBe(client.address);
  });

  test('routes to the sealed network alone, and drops the link-local range', async () => {
    expect((await client.run('ip', 'route')).trim().split(/ *\n/)).toEqual([
      `default via ${SERVICE_ADDRESS} dev eth0 onlink`,
      'blackhole 169.254.0.0/16',
    ]);
  });

  test("has a name server that knows the mocks' names and no other", async () => {
    const resolve = (name) => client.run('getent', '--service=dns', 'ahostsv4', name);
    expect(await resolve(new URL(S3_URL).host)).toContain(SERVICE_ADDRESS);
    await expect(resolve('unknown.rehearsal.test')).rejects.toThrow();
  });

  test("starts with the kernel's default settings, and changes only its own", async () => {
    const settings = [
      'vm.overcommit_memory',
      'kernel.panic',
      'fs.inotify.max_user_instances',
      'fs.inotify.max_user_watches',
    ];
    const values = (guest) => guest.run('sysctl', '--values', ...settings);
    const hosts = () => settings.map((name) => readFileSync(`/proc/sys/${name.replaceAll('.', '/')}`, 'utf8'));
    const before = hosts();

    await client.run('sysctl', '--write', ...settings.map((name, index) => `${name}=${[1, 11, 8191, 524287][index]}`));
    expect(await values(client)).toBe('1\n11\n8191\n524287\n');
    expect(await values(server)).toBe('0\n0\n128\n8192\n');
    expect(hosts()).toEqual(before);
  });
});

describe('a security group', () => {
  const dropped = () => Promise.all([OPEN, SHUT].map((port) => isDropped(client, urlOf(server, port))));

  test("admits another group's members on its rule's port, for as long as the rule exists", async () => {
    await deployWith({
      ByGroup: admit('Servers', OPEN, member('Clients')),
      Other: admit('Servers', SHUT, member('Servers')),
    });
    expect(await dropped()).toEqual([false, true]);
    await deployWith();
    expect(await dropped()).toEqual([true, true]);
  });

  test('admits the addresses of a range', async () => {
    await deployWith({
      Near: admit('Servers', OPEN, { CidrIp: '10.0.1.0/24' }),
      Far: admit('Servers', SHUT, { CidrIp: '10.0.2.0/24' }),
    });
    expect(await dropped()).toEqual([false, true]);
  });

  test('with a rule for egress lets nothing else out but replies', async () => {
    const letOut = (from, port) =>
      ec2('SecurityGroupEgress', { GroupId: ref(from), ...tcp(port), DestinationSecurityGroupId: ref('Servers') });
    await deployWith({
      All: ec2('SecurityGroupIngress', { GroupId: ref('Servers'), IpProtocol: '-1', CidrIp: '0.0.0.0/0' }),
      ClientsOut: letOut('Clients', OPEN),
      ServersOut: letOut('Servers', 1),
    });
    expect(await dropped()).toEqual([false, true]);
  });
});

describe('a load balancer', () => {
  const url = () => `http://${stack.attribute('Balancer', 'DNSName')}:${OPEN}/`;
  const isHealthy = async () => (await rehearsal.loadBalancers.health(idOf('WebTargets')))[server.address];

  test('takes only the clients that its group admits, and reaches a target only as a member of that group', async () => {
    const Front = admit('Balancers', OPEN, member('Clients'));
    await deployWith({ Front, Back: admit('Servers', OPEN, member('Balancers')) });
    await until('a healthy target', isHealthy);
    expect(await client.run('curl', '--silent', url())).toContain('Directory listing');
    expect(await isDropped(server, url())).toBe(true);

    await deployWith({ Front, Direct: admit('Servers', OPEN, member('Clients')) });
    await expect(client.run('curl', '--silent', url())).rejects.toThrow();
  });

  test("is refused if it preserves its clients' addresses", async () => {
    await expect(deployWith(listener('Hairpin', SHUT, 'true'))).rejects.toThrow('sent to itself');
  });
});

describe('a private subnet', () => {
  const dropped = () =>
    Promise.all([STS_URL, `https://${REGISTRY_HOST}`, S3_URL, METADATA_URL].map((url) => isDropped(client, url)));

  test('reaches AWS and the registries through a NAT gateway', async () => {
    await deployWith(WAY_OUT);
    expect(await dropped()).toEqual([false, false, false, false]);
  });

  test.each(Object.keys(WAY_OUT))('reaches only the metadata service without its %s', async (missing) => {
    await deployWith(Object.fromEntries(Object.entries(WAY_OUT).filter(([id]) => id !== missing)));
    expect(await dropped()).toEqual([true, true, true, false]);
  });

  test('reaches S3 alone through a gateway endpoint', async () => {
    const ServiceName = `com.amazonaws.${REGION}.s3`;
    await deployWith({ S3: ec2('VPCEndpoint', { VpcId, ServiceName, RouteTableIds: [ref('PrivateTable')] }) });
    expect(await dropped()).toEqual([true, true, false, false]);
  });

  test('reaches one service through its interface endpoint', async () => {
    const endpoint = { VpcId, VpcEndpointType: 'Interface', PrivateDnsEnabled: true };
    await deployWith({ Sts: ec2('VPCEndpoint', { ...endpoint, ServiceName: `com.amazonaws.${REGION}.sts` }) });
    expect(await dropped()).toEqual([false, true, true, false]);
  });
});

test('routes can be waived, for a cluster whose proxy is left out', async () => {
  rehearsal.network.enforcesRoutes = false;
  await deployWith();
  expect(await isDropped(client, STS_URL)).toBe(false);
});

test('a guest whose cable is pulled reaches nothing', async () => {
  await client.disconnect();
  expect(await isDropped(client, METADATA_URL)).toBe(true);
});
