import { newId } from '../../aws/ec2';
import { run } from '../../processes';
import { placeIn } from '../launch';
import { description, harmless, labels, only, used } from '../vocabulary';
import { inPlace, type Providers } from './provider';

interface Volume {
  readonly AvailabilityZone: string;
  readonly Size: number;
  readonly KmsKeyId?: string;
}

interface LaunchTemplate {
  readonly LaunchTemplateData: object;
}

const hardware = harmless("A guest has this machine's processors, memory and disk.");

export const ec2: Providers = {
  'AWS::EC2::LaunchTemplate': {
    properties: {
      TagSpecifications: labels,
      LaunchTemplateData: {
        ImageId: used,
        UserData: used,
        IamInstanceProfile: { Arn: used },
        SecurityGroupIds: used,
        NetworkInterfaces: {
          NetworkInterfaceId: used,
          Groups: used,
          DeleteOnTermination: used,
          DeviceIndex: only(0),
          AssociatePublicIpAddress: used,
        },
        BlockDeviceMappings: { DeviceName: used, Ebs: used },
        MetadataOptions: {
          HttpEndpoint: only('enabled'),
          HttpTokens: only('required'),
          InstanceMetadataTags: only('disabled'),
          HttpPutResponseHopLimit: harmless("It keeps pods from the node's identity, which none of ours asks for."),
        },
        InstanceType: hardware,
        InstanceMarketOptions: used,
        Monitoring: harmless('Only alarms read the metrics.'),
        TagSpecifications: {
          ResourceType: used,
          Tags: harmless("The tags that nodes and policies go by are the group's."),
        },
      },
    },
    create: ({ LaunchTemplateData }: LaunchTemplate) => withVersions(newId('lt'), [LaunchTemplateData]),
    update: ({ LaunchTemplateData }: LaunchTemplate, { previous }) =>
      withVersions(previous.ref, [...(previous.attributes?.versions as object[]), LaunchTemplateData]),
  },

  'AWS::EC2::NetworkInterface': {
    properties: { SubnetId: used, GroupSet: used, Description: description, Tags: labels },
    replacedBy: ['SubnetId'],
    create({ SubnetId }: { SubnetId: string }, { stack }) {
      const placement = placeIn(stack.rehearsal, SubnetId);
      return { ref: newId('eni'), attributes: { PrimaryPrivateIpAddress: placement.address, placement } };
    },
    update: inPlace,
    async delete(_, { stack, previous }) {
      if (stack.rehearsal.ec2.instances.some(({ address }) => address === previous.attributes?.PrimaryPrivateIpAddress))
        throw new Error(`Network interface '${previous.ref}' is currently in use.`);
      await stack.rehearsal.ec2.released(previous.ref);
    },
  },

  'AWS::EC2::Volume': {
    properties: {
      AvailabilityZone: used,
      Size: used,
      KmsKeyId: used,
      Encrypted: harmless('An instance sees the same bytes either way.'),
      VolumeType: hardware,
      Tags: labels,
    },
    create: async ({ AvailabilityZone, Size, KmsKeyId }: Volume, { stack }) => ({
      ref: await stack.rehearsal.ec2.createVolume(AvailabilityZone, Size, KmsKeyId),
    }),
    async update(volume: Volume & Record<string, unknown>, { stack, previous }) {
      const fixed = ['AvailabilityZone', 'Encrypted', 'KmsKeyId'].find(
        (one) => volume[one] !== previous.properties[one],
      );
      if (fixed) throw new Error(`A volume's ${fixed} cannot be updated`);
      await stack.rehearsal.ec2.growVolume(previous.ref, volume.Size);
      return previous;
    },
    async delete(_, { stack, previous: { ref } }) {
      const { volumes } = stack.rehearsal.ec2;
      const volume = volumes.get(ref);
      if (!volume) return;
      if (volume.attachedTo) throw new Error(`Volume ${ref} is currently attached to ${volume.attachedTo}`);
      volumes.delete(ref);
      await run(['losetup', '--detach', volume.device]);
    },
  },
};

function withVersions(ref: string, versions: object[]) {
  return { ref, attributes: { versions, LatestVersionNumber: String(versions.length) } };
}
