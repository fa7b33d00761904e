import { App, CfnParameter, Duration, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { Annotations, Match } from 'aws-cdk-lib/assertions';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as iam from 'aws-cdk-lib/aws-iam';
import { WorkerGroup } from '../../lib';
import { certificates } from '../support/certificates';
import { project } from '../support/projects';
import { actionsOf, controlPlane, newStack, propertiesOf, resources, seedOf, statementsOf } from '../support/stacks';

const TEMPLATE = 'AWS::EC2::LaunchTemplate';
const GROUP = 'AWS::AutoScaling::AutoScalingGroup';

describe('with only a name and a version', () => {
  const cluster = controlPlane();

  test('three masters stand in three zones, each on its own interface in a private subnet', () => {
    const groups = propertiesOf(cluster, GROUP);
    expect(groups.map(({ AvailabilityZones: [zone] }) => zone['Fn::Select'][0])).toEqual([0, 1, 2]);
    expect(groups).toMatchObject(Array(3).fill({ MinSize: '1', MaxSize: '1' }));
    expect(propertiesOf(cluster, 'AWS::EC2::NetworkInterface').map(({ SubnetId }) => SubnetId.Ref)).toEqual(
      [0, 1, 2].map((n) => expect.stringContaining(`Private${n}`)),
    );
  });

  test('instances have IMDSv2 with one hop and no tags, encrypted volumes, and no SSH', () => {
    for (const { LaunchTemplateData: data } of propertiesOf(cluster, TEMPLATE)) {
      expect(data).toMatchObject({
        MetadataOptions: { HttpTokens: 'required', HttpPutResponseHopLimit: 1, InstanceMetadataTags: 'disabled' },
        BlockDeviceMappings: [{ Ebs: { Encrypted: true } }],
      });
      expect(data).not.toHaveProperty('KeyName');
    }
    expect(propertiesOf(cluster, 'AWS::EC2::Volume')).toMatchObject(Array(3).fill({ Encrypted: true }));
    expect(JSON.stringify(resources(cluster))).not.toMatch(/"FromPort":22\b/);
    expect(actionsOf(statementsOf(cluster, 'MastersIdentity'))).toContain('ssmmessages:OpenDataChannel');
  });

  test('the load balancer is internal, on 6443, and admits the VPC', () => {
    expect(propertiesOf(cluster, 'AWS::ElasticLoadBalancingV2::LoadBalancer')).toMatchObject([
      { Scheme: 'internal', Type: 'network' },
    ]);
    expect(propertiesOf(cluster, 'AWS::ElasticLoadBalancingV2::Listener')).toMatchObject([
      { Port: 6443, Protocol: 'TCP' },
    ]);
    expect(
      propertiesOf(cluster, 'AWS::EC2::SecurityGroup').flatMap((group) => group.SecurityGroupIngress ?? []),
    ).toMatchObject([{ CidrIp: '10.0.0.0/16', FromPort: 6443 }]);
  });

  test('creation waits for each master, beside the groups', () => {
    const groups = Object.entries(resources(cluster, GROUP));
    expect(groups.map(([, group]) => group.CreationPolicy)).toEqual([undefined, undefined, undefined]);
    const waits = Object.values(resources(cluster, 'AWS::CloudFormation::WaitCondition'));
    expect(waits.map((wait) => wait.CreationPolicy.ResourceSignal.Count)).toEqual([1, 1, 1]);
    expect(waits.flatMap((wait) => wait.DependsOn).filter((id) => groups.some(([group]) => group === id))).toEqual([]);
  });

  test('the guard of the shape comes before the network and the slots', () => {
    const guarded = Object.values(resources(cluster)).filter(({ Type }) =>
      /::(VPC|Subnet|NetworkInterface|Volume)$/.test(Type),
    );
    expect(guarded).toHaveLength(13);
    expect(guarded.filter(({ DependsOn }) => !DependsOn.join().includes('ShapeGuard'))).toEqual([]);
  });

  test('what holds state is retained, and keeps its logical ID', () => {
    const stateful = Object.entries(resources(cluster)).filter(([, { Type }]) =>
      /::(Bucket|Key|Volume|NetworkInterface|WaitCondition|VPC|Subnet|LoadBalancer)$/.test(Type),
    );
    expect(
      stateful
        .map(([id, { DeletionPolicy = '', Properties }]) => `${id} ${Properties?.CidrBlock ?? DeletionPolicy}`.trim())
        .sort(),
    ).toMatchSnapshot();
  });

  test('subnets, instances and one security group each are tagged for the cloud controller', () => {
    const keys = (type) =>
      propertiesOf(cluster, type).map(({ Tags = [] }) =>
        Tags.map(({ Key }) => Key)
          .filter((key) => key.startsWith('kubernetes.io'))
          .join(' '),
      );
    const own = 'kubernetes.io/cluster/demo';
    expect(keys('AWS::EC2::Subnet')).toEqual(
      Array(3)
        .fill([`${own} kubernetes.io/role/elb`, `${own} kubernetes.io/role/internal-elb`])
        .flat(),
    );
    expect(keys(GROUP)).toEqual([own, own, own]);
    expect(keys('AWS::EC2::SecurityGroup')).toEqual([own, own, '']);
    expect(keys('AWS::ElasticLoadBalancingV2::LoadBalancer')).toEqual(['']);
  });

  test('a master may attach its own volumes and touch no other, and changes only load balancers with the tag', () => {
    const statements = statementsOf(cluster, 'MastersIdentity');
    expect(new Set(actionsOf(statements).filter((action) => /Volume|Snapshot|\*$/.test(action)))).toEqual(
      new Set(['ec2:AttachVolume']),
    );
    expect(actionsOf(statements)).toContain('elasticloadbalancing:CreateLoadBalancer');
    const unconditional = actionsOf(statements.filter(({ Resource, Condition }) => Resource === '*' && !Condition));
    expect(unconditional.filter((action) => !/:Describe|^ssm|^ecr:(Get|BatchGet)/.test(action))).toEqual([]);
  });

  test('the private subnets reach S3 through a gateway endpoint', () => {
    const [{ ServiceName, RouteTableIds }] = propertiesOf(cluster, 'AWS::EC2::VPCEndpoint');
    expect([ServiceName['Fn::Join'][1].at(-1), RouteTableIds.length]).toEqual(['.s3', 3]);
  });

  test('there is no warning', () => {
    Annotations.fromStack(Stack.of(cluster)).hasNoWarning('*', Match.anyValue());
  });
});

test('a stack with env still has three zones, and looks nothing up', () => {
  const cluster = controlPlane({}, newStack({ env: { account: '111122223333', region: 'eu-west-1' } }));
  expect(propertiesOf(cluster, 'AWS::EC2::Subnet')).toHaveLength(6);
  expect(App.of(cluster).synth().manifest.missing).toBeUndefined();
});

test('a Graviton type gets the arm64 image and binaries', () => {
  const cluster = controlPlane({ masters: { instanceType: 'm7g.large' } });
  expect(propertiesOf(cluster, 'Custom::KubeseedMachineImage')).toMatchObject([
    { Architecture: 'arm64', Image: expect.stringContaining('/arm64/') },
  ]);
  const sources = seedOf(cluster).files.flatMap(({ content }) => content.url ?? content.architecture ?? []);
  expect(sources.filter((source) => !source.includes('arm64'))).toEqual([]);
});

test('an existing VPC is used as it is, by ID or as an object', () => {
  const subnets = ['a', 'b', 'c'].map((zone) => ({ id: `subnet-${zone}`, zone: `eu-west-1${zone}` }));
  const byId = controlPlane({ network: { vpcId: 'vpc-1', vpcCidr: '10.9.0.0/16', subnets } });
  expect(propertiesOf(byId, 'AWS::EC2::VPC')).toEqual([]);
  expect(propertiesOf(byId, 'AWS::EC2::NetworkInterface').map(({ SubnetId }) => SubnetId)).toEqual(
    subnets.map(({ id }) => id),
  );

  const stack = newStack({ env: { account: '111122223333', region: 'eu-west-1' } });
  const asObject = controlPlane({ vpc: new ec2.Vpc(stack, 'Mine') }, stack);
  expect(propertiesOf(asObject, 'AWS::EC2::NetworkInterface').map(({ SubnetId }) => SubnetId.Ref)).toEqual(
    Array(3).fill(expect.stringMatching(/^MinePrivate/)),
  );
});

test("a look-up's first pass gets through, and a VPC with two zones does not", () => {
  const stack = newStack({ env: { account: '111122223333', region: 'eu-west-1' } });
  const cluster = controlPlane({ vpc: ec2.Vpc.fromLookup(stack, 'Vpc', { vpcName: 'main' }) }, stack);
  expect(App.of(cluster).synth().manifest.missing).toHaveLength(1);

  const small = newStack();
  expect(() => controlPlane({ vpc: new ec2.Vpc(small, 'Mine') }, small)).toThrow(
    'Test/Cluster vpc error zones-too-few',
  );
});

test('a public endpoint is a second load balancer, which admits only the allowed ranges', () => {
  const cluster = controlPlane({ endpoint: { public: true, allowedCidrs: ['203.0.113.0/24'] } });
  expect(propertiesOf(cluster, 'AWS::ElasticLoadBalancingV2::LoadBalancer').map(({ Scheme }) => Scheme)).toEqual([
    'internal',
    'internet-facing',
  ]);
  expect(propertiesOf(cluster, 'AWS::EC2::SecurityGroup').at(-1).SecurityGroupIngress).toMatchObject([
    { CidrIp: '203.0.113.0/24' },
  ]);
});

test('user data stays under 8 KB, and the same, whatever is seeded', () => {
  const userData = (props) =>
    JSON.stringify(propertiesOf(controlPlane(props), TEMPLATE)[0].LaunchTemplateData.UserData);
  const files = Array.from({ length: 1000 }, (_, n) => ({ path: `/opt/${n}`, content: 'x'.repeat(1000) }));
  expect(userData({ files })).toBe(userData({}));
  expect(userData({}).length).toBeLessThan(8192);
});

test('CDK tokens become values, numbered by their place, and only where they are used', () => {
  const build = (stack) => {
    const parameter = new CfnParameter(stack, 'Text').valueAsString;
    const role = new iam.Role(stack, 'Ops', { assumedBy: new iam.AccountRootPrincipal() });
    return controlPlane(
      {
        files: [{ path: '/opt/a', content: `a=${parameter};\${x}` }],
        authentication: { mapRoles: [{ role, username: 'ops' }] },
      },
      stack,
    );
  };
  const cluster = build(newStack());
  expect(seedOf(cluster)).toEqual(seedOf(build(newStack())));
  expect(seedOf(cluster).files.find(({ path }) => path === '/opt/a').content.text).toBe(
    'a=<kubeseed:value:token-0>;${x}',
  );

  const tokensOf = (type) =>
    Object.entries(propertiesOf(cluster, type)[0].Values).filter(([name]) => name.startsWith('token'));
  expect(tokensOf('Custom::KubeseedRevision')).toContainEqual(['token-0', { Ref: 'Text' }]);
  expect(tokensOf('Custom::KubeseedLiveFiles')).toEqual([
    ['token-1', { 'Fn::GetAtt': [expect.stringMatching(/^Ops/), 'Arn'] }],
  ]);
});

test('a new mapping, add-on or name changes no file of the revision, and a trust bundle does', async () => {
  const baseDirectory = project({ 'root.pem': (await certificates()).root });
  const revision = (props) => seedOf(controlPlane({ baseDirectory, ...props })).files.filter(({ live }) => !live);
  const mapRoles = [{ roleArn: 'arn:aws:iam::111122223333:role/Ops', username: 'ops' }];
  expect(
    revision({
      authentication: { mapRoles },
      addons: { coreDns: { replicas: 5 }, podNetwork: 'none' },
      endpoint: { extraNames: ['k8s.example.com'] },
      trustedCaFiles: [],
    }),
  ).toEqual(revision({}));
  expect(revision({ trustedCaFiles: ['root.pem'] })).not.toEqual(revision({}));
});

test('the handler may read the sources that are named, and no others', () => {
  const secretArn = 'arn:aws:secretsmanager:eu-west-1:111122223333:secret:a-AbCdEf';
  const files = [
    { path: '/opt/a', secretArn },
    { path: '/opt/b', s3Uri: 's3://shared/b' },
  ];
  const statements = statementsOf(
    controlPlane({ files, apiServer: { image: '111122223333.dkr.ecr.eu-west-1.amazonaws.com/api:1' } }),
    'StoreHandlerRole',
  );
  const on = (action) =>
    JSON.stringify(statements.filter(({ Action }) => [Action].flat().includes(action)).map(({ Resource }) => Resource));
  expect(on('secretsmanager:GetSecretValue')).toBe(JSON.stringify([[secretArn, `${secretArn}-??????`]]));
  expect(on('s3:GetObject')).toContain(':s3:::shared/b');
  expect(on('ecr:BatchGetImage')).toContain(':ecr:eu-west-1:111122223333:repository/api');
});

test('bad props are refused all at once, by construct path, with no stack trace', () => {
  let error;
  try {
    controlPlane({
      masters: { count: 2 },
      apiServer: { flags: { 'insecure-port': '0' } },
      bootTimeout: Duration.hours(2),
      netwrok: {},
    });
  } catch (thrown) {
    error = thrown;
  }
  expect(error.stack.match(/^\S.*/gm)).toEqual([
    'Test/Cluster netwrok error key-unknown',
    'Test/Cluster bootTimeout error value-invalid',
    'Test/Cluster masters.count error masters-even',
    'Test/Cluster apiServer.flags.insecure-port error flag-removed',
  ]);
  expect(error.stack).not.toMatch(/^\s+at /m);
});

test('a warning becomes an annotation with a stable ID', () => {
  const cluster = controlPlane({ kubelet: { flags: { 'anonymous-auth': 'true' } } });
  Annotations.fromStack(Stack.of(cluster)).hasWarning(
    '/Test/Cluster',
    Match.stringLikeRegexp('anonymous.*cdk-kubeseed:access-wide-open'),
  );
});

test('with removalPolicy DESTROY nothing is left behind', () => {
  const policies = Object.values(resources(controlPlane({ removalPolicy: RemovalPolicy.DESTROY }))).flatMap(
    ({ DeletionPolicy }) => DeletionPolicy ?? [],
  );
  expect(new Set(policies)).toEqual(new Set(['Delete']));
});

test('it can be connected to and granted', () => {
  const cluster = controlPlane();
  cluster.connections.allowDefaultPortFrom(ec2.Peer.ipv4('192.168.0.0/16'));
  iam.Grant.addToPrincipal({ grantee: cluster, actions: ['sqs:SendMessage'], resourceArns: ['*'] });
  expect(JSON.stringify(propertiesOf(cluster, 'AWS::EC2::SecurityGroup'))).toContain('"CidrIp":"192.168.0.0/16"');
  expect(actionsOf(statementsOf(cluster, 'MastersIdentity'))).toContain('sqs:SendMessage');
});

test('nothing creates a key before the store is opened, which is when restoreFrom copies the old ones', () => {
  const cluster = controlPlane({ restoreFrom: { bucket: 'old-store' } });
  new WorkerGroup(Stack.of(cluster), 'Workers', { controlPlane: cluster, name: 'general' });
  const creators = Object.values(resources(cluster)).filter(({ Type }) =>
    /Kubeseed(Authority|Revision|Live)/.test(Type),
  );
  expect(creators.map(({ DependsOn }) => DependsOn.join().includes('ClusterOrigin'))).toEqual(Array(8).fill(true));
  const onOldStore = statementsOf(cluster, 'StoreHandlerRole').filter((one) =>
    JSON.stringify(one).includes('old-store'),
  );
  expect(actionsOf(onOldStore)).toEqual(['s3:ListBucket', 's3:GetObject']);
});

test('the durations of certificates and backups reach the schedule, and roll nothing', () => {
  const cluster = controlPlane({
    certificateLifetime: Duration.minutes(20),
    backupInterval: Duration.hours(6),
    backupRetention: Duration.days(30),
  });
  const rule = propertiesOf(cluster, 'AWS::Events::Rule').at(-1);
  expect(rule.ScheduleExpression).toBe('rate(2 minutes)');
  expect(rule.Targets[0].Input['Fn::Join'][1].at(-1)).toContain('"BackupSeconds":21600,"RetentionSeconds":2592000');
  expect(seedOf(cluster).leaves.apiserver.lifetimeSeconds).toBe(1200);
  expect(seedOf(cluster).files).toEqual(seedOf(controlPlane()).files);
});

test("break-glass can be granted without a way to the CA's key", () => {
  const cluster = controlPlane();
  cluster.grantBreakGlass(new iam.Role(Stack.of(cluster), 'Rescue', { assumedBy: new iam.AccountRootPrincipal() }));
  const statements = statementsOf(cluster, 'Rescue');
  expect(actionsOf(statements).sort()).toEqual([
    'cloudformation:ListStackResources',
    'kms:Decrypt',
    'lambda:InvokeFunction',
    's3:GetObject',
    's3:ListBucket',
  ]);
  expect(JSON.stringify(statements).match(/v1[^"]*/g)).toEqual(['v1/cluster.json']);
});
