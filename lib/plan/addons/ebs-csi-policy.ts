import { actionsOf, arnOf, type Statement } from '../aws-needs';
import { onlyWorkers } from '../group-tags';

const ec2 = actionsOf('ec2');

/** The driver gives each new volume this tag, with its `--k8s-tag-cluster-id`. No etcd volume has it. */
const OWNER_TAG = 'ebs.csi.aws.com/cluster-name';

/**
 * The driver can change only the volumes that it made for this cluster, and cannot tag another to make it one of them.
 * It has no right to snapshots, copies or KMS: the policy of the key `aws/ebs` admits every role of the account.
 */
export function ebsCsiPolicy(clusterName: string): Statement[] {
  const volumes = [arnOf('ec2', 'volume/*')];
  const owned = { StringEquals: { [`aws:ResourceTag/${OWNER_TAG}`]: clusterName } };
  return [
    {
      actions: [
        // The driver's health check is a dry run of DescribeAvailabilityZones.
        ...ec2('DescribeAvailabilityZones', 'DescribeInstances', 'DescribeInstanceTypes'),
        ...ec2('DescribeVolumes', 'DescribeVolumesModifications', 'DescribeVolumeStatus'),
      ],
      resources: ['*'],
    },

    {
      actions: ec2('CreateVolume'),
      resources: volumes,
      conditions: { StringEquals: { [`aws:RequestTag/${OWNER_TAG}`]: clusterName } },
    },
    {
      actions: ec2('CreateTags'),
      resources: volumes,
      conditions: { StringEquals: { 'ec2:CreateAction': 'CreateVolume' } },
    },

    {
      actions: ec2('AttachVolume', 'DetachVolume', 'ModifyVolume', 'DeleteVolume'),
      resources: volumes,
      conditions: owned,
    },
    {
      actions: ec2('AttachVolume', 'DetachVolume'),
      resources: [arnOf('ec2', 'instance/*')],
      conditions: onlyWorkers(clusterName),
    },
    {
      // For a VolumeAttributesClass. A DeleteTags that names no tag would delete them all.
      actions: ec2('CreateTags', 'DeleteTags'),
      resources: volumes,
      conditions: {
        ...owned,
        Null: { 'aws:TagKeys': 'false' },
        'ForAllValues:StringNotEquals': { 'aws:TagKeys': OWNER_TAG },
      },
    },
  ];
}
