import type * as ec2 from 'aws-cdk-lib/aws-ec2';
import type * as iam from 'aws-cdk-lib/aws-iam';
import type * as kms from 'aws-cdk-lib/aws-kms';
import type { WorkerOptions } from '../spec/options';
import type { ControlPlane } from './control-plane';
import { ConfigurationError } from './findings';
import { subnetOptionsOf } from './network';

/** The keys of an entry of `workers` in `cluster.yaml`, and the CDK objects that a file cannot hold. */
export interface WorkerGroupProps extends WorkerOptions {
  /** The cluster to join. It may be in another stack, which keeps a failed worker from rolling the masters back. */
  readonly controlPlane: ControlPlane;

  /**
   * Subnets of the cluster's VPC, in place of `subnets` or `zones`.
   * @default - the cluster's
   */
  readonly vpcSubnets?: ec2.SubnetSelection;

  /**
   * A role of yours, in place of `roleArn`.
   * @default - see `ownRole`
   */
  readonly role?: iam.IRole;

  /**
   * A security group of yours, in place of `securityGroupId`.
   * @default - see `ownRole`
   */
  readonly securityGroup?: ec2.ISecurityGroup;

  /**
   * The key of the root volumes, in place of `rootVolumeKeyArn`. Auto Scaling is added to its policy.
   * @default - see `rootVolumeKeyArn`
   */
  readonly rootVolumeKey?: kms.IKey;
}

/** Each prop that takes an object, and an option that it leaves no room for. */
const ALTERNATIVES = [
  ['vpcSubnets', 'subnets'],
  ['vpcSubnets', 'zones'],
  ['role', 'roleArn'],
  ['securityGroup', 'securityGroupId'],
  ['rootVolumeKey', 'rootVolumeKeyArn'],
] as const;

/** The props as plain data. `selected` is what `vpcSubnets` has found, and `path` is the group's. */
export function optionsOf(
  props: WorkerGroupProps,
  selected: ec2.SelectedSubnets | undefined,
  path: string,
): WorkerOptions {
  for (const [object, option] of ALTERNATIVES)
    if (props[object] && props[option])
      throw new ConfigurationError(`${path}: The group has ${object} and ${option}. Keep one.`);
  const { controlPlane, vpcSubnets, role, securityGroup, rootVolumeKey, ...options } = props;
  return {
    ...options,
    ...(selected && !selected.isPendingLookup && { subnets: subnetOptionsOf(selected.subnets) }),
    ...(role && { roleArn: role.roleArn }),
    ...(securityGroup && { securityGroupId: securityGroup.securityGroupId }),
    ...(rootVolumeKey && { rootVolumeKeyArn: rootVolumeKey.keyArn }),
  };
}
