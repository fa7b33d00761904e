/** What creating each type of resource does. A type that is not here is an error. */
import { randomBytes } from 'node:crypto';
import { parseDuration } from '../../spec/values';
import { newId } from '../aws/ec2';
import type { TargetGroup } from '../aws/load-balancers';
import type { Statement } from '../aws/policies';
import type { Wait } from '../aws/signals';
import { ACCOUNT, REGION } from '../site';
import { Group, type GroupProperties, placeIn } from './auto-scaling';
import type { Definition, Stack } from './stack';

export interface Created {
  readonly ref: string;
  readonly attributes?: Readonly<Record<string, unknown>>;
}

interface Context {
  readonly stack: Stack;
  readonly logicalId: string;
  readonly definition: Definition;
}

type Provider = (properties: never, context: Context) => Created | Promise<Created>;

interface PolicyProperties {
  readonly PolicyDocument: { readonly Statement: Statement[] };
}

const suffix = () => randomBytes(6).toString('hex');
const arn = (service: string, resource: string) =>
  `arn:aws:${service}:${service === 'iam' ? '' : REGION}:${ACCOUNT}:${resource}`;

/** A resource that is no more than a name and an ARN. */
function named(service: string, prefix: string) {
  return (_: unknown, { logicalId }: Context) => {
    const ref = `${logicalId.slice(0, 40)}-${suffix()}`;
    return { ref, attributes: { Arn: arn(service, prefix + ref) } };
  };
}

/** Routes and firewalls have no counterpart here: every guest reaches every other. */
const WITHOUT_EFFECT = [
  ...['VPC', 'Subnet', 'RouteTable', 'SubnetRouteTableAssociation', 'Route', 'InternetGateway', 'VPCGatewayAttachment'],
  ...[
    'EIP',
    'NatGateway',
    'VPCEndpoint',
    'SecurityGroup',
    'SecurityGroupIngress',
    'SecurityGroupEgress',
    'LaunchTemplate',
  ],
];

function withoutEffect(_: unknown, { definition }: Context): Created {
  const ref = newId(definition.Type.replace(/.*:/, '').toLowerCase());
  return { ref, attributes: { GroupId: ref, AllocationId: ref, LatestVersionNumber: '1' } };
}

