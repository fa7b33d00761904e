import { clusterTag, slotName, WORKER_TAG } from '../../protocol/conventions';
import type { ClusterSpec, GroupSpec, MachineSpec } from '../../spec/cluster-spec';
import type { WorkerOptions } from '../../spec/options';

type Tags = Partial<Record<string, string>>;

/** The masters, the API servers, or a group of workers. */
export interface Group extends Pick<WorkerOptions, 'spot' | 'onDemandBase' | 'zones' | 'subnets'> {
  readonly name: string;
  readonly machine: MachineSpec | GroupSpec;
  readonly min: number;
  readonly max: number;
  /** Whether an instance with these tags is one of the group's, from an earlier deploy. */
  readonly owns: (tags: Tags) => boolean;
}

export function groupsIn({ name, masters, apiServers, workers }: ClusterSpec): Group[] {
  // The cluster's tag is not enough: an autoscaler may put it on instances that no deploy replaces.
  const inSlots = (slots: string[], workerGroup?: string) => (tags: Tags) =>
    tags[clusterTag(name)] === 'owned' &&
    tags[WORKER_TAG] === workerGroup &&
    slots.some((slot) => tags.Name === `${name}-${slot}`);
  const { count } = masters;
  const masterSlots = Array.from({ length: count }, (_, index) => slotName(index));

  const groups: Group[] = [{ name: 'masters', machine: masters, min: count, max: count, owns: inSlots(masterSlots) }];
  if (apiServers)
    groups.push({ ...apiServers, name: 'apiServers', machine: apiServers, owns: inSlots(['api-server']) });
  for (const group of workers) groups.push({ ...group, machine: group, owns: inSlots([group.name], group.name) });
  return groups;
}
