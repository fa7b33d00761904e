import { RESOURCE_TYPES } from '../../protocol/resources';
import { select } from '../../spec/data';
import type { Definition, Template } from '../stack/assembly';
import { referencesIn } from '../stack/intrinsics';
import { knownDefinition } from '../stack/providers';
import { ABSENT } from '../stack/providers/cloudformation';
import type { Note } from './context';

/** What a cluster needs in order to boot, as its type and logical ID. */
const NEEDED = [
  /^Custom::Kubeseed/,
  /^AWS::IAM::(Policy|ManagedPolicy|InstanceProfile) /,
  /^AWS::EC2::(VPC|Subnet|LaunchTemplate) /,
  /^AWS::EC2::(SecurityGroup(Ingress|Egress)?|Route|RouteTable|SubnetRouteTableAssociation|VPCEndpoint) /,
  /^AWS::EC2::(NatGateway|InternetGateway|VPCGatewayAttachment) /,
  /^AWS::EC2::(Volume|NetworkInterface) \w*MastersSlot\d/,
  /^AWS::(S3::Bucket|S3::BucketPolicy|Lambda::Function) \w*Store(Bucket|Handler)/,
  /^AWS::Lambda::Function \w*MastersRolloutFunction/,
  /^AWS::ElasticLoadBalancingV2::\w+ \w*Endpoint(Targets|Balancer)/,
  /^AWS::Logs::LogGroup \w*Logging/,
  /^AWS::CloudFormation::WaitCondition \w*MastersReady/,
];

export function standInTemplate(template: Template, imageId: string, note: Note): Template {
  const resources = Object.entries(template.Resources).map(([id, given]) => {
    const known = knownDefinition(standIn(id, given, imageId, note), (path) => note(`Ignored: ${given.Type} ${path}`));
    return [id, known] as const;
  });
  return { ...template, Resources: Object.fromEntries(resources) };
}

function standIn(id: string, definition: Definition, imageId: string, note: Note): Definition {
  const { Type, Properties = {}, DependsOn = [], CreationPolicy } = definition;
  const withProperties = (changes: object) => ({ ...definition, Properties: { ...Properties, ...changes } });

  if (
    Type === 'AWS::AutoScaling::AutoScalingGroup' &&
    /(Machines|Identity\w*)NodePolicy/.test([DependsOn].flat().join())
  ) {
    if (Properties.AvailabilityZones) return definition;
    if (Properties.MinSize !== '1') note('One node for each group, whatever its size');
    if (Properties.TargetGroupARNs) note('No load balancer in front of the workers');
    const ResourceSignal = { Timeout: 'PT1H', ...CreationPolicy?.ResourceSignal, Count: 1 };
    return { ...withProperties({ MinSize: '1', TargetGroupARNs: undefined }), CreationPolicy: { ResourceSignal } };
  }
  if (Type === RESOURCE_TYPES.machineImage) {
    note('Debian 13 on amd64 in place of the machine image');
    return withProperties({ Image: imageId, Architecture: 'amd64' });
  }
  if (Type === RESOURCE_TYPES.subnets) {
    note("The rehearsal's zones in place of those that a group names");
    const [Zones, Id] = [select(Properties, 'Zones.*'), select(Properties, 'Subnets.*.Id')[0]];
    return withProperties({ Subnets: Zones.map((Zone) => ({ Id, Zone })) });
  }
  if (Type === RESOURCE_TYPES.origin && Properties.RestoreFrom) {
    note('An empty cluster in place of restoreFrom');
    return withProperties({ RestoreFrom: undefined });
  }
  if (Type === RESOURCE_TYPES.issuer) {
    note('No issuer that STS knows, so no pod can assume its IAM role');
    return { Type: ABSENT };
  }
  if (Type === 'AWS::IAM::Role') {
    // An account can raise its quotas for both, and neither a trust policy nor an outside policy decides anything here.
    const ofStack = select(Properties, 'ManagedPolicyArns.*').filter((arn) => referencesIn(arn).length > 0);
    return withProperties({ AssumeRolePolicyDocument: undefined, ManagedPolicyArns: ofStack });
  }
  if (NEEDED.some((pattern) => pattern.test(`${Type} ${id}`))) return definition;
  note('Mocks in place of AWS, with no resource that the boot does not need');
  return { Type: ABSENT };
}
