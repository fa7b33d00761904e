import { Fn } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import type { Construct } from 'constructs';
import type { MachineSpec } from '../spec/cluster-spec';
import { tagSpecifications } from './tags';

export interface LaunchTemplateProps {
  readonly machine: MachineSpec;
  readonly image: { readonly id: string; readonly rootDevice: string };
  readonly rootVolumeKeyArn?: string;
  readonly profileArn: string;
  readonly userData: string;
  readonly networkInterface: ec2.CfnLaunchTemplate.NetworkInterfaceProperty;
}

/** A gp3 volume has 3,000 IOPS unless it is given more, and needs four for each MiB per second. */
const BASE_IOPS = 3000;
const IOPS_PER_MIB = 4;

export function addLaunchTemplate(scope: Construct, props: LaunchTemplateProps): ec2.CfnLaunchTemplate {
  const { machine, image, networkInterface } = props;
  const iops = (machine.rootVolumeThroughput ?? 0) * IOPS_PER_MIB;
  // EC2 refuses tags for interfaces where the launch creates none. The group tags the instance.
  const created = networkInterface.networkInterfaceId ? [] : (['network-interface'] as const);
  return new ec2.CfnLaunchTemplate(scope, 'LaunchTemplate', {
    tagSpecifications: tagSpecifications(scope, 'launch-template'),
    launchTemplateData: {
      imageId: image.id,
      instanceType: machine.instanceType,
      iamInstanceProfile: { arn: props.profileArn },
      userData: Fn.base64(props.userData),
      networkInterfaces: [{ deviceIndex: 0, ...networkInterface }],
      tagSpecifications: tagSpecifications(scope, 'volume', ...created),
      metadataOptions: {
        httpEndpoint: 'enabled',
        httpTokens: 'required',
        // With one hop, a pod that is not on the host's network cannot take the node's identity.
        httpPutResponseHopLimit: 1,
        // Where an account turns them on, the slash in the cluster's tag fails every launch: aws/karpenter-provider-aws#7012.
        instanceMetadataTags: 'disabled',
      },
      blockDeviceMappings: [
        {
          deviceName: image.rootDevice,
          ebs: {
            volumeType: 'gp3',
            volumeSize: machine.rootVolumeGiB,
            throughput: machine.rootVolumeThroughput,
            iops: iops > BASE_IOPS ? iops : undefined,
            encrypted: true,
            kmsKeyId: props.rootVolumeKeyArn,
            deleteOnTermination: true,
          },
        },
      ],
    },
  });
}
