import type { Placement } from '../protocol/placement';
import { type ClusterSpec, type GroupSpec, instanceTypesOf, type MachineSpec } from '../spec/cluster-spec';

/** `zones` are those of the machines' subnets, in their order. */
export function placementOf({ masters }: ClusterSpec, machine: MachineSpec | GroupSpec, zones: string[]): Placement {
  const InstanceType = machine.instanceType;
  if ('min' in machine) {
    const [, ...others] = instanceTypesOf(machine);
    const Needs = machine.min > 0 ? 'any' : 'none';
    return { InstanceType, ...(others.length > 0 && { OtherTypes: others }), Zones: zones, Needs };
  }

  const chosen = masters.zones?.filter((zone) => zones.includes(zone));
  return { InstanceType, Zones: (chosen?.length ? chosen : zones).slice(0, masters.count), Needs: 'all' };
}
