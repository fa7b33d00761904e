/** The tags of Auto Scaling groups. */
import { clusterTag, WORKER_TAG } from '../protocol/conventions';
import type { WorkerSpec } from '../spec/cluster-spec';
import { labelsOf } from './features/worker-group';

export interface GroupTag {
  readonly key: string;
  readonly value: string;
  readonly onInstances: boolean;
}

/** What every group has. */
export function groupTags(clusterName: string, slot: string): GroupTag[] {
  return [
    { key: 'Name', value: `${clusterName}-${slot}`, onInstances: true },
    { key: clusterTag(clusterName), value: 'owned', onInstances: true },
  ];
}

/** With these, cluster-autoscaler finds a group of workers, and knows what its nodes will be like while it has none. */
export function workerTags(clusterName: string, group: WorkerSpec): GroupTag[] {
  const taints = (group.taints ?? []).map((taint) => /^([^=:]+)=?(.*)$/.exec(taint) ?? []);
  const autoscaler = [
    ['enabled', 'true'],
    [clusterName, 'owned'],
    ...Object.entries(labelsOf(group)).map(([name, value]) => [`node-template/label/${name}`, value]),
    ...taints.map(([, name, rest]) => [`node-template/taint/${name}`, rest]),
  ];
  return [
    { key: WORKER_TAG, value: group.name, onInstances: true },
    ...autoscaler.map(([name, value = '']) => ({
      key: `k8s.io/cluster-autoscaler/${name}`,
      value,
      onInstances: false,
    })),
  ];
}
