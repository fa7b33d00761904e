import type { ResourceFinder } from '../resource';
import { arnOf, type Iam } from './iam';
import { AwsError, listed, type Operations } from './protocol';

export interface TemplateReference {
  readonly LaunchTemplateId: string;
  /** A number, `$Latest` or `$Default`. */
  readonly Version: string;
}

export interface LaunchData {
  readonly ImageId: string;
  readonly UserData: string;
  readonly IamInstanceProfile: { readonly Arn: string };
  readonly SecurityGroupIds?: string[];
  readonly NetworkInterfaces?: {
    NetworkInterfaceId?: string;
    Groups?: string[];
    AssociatePublicIpAddress?: boolean;
    DeleteOnTermination?: boolean;
  }[];
  readonly BlockDeviceMappings?: { DeviceName: string; Ebs?: { KmsKeyId?: string } }[];
  readonly TagSpecifications?: { ResourceType: string }[];
  readonly InstanceMarketOptions?: object;
}

/** CloudFormation adds versions to a template, and never moves its default. */
const DEFAULT_VERSION = 1;

/** EC2's XML names for each list and for its items. Any other field only has its first letter lowered. */
const LISTS: Partial<Record<string, readonly [string, string]>> = {
  BlockDeviceMappings: ['blockDeviceMappingSet', 'item'],
  Groups: ['groupSet', 'groupId'],
  NetworkInterfaces: ['networkInterfaceSet', 'item'],
  SecurityGroupIds: ['securityGroupIdSet', 'item'],
  Tags: ['tagSet', 'item'],
  TagSpecifications: ['tagSpecificationSet', 'item'],
};

/** The versions of the launch templates that the stacks have made. */
export class LaunchTemplates {
  constructor(
    private readonly iam: Iam,
    private readonly stacks: ResourceFinder,
  ) {}

  version({ LaunchTemplateId, Version }: TemplateReference): { number: number; data: LaunchData } {
    const versions = this.versionsOf(LaunchTemplateId);
    const number = { $Latest: versions.length, $Default: DEFAULT_VERSION }[Version] ?? Number(Version);
    const data = versions[number - 1];
    if (!data)
      throw new AwsError('InvalidLaunchTemplateId.VersionNotFound', `${LaunchTemplateId} has no version ${Version}`);
    return { number, data };
  }

  roleArnOf({ IamInstanceProfile }: LaunchData): string {
    const [role = ''] = this.stacks.find('AWS::IAM::InstanceProfile', IamInstanceProfile.Arn).properties
      .Roles as string[];
    return arnOf(role);
  }

  readonly operations: Operations = {
    DescribeLaunchTemplateVersions: (call) => {
      this.iam.require(call.caller, 'ec2:DescribeLaunchTemplateVersions', '*');
      const { LaunchTemplateId = '' } = call.parameters;
      const asked = listed(call, 'LaunchTemplateVersion.N');
      const all = this.versionsOf(LaunchTemplateId).map((_, index) => String(index + 1));
      const item = (asked.length > 0 ? asked : all.reverse()).map((Version) => {
        const { number, data } = this.version({ LaunchTemplateId, Version });
        return {
          launchTemplateId: LaunchTemplateId,
          versionNumber: number,
          defaultVersion: number === DEFAULT_VERSION,
          launchTemplateData: withXmlNames(data),
        };
      });
      return { launchTemplateVersionSet: { item } };
    },
  };

  private versionsOf(id: string): LaunchData[] {
    const template = this.stacks.lookUp('AWS::EC2::LaunchTemplate', id);
    if (!template) throw new AwsError('InvalidLaunchTemplateId.NotFound', `The launch template ${id} does not exist`);
    return template.attributes?.versions as LaunchData[];
  }
}

function withXmlNames(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const fields = Object.entries(value).map(([name, inner]: [string, unknown]) => {
    if (!Array.isArray(inner)) return [name.charAt(0).toLowerCase() + name.slice(1), withXmlNames(inner)];
    const names = LISTS[name];
    if (!names) throw new Error(`The rehearsal does not know EC2's XML name for the list ${name}`);
    return [names[0], { [names[1]]: inner.map(withXmlNames) }];
  });
  return Object.fromEntries(fields);
}
