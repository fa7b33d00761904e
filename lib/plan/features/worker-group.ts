import { GROUP_LABEL } from '../../protocol/conventions';
import type { WorkerSpec } from '../../spec/cluster-spec';
import { isTaint } from '../../spec/formats';
import { isLabelValue, isQualifiedName } from '../../spec/kubernetes-names';
import { isDeployTime } from '../../spec/placeholders';
import type { Feature } from '../node-builder';

/** All labels of a group's Nodes. */
export function labelsOf({ name, labels }: WorkerSpec): Record<string, string> {
  return { [GROUP_LABEL]: name, ...labels };
}

/** What sets one group of workers apart. */
export function workerGroup(group: WorkerSpec, index: number): Feature {
  return (node) => {
    // What is malformed has been reported with its option, and need not be again as a flag.
    const labels = Object.entries(labelsOf(group))
      .filter(([name, value]) => isDeployTime(name + value) || (isQualifiedName(name) && isLabelValue(value)))
      .map(([name, value]) => `${name}=${value}`);
    node.kubelet.flags
      .list({ 'node-labels': labels }, ['workers', index, 'labels'])
      .list({ 'register-with-taints': group.taints?.filter(isTaint) ?? [] });
  };
}