const PROVIDERS: Partial<Record<string, Provider>> = {
  ...Object.fromEntries(WITHOUT_EFFECT.map((type) => [`AWS::EC2::${type}`, withoutEffect])),
  'AWS::CDK::Metadata': withoutEffect,
  'AWS::KMS::Key': named('kms', 'key/'),
  'AWS::Logs::LogGroup': named('logs', 'log-group:'),
  'AWS::IAM::Role': named('iam', 'role/'),
  'AWS::IAM::InstanceProfile': named('iam', 'instance-profile/'),

  'AWS::IAM::Policy': ({ PolicyDocument, Roles }: PolicyProperties & { Roles: string[] }, { stack, logicalId }) => {
    stack.rehearsal.iam.setPolicy(
      logicalId,
      Roles.map((role) => arn('iam', `role/${role}`)),
      PolicyDocument.Statement,
    );
    return { ref: logicalId };
  },

  'AWS::S3::Bucket': async (properties: object, { stack }) => {
    const ref = `bucket-${suffix()}`;
    await stack.rehearsal.s3.createBucket(ref, /"KMSMasterKeyID":"(.*?)"/.exec(JSON.stringify(properties))?.[1]);
    return { ref, attributes: { Arn: `arn:aws:s3:::${ref}` } };
  },

  'AWS::S3::BucketPolicy': (
    { PolicyDocument, Bucket }: PolicyProperties & { Bucket: string },
    { stack, logicalId },
  ) => {
    stack.rehearsal.iam.setPolicy(logicalId, [`arn:aws:s3:::${Bucket}`], PolicyDocument.Statement);
    return { ref: logicalId };
  },

  'AWS::Lambda::Function': (
    properties: { Code: { S3Key: string }; Handler: string; Role: string; Timeout: number },
    context,
  ) => {
    const { Code, Handler: handler, Role: roleArn, Timeout: timeoutSeconds } = properties;
    const created = named('lambda', 'function:')(properties, context);
    const code = context.stack.code.get(Code.S3Key) ?? '';
    context.stack.rehearsal.functions.deployed.set(created.attributes.Arn, { code, handler, roleArn, timeoutSeconds });
    return created;
  },

  'AWS::EC2::NetworkInterface': ({ SubnetId }: { SubnetId: string }, { stack }) => {
    const placement = placeIn(stack, SubnetId);
    return { ref: newId('eni'), attributes: { PrimaryPrivateIpAddress: placement.address, placement } };
  },

  'AWS::EC2::Volume': async (volume: { AvailabilityZone: string; Size: number; KmsKeyId?: string }, { stack }) => ({
    ref: await stack.rehearsal.ec2.createVolume(volume.AvailabilityZone, volume.Size, volume.KmsKeyId),
  }),

  'AWS::ElasticLoadBalancingV2::LoadBalancer': async (_, { stack }) => {
    // As long as real ones get: too long for a certificate's common name.
    const DNSName = `kubese-Clust-${suffix().toUpperCase()}-${randomBytes(8).toString('hex')}.elb.${REGION}.amazonaws.com`;
    const address = await stack.rehearsal.network.addHost(DNSName);
    return { ref: arn('elasticloadbalancing', `loadbalancer/net/${suffix()}`), attributes: { DNSName, address } };
  },

  'AWS::ElasticLoadBalancingV2::TargetGroup': (group: TargetGroup, { stack }) => {
    const ref = arn('elasticloadbalancing', `targetgroup/${suffix()}`);
    stack.rehearsal.loadBalancers.groups.set(ref, group);
    return { ref };
  },

  'AWS::ElasticLoadBalancingV2::Listener': async (
    listener: { LoadBalancerArn: string; Port: number; DefaultActions: [{ TargetGroupArn: string }] },
    { stack },
  ) => {
    const address = stack.find('AWS::ElasticLoadBalancingV2::LoadBalancer', listener.LoadBalancerArn).attributes
      ?.address;
    await stack.rehearsal.loadBalancers.listen(
      String(address),
      listener.Port,
      listener.DefaultActions[0].TargetGroupArn,
    );
    return { ref: arn('elasticloadbalancing', `listener/net/${suffix()}`) };
  },

  'AWS::AutoScaling::AutoScalingGroup': async (properties: GroupProperties, context) => {
    const group = new Group(context.stack, context.logicalId, properties);
    context.stack.groups.push(group);
    const launch = async () => {
      while (group.instances.length < Number(properties.MinSize)) await group.launch();
    };
    await Promise.all([creationSignals(context, (id) => group.instances.some((one) => one.id === id)), launch()]);
    return { ref: `${context.logicalId}-${suffix()}` };
  },

  'AWS::CloudFormation::WaitCondition': async (_, context) => {
    await creationSignals(context);
    return { ref: context.logicalId };
  },
};

async function creationSignals({ stack, logicalId, definition }: Context, counts?: Wait['counts']): Promise<void> {
  const { Count: count = 0, Timeout = 'PT5M' } = definition.CreationPolicy?.ResourceSignal ?? {};
  const seconds = parseDuration(Timeout.slice('PT'.length).toLowerCase()) ?? 0;
  await stack.rehearsal.signals.wait(`${stack.id}/${logicalId}`, { count, seconds, counts });
}

async function customResource(properties: { ServiceToken: string }, { stack, logicalId, definition }: Context) {
  // CloudFormation hands every scalar over as a string.
  const asStrings = JSON.stringify(properties, (_, value: unknown) =>
    typeof value === 'number' || typeof value === 'boolean' ? String(value) : value,
  );
  const { Status, Reason, PhysicalResourceId, Data } = await stack.rehearsal.functions.invoke(properties.ServiceToken, {
    RequestType: 'Create',
    ResourceType: definition.Type,
    StackId: stack.id,
    LogicalResourceId: logicalId,
    ResourceProperties: JSON.parse(asStrings) as unknown,
  });
  if (Status !== 'SUCCESS') throw new Error(Reason);
  return { ref: PhysicalResourceId, attributes: Data };
}

export function providerOf(type: string): Provider {
  const provider = type.startsWith('Custom::') ? customResource : PROVIDERS[type];
  if (!provider) throw new Error(`The rehearsal does not know the resource type ${type}`);
  return provider;
}
