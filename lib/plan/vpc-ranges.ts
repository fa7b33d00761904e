import type { ClusterSpec } from '../spec/cluster-spec';

/** Every range of the VPC, the primary one first. */
export function vpcRanges({ vpcCidr, secondaryCidrs = [] }: ClusterSpec['network']): string[] {
  return [vpcCidr, ...secondaryCidrs];
}
