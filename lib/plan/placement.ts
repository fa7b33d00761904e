import type { Placement } from '../protocol/placement';
import type { ClusterSpec, GroupSpec, MachineSpec } from '../spec/cluster-spec';

/** `zones` are those of the cluster's private subnets, in their order. */
export function placementOf({ masters }: ClusterSpec, machine: MachineSpec | GroupSpec, zones: string[]): Placement {
  const InstanceType = machine.instanceType;
  if ('min' in machine) return { InstanceType, Zones: zones, Needs: machine.min > 0 ? 'any' : 'none' };

  const chosen = masters.zones?.filter((zone) => zones.includes(zone));
  return { InstanceType, Zones: (chosen?.length ? chosen : zones).slice(0, masters.count), Needs: 'all' };
}
