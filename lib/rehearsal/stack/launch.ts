/** From a group's properties to what EC2 is asked to launch. */
import { addressAt } from '../../spec/cidr';
import { type LaunchRequest, type Placement, ROOT_DEVICE } from '../aws/ec2';
import type { LaunchData, TemplateReference } from '../aws/launch-templates';
import { isAllowed } from '../aws/policies';
import type { Account } from './account';
import { ACCOUNT, REGION } from '../site';

export interface GroupProperties {
  readonly MinSize: string;
  readonly AvailabilityZones?: string[];
  readonly VPCZoneIdentifier?: string[];
  readonly LaunchTemplate: TemplateReference;
  readonly Tags?: { Key: string; Value: string; PropagateAtLaunch: boolean }[];
}

const taken = new WeakMap<object, number>();
/** Stands for every subnet of a VPC that exists outside the stacks. */
const IMPORTED = '10.255.0.0/16';

/** The next free address of a subnet. AWS keeps the first four. */
export function placeIn(rehearsal: Account, subnetId: string): Placement {
  const subnet = rehearsal.lookUp('AWS::EC2::Subnet', subnetId);
  // A subnet's attributes outlast an update of it.
  const pool = subnet?.attributes ?? rehearsal;
  const offset = taken.get(pool) ?? 4;
  taken.set(pool, offset + 1);
  if (!subnet) return { address: addressAt(IMPORTED, offset), vpcCidr: IMPORTED };

  const { CidrBlock, AvailabilityZone, VpcId } = subnet.properties;
  const vpcCidr = String(rehearsal.find('AWS::EC2::VPC', VpcId).properties.CidrBlock);
  return { zone: String(AvailabilityZone), address: addressAt(String(CidrBlock), offset), vpcCidr, subnetId };
}

export function launchRequest(rehearsal: Account, group: GroupProperties): LaunchRequest {
  const { number, data } = rehearsal.launchTemplates.version(group.LaunchTemplate);
  if (data.BlockDeviceMappings?.every(({ DeviceName }) => DeviceName !== ROOT_DEVICE)) {
    throw new Error("The launch template's volume is not the image's root volume");
  }

  expectUsableKeys(rehearsal, data);

  const tags = (group.Tags ?? []).filter((tag) => tag.PropagateAtLaunch).map(({ Key, Value }) => [Key, Value] as const);
  return {
    zone: group.AvailabilityZones?.[0] ?? `${REGION}a`,
    ...placement(rehearsal, group, data),
    imageId: data.ImageId,
    roleArn: rehearsal.launchTemplates.roleArnOf(data),
    userData: Buffer.from(data.UserData, 'base64').toString(),
    tags: Object.fromEntries(tags),
    launchTemplate: { ...group.LaunchTemplate, Version: String(number) },
  };
}

/** A KMS key's policy has to admit Auto Scaling's service-linked role. A key outside the stacks is assumed to. */
function expectUsableKeys(rehearsal: Account, { BlockDeviceMappings = [] }: LaunchData): void {
  const principal = `arn:aws:iam::${ACCOUNT}:role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling`;
  for (const resource of BlockDeviceMappings.flatMap(({ Ebs }) => Ebs?.KmsKeyId ?? [])) {
    const policy = rehearsal.logs.keyPolicies.get(resource);
    const allows = (action: string) =>
      !policy ||
      isAllowed(policy.Statement, { principal, action, resource, context: { 'kms:GrantIsForAWSResource': 'true' } });
    if (!['kms:CreateGrant', 'kms:Decrypt', 'kms:GenerateDataKeyWithoutPlaintext', 'kms:ReEncryptTo'].every(allows))
      throw new Error('Client.InvalidKMSKey.InvalidState: The KMS key provided is in an incorrect state');
  }
}

function placement(
  rehearsal: Account,
  group: GroupProperties,
  { NetworkInterfaces: [primary] = [], SecurityGroupIds, TagSpecifications = [] }: LaunchData,
): Placement {
  const { VPCZoneIdentifier: [subnet] = [], AvailabilityZones: zones = [] } = group;
  if (!primary?.NetworkInterfaceId) {
    return {
      ...placeIn(rehearsal, subnet ?? ''),
      groupIds: primary?.Groups ?? SecurityGroupIds,
      hasPublicAddress: primary?.AssociatePublicIpAddress,
    };
  }

  if (TagSpecifications.some(({ ResourceType }) => ResourceType === 'network-interface'))
    throw new Error('You cannot specify tags for network interfaces if there are no network interfaces being created');
  const fixed = rehearsal.find('AWS::EC2::NetworkInterface', primary.NetworkInterfaceId).attributes
    ?.placement as Placement;
  if (subnet || zones.join() !== (fixed.zone ?? zones[0]) || primary.Groups || primary.DeleteOnTermination !== false) {
    throw new Error(
      "A group on an existing interface takes that interface's zone, no subnet or security group, and keeps it",
    );
  }
  return { ...fixed, interfaceId: primary.NetworkInterfaceId, hasPublicAddress: false };
}
