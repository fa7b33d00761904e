import { addressAt } from '../../spec/cidr';
import { type Instance, type Placement, ROOT_DEVICE } from '../aws/ec2';
import type { Stack } from './stack';

export interface GroupProperties {
  readonly MinSize: string;
  readonly AvailabilityZones?: string[];
  readonly VPCZoneIdentifier?: string[];
  readonly LaunchTemplate: { readonly LaunchTemplateId: string };
  readonly Tags?: { Key: string; Value: string; PropagateAtLaunch: boolean }[];
}

interface LaunchData {
  readonly ImageId: string;
  readonly UserData: string;
  readonly IamInstanceProfile: { readonly Arn: string };
  readonly NetworkInterfaces?: { NetworkInterfaceId?: string; Groups?: string[]; DeleteOnTermination?: boolean }[];
  readonly BlockDeviceMappings?: { DeviceName: string }[];
}

const taken = new WeakMap<object, number>();

/** The next free address of a subnet. AWS keeps the first four. */
export function placeIn(stack: Stack, subnetId: string): Placement {
  const subnet = stack.find('AWS::EC2::Subnet', subnetId);
  const { CidrBlock, AvailabilityZone, VpcId } = subnet.properties;
  const offset = taken.get(subnet) ?? 4;
  taken.set(subnet, offset + 1);
  const vpcCidr = String(stack.find('AWS::EC2::VPC', VpcId).properties.CidrBlock);
  return { zone: String(AvailabilityZone), address: addressAt(String(CidrBlock), offset), vpcCidr };
}

/** An Auto Scaling group. It launches when it is told to; it watches nothing. */
export class Group {
  readonly instances: Instance[] = [];

  constructor(
    private readonly stack: Stack,
    readonly logicalId: string,
    private readonly properties: GroupProperties,
  ) {}

  async launch(): Promise<Instance> {
    const { stack, properties } = this;
    const template = stack.find('AWS::EC2::LaunchTemplate', properties.LaunchTemplate.LaunchTemplateId);
    const data = template.properties.LaunchTemplateData as LaunchData;
    if (data.BlockDeviceMappings?.every(({ DeviceName }) => DeviceName !== ROOT_DEVICE)) {
      throw new Error("The launch template's volume is not the image's root volume");
    }

    const [role] = stack.find('AWS::IAM::InstanceProfile', data.IamInstanceProfile.Arn).properties.Roles as string[];
    const tags = (properties.Tags ?? [])
      .filter((tag) => tag.PropagateAtLaunch)
      .map(({ Key, Value }) => [Key, Value] as const);
    const instance = await stack.rehearsal.ec2.launch({
      ...this.placement(data),
      imageId: data.ImageId,
      roleArn: String(stack.find('AWS::IAM::Role', role).attributes?.Arn),
      userData: Buffer.from(data.UserData, 'base64').toString(),
      tags: Object.fromEntries(tags),
    });
    this.instances.push(instance);
    return instance;
  }

  /** Terminates the oldest instance, and launches another as the group would. */
  async replace(): Promise<Instance> {
    const old = this.instances.shift();
    if (old) await this.stack.rehearsal.ec2.terminate(old);
    return this.launch();
  }

  private placement({ NetworkInterfaces: [primary] = [] }: LaunchData): Placement {
    const { VPCZoneIdentifier: subnets = [], AvailabilityZones: zones = [] } = this.properties;
    if (!primary?.NetworkInterfaceId) return placeIn(this.stack, subnets[this.instances.length % subnets.length] ?? '');

    const placement = this.stack.find('AWS::EC2::NetworkInterface', primary.NetworkInterfaceId).attributes
      ?.placement as Placement;
    if (
      subnets.length > 0 ||
      zones.join() !== placement.zone ||
      primary.Groups ||
      primary.DeleteOnTermination !== false
    ) {
      throw new Error(
        "A group on an existing interface takes that interface's zone, no subnet or security group, and keeps it",
      );
    }
    return placement;
  }
}
