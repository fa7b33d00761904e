import { GROUP_LABEL } from '../../protocol/conventions';
import type { WorkerSpec } from '../../spec/cluster-spec';
import { isTaint } from '../../spec/formats';
import type { Feature } from '../node-builder';
import { labelItems } from '../node-labels';

/** All labels of a group's Nodes. */
export function labelsOf({ name, labels }: WorkerSpec): Record<string, string> {
  return { [GROUP_LABEL]: name, ...labels };
}

/** Applies a worker group's own options to its nodes. */
export const workerGroup: Feature = ({ workers, kubelet }) => {
  if (!workers) return;
  const { options, key } = workers;
  kubelet.flags
    .list({ 'node-labels': labelItems(labelsOf(options)) }, [...key, 'labels'])
    .list({ 'register-with-taints': options.taints?.filter(isTaint) ?? [] });
};
