/** The tags of Auto Scaling groups. */
import { clusterTag, WORKER_TAG } from '../protocol/conventions';
import type { ClusterSpec, WorkerSpec } from '../spec/cluster-spec';
import type { Conditions } from './aws-needs';
import { labelsOf } from './features/worker-group';

export interface GroupTag {
  readonly key: string;
  readonly value: string;
  readonly onInstances: boolean;
}

/** What is left of a root volume for pods, after the boot partitions, the file system and kubelet's threshold. */
const USABLE_SHARE = 0.8;

/** The tags that every Auto Scaling group of a cluster has. */
export function groupTags(clusterName: string, slot: string): GroupTag[] {
  return [
    { key: 'Name', value: `${clusterName}-${slot}`, onInstances: true },
    { key: clusterTag(clusterName), value: 'owned', onInstances: true },
  ];
}

/** With these, cluster-autoscaler finds a group of workers, and knows what its nodes will be like while it has none. */
export function workerTags({ name: clusterName, addons }: ClusterSpec, group: WorkerSpec): GroupTag[] {
  const taints = (group.taints ?? []).map((taint) => /^([^=:]+)=?(.*)$/.exec(taint) ?? []);
  const storage = ['node-template/resources/ephemeral-storage', `${Math.floor(group.rootVolumeGiB * USABLE_SHARE)}Gi`];
  const autoscaler = [
    ['enabled', 'true'],
    [clusterName, 'owned'],
    ...Object.entries(labelsOf(group)).map(([name, value]) => [`node-template/label/${name}`, value]),
    ...taints.map(([, name, rest]) => [`node-template/taint/${name}`, rest]),
    ...(addons.clusterAutoscaler?.enabled ? [storage] : []),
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

/**
 * The IAM condition that limits a statement to this cluster's worker groups, or to one of them, or to their instances.
 */
export function onlyWorkers(clusterName: string, group?: string): Conditions {
  const [ofCluster, tag] = [
    { [`aws:ResourceTag/${clusterTag(clusterName)}`]: 'owned' },
    `aws:ResourceTag/${WORKER_TAG}`,
  ];
  return group
    ? { StringEquals: { ...ofCluster, [tag]: group } }
    : { StringEquals: ofCluster, Null: { [tag]: 'false' } };
}
