import type { WorkerSpec } from '../../spec/cluster-spec';
import type { Feature } from '../node-builder';

/** All labels of a group's Nodes. */
export function labelsOf({ name, labels }: WorkerSpec): Record<string, string> {
  return { 'node.kubernetes.io/group': name, ...labels };
}

/** What sets one group of workers apart. */
export function workerGroup(group: WorkerSpec, index: number): Feature {
  return (node) => {
    const labels = Object.entries(labelsOf(group)).map(([name, value]) => `${name}=${value}`);
    node.kubelet.flags
      .list({ 'node-labels': labels }, ['workers', index, 'labels'])
      .list({ 'register-with-taints': group.taints ?? [] });
  };
}
