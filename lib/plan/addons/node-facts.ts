/** What add-ons need to know of the cluster's nodes. */
import type { PlannedFlag } from '../model';
import type { NodeBuilder } from '../node-builder';

/** A flag that the user gives to every kubelet. */
export function kubeletFlag(node: NodeBuilder, name: string): Required<PlannedFlag> | undefined {
  return node.kubelet.flags.given.find((flag) => flag.name === name);
}

export function kubeletRootOf(node: NodeBuilder): string {
  return kubeletFlag(node, 'root-dir')?.value.replace(/\/$/, '') ?? '/var/lib/kubelet';
}

/** Whether there is a cloud controller: ours, or one that the user runs and has told kubelet to wait for. */
export function hasCloudController(node: NodeBuilder): boolean {
  return node.spec.cloudController.enabled || kubeletFlag(node, 'cloud-provider')?.value === 'external';
}

/** For a Deployment with one pod to a node, in a cluster that may have nothing but its masters. */
export function replicasFor({ spec }: NodeBuilder): number {
  return Math.min(2, spec.masters.count);
}
