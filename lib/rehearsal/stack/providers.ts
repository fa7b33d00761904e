/** What each type of resource does. A type that is not here is an error, and so is an update that is not. */
import { randomBytes } from 'node:crypto';
import { newId } from '../aws/ec2';
import type { TargetGroup } from '../aws/load-balancers';
import type { Statement } from '../aws/policies';
import { ACCOUNT, REGION } from '../site';
import type { Definition } from './assembly';
import { customResource } from './custom-resource';
import { placeIn } from './launch';
import type { Resource, Stack } from './stack';
import { autoScalingGroup, waitCondition } from './waiting-resources';

export interface Created {
  readonly ref: string;
  readonly attributes?: Readonly<Record<string, unknown>>;
}

export interface Context {
  readonly stack: Stack;
  readonly logicalId: string;
  readonly definition: Definition;
  /** Absent at creation. */
  readonly previous?: Resource;
}

type Change = (properties: never, context: Context) => Created | Promise<Created>;

export interface Provider {
  readonly create: Change;
  readonly update?: Change;
  readonly delete?: (properties: never, context: Context) => unknown;
}

interface PolicyProperties {
  readonly PolicyDocument: { readonly Statement: Statement[] };
}

/** The type of a resource that is left out. Its name and attributes are made up. */
export const ABSENT = 'Rehearsal::Absent';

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
  ...['EIP', 'NatGateway', 'VPCEndpoint', 'SecurityGroup', 'SecurityGroupIngress', 'SecurityGroupEgress'],
];

function withoutEffect(_: unknown, { definition }: Context): Created {
  const ref = newId(definition.Type.replace(/.*:/, '').toLowerCase());
  return { ref, attributes: { GroupId: ref, AllocationId: ref } };
}

function rolePolicy(
  policy: PolicyProperties & { Roles?: string[]; PolicyName?: string },
  { stack, logicalId }: Context,
) {
  const { PolicyDocument, Roles = [], PolicyName = logicalId } = policy;
  // As in IAM, a second inline policy of one name replaces the first.
  for (const role of Roles)
    stack.rehearsal.iam.setPolicy(`${role}/${PolicyName}`, [arn('iam', `role/${role}`)], PolicyDocument.Statement);
  return { ref: PolicyName };
}

/** Types that are only ever created. */
const CREATORS: Partial<Record<string, Change>> = {
  ...Object.fromEntries(WITHOUT_EFFECT.map((type) => [`AWS::EC2::${type}`, withoutEffect])),
  'AWS::Lambda::Permission': withoutEffect,
  'AWS::KMS::Key': named('kms', 'key/'),
  'AWS::Logs::LogGroup': named('logs', 'log-group:'),
  'AWS::IAM::Role': named('iam', 'role/'),
  'AWS::IAM::InstanceProfile': named('iam', 'instance-profile/'),

  'AWS::S3::Bucket': async (properties: object, { stack }) => {
    const ref = `bucket-${suffix()}`;
    await stack.rehearsal.s3.createBucket(ref, /"KMSMasterKeyID":"(.*?)"/.exec(JSON.stringify(properties))?.[1]);
    return { ref, attributes: { Arn: `arn:aws:s3:::${ref}` } };
  },

  'AWS::EC2::NetworkInterface': ({ SubnetId }: { SubnetId: string }, { stack }) => {
    const placement = placeIn(stack.rehearsal, SubnetId);
    return { ref: newId('eni'), attributes: { PrimaryPrivateIpAddress: placement.address, placement } };
  },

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
    const address = stack.rehearsal.find('AWS::ElasticLoadBalancingV2::LoadBalancer', listener.LoadBalancerArn)
      .attributes?.address;
    await stack.rehearsal.loadBalancers.listen(
      String(address),
      listener.Port,
      listener.DefaultActions[0].TargetGroupArn,
    );
    return { ref: arn('elasticloadbalancing', `listener/net/${suffix()}`) };
  },
};

