import type { ClusterSpec, GroupSpec, MachineSpec } from '../spec/cluster-spec';

/** Where one kind of machine is launched. */
export interface Placement {
  readonly InstanceType: string;
  readonly Zones: readonly string[];
  /**
   * Which of the zones have to offer the type. A master cannot leave its zone, Auto Scaling moves a group's launch on
   * to another, and a group that may be empty launches nothing in a deploy.
   */
  readonly Needs: 'all' | 'any' | 'none';
}

/** `zones` are those of the cluster's private subnets, in their order. */
export function placementOf({ masters }: ClusterSpec, machine: MachineSpec | GroupSpec, zones: string[]): Placement {
  const InstanceType = machine.instanceType;
  if ('min' in machine) return { InstanceType, Zones: zones, Needs: machine.min > 0 ? 'any' : 'none' };

  const chosen = masters.zones?.filter((zone) => zones.includes(zone));
  return { InstanceType, Zones: (chosen?.length ? chosen : zones).slice(0, masters.count), Needs: 'all' };
}

/** What the zones that offer the type leave wanting, if anything. */
export function shortfallOf({ InstanceType, Zones, Needs }: Placement, offering: readonly string[]) {
  const lacking = Zones.filter((zone) => !offering.includes(zone));
  if (lacking.length === 0) return undefined;
  const isNowhere = lacking.length === Zones.length;
  return {
    cause: `${InstanceType} is not offered in ${lacking.join(', ')}`,
    isNowhere,
    isFatal: Needs === 'all' || (Needs === 'any' && isNowhere),
  };
}