/** Types for which an update is the same as creating them again. */
const SETTERS: Partial<Record<string, Change>> = {
  'AWS::CDK::Metadata': withoutEffect,
  'AWS::CloudWatch::Alarm': withoutEffect,

  [ABSENT]: (_, { logicalId }) => ({
    ref: logicalId,
    attributes: new Proxy({}, { get: (_, name) => arn('absent', `${logicalId}/${String(name)}`) }),
  }),

  'AWS::EC2::Volume': async (
    volume: { AvailabilityZone: string; Size: number; KmsKeyId?: string },
    { stack, previous },
  ) => {
    const { ec2 } = stack.rehearsal;
    if (previous) await ec2.growVolume(previous.ref, volume.Size);
    return { ref: previous?.ref ?? (await ec2.createVolume(volume.AvailabilityZone, volume.Size, volume.KmsKeyId)) };
  },

  'AWS::Lambda::Function': (
    properties: {
      Code: { S3Key: string };
      Handler: string;
      Role: string;
      Timeout: number;
      Environment?: { Variables: Record<string, string> };
    },
    context,
  ) => {
    const { Code, Handler: handler, Role: roleArn, Timeout: timeoutSeconds } = properties;
    const created = context.previous ?? named('lambda', 'function:')(properties, context);
    const code = context.stack.rehearsal.functions.code.get(Code.S3Key) ?? '';
    const lambda = { code, handler, roleArn, timeoutSeconds, environment: properties.Environment?.Variables };
    context.stack.rehearsal.functions.deployed.set(String(created.attributes?.Arn), lambda);
    return created;
  },

  'AWS::IAM::Policy': rolePolicy,
  'AWS::IAM::ManagedPolicy': rolePolicy,

  'AWS::S3::BucketPolicy': ({ PolicyDocument, Bucket }: PolicyProperties & { Bucket: string }, { stack }) => {
    stack.rehearsal.iam.setPolicy(Bucket, [`arn:aws:s3:::${Bucket}`], PolicyDocument.Statement);
    return { ref: Bucket };
  },

  'AWS::EC2::LaunchTemplate': ({ LaunchTemplateData }: { LaunchTemplateData: object }, { previous }) => {
    const versions = [...((previous?.attributes?.versions as object[] | undefined) ?? []), LaunchTemplateData];
    return {
      ref: previous?.ref ?? newId('lt'),
      attributes: { versions, LatestVersionNumber: String(versions.length) },
    };
  },

  'AWS::Events::Rule': (
    {
      ScheduleExpression,
      Targets: [target],
    }: { ScheduleExpression: string; Targets: [{ Arn: string; Input: string }] },
    { stack, logicalId },
  ) => {
    const minutes = Number(/^rate\((\d+) minutes?\)$/.exec(ScheduleExpression)?.[1]);
    if (!minutes) throw new Error(`The rehearsal does not know the schedule ${ScheduleExpression}`);
    stack.rehearsal.functions.schedule(target.Arn, JSON.parse(target.Input) as object, minutes);
    return { ref: logicalId, attributes: { Arn: arn('events', `rule/${logicalId}`) } };
  },
};

const DELETERS: Partial<Record<string, Provider['delete']>> = {
  'AWS::Events::Rule': ({ Targets: [target] }: { Targets: [{ Arn: string }] }, { stack }) =>
    stack.rehearsal.functions.unschedule(target.Arn),
  'AWS::ElasticLoadBalancingV2::TargetGroup': (_, { stack, previous }) =>
    stack.rehearsal.loadBalancers.groups.delete(previous?.ref ?? ''),
};

export function providerOf(type: string): Provider {
  if (type.startsWith('Custom::')) return customResource;
  if (type === 'AWS::AutoScaling::AutoScalingGroup') return autoScalingGroup;
  if (type === 'AWS::CloudFormation::WaitCondition') return waitCondition;
  const create = SETTERS[type] ?? CREATORS[type];
  if (!create) throw new Error(`The rehearsal does not know the resource type ${type}`);
  return { create, update: SETTERS[type], delete: DELETERS[type] };
}
