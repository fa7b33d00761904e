import { minorOf } from '../spec/values';

interface Versions {
  readonly kubernetesVersion: string;
  readonly etcdVersion: string;
}

/** Restoring is an upgrade from the backup's versions to the cluster's, and has an upgrade's limits. */
export function restoreRefusals(backup: Versions, cluster: Versions): string[] {
  const products = [
    ['Kubernetes', backup.kubernetesVersion, cluster.kubernetesVersion],
    ['etcd', backup.etcdVersion, cluster.etcdVersion],
  ] as const;
  return products
    .filter(([, from, to]) => ![0, 1].includes(minorOf(to) - minorOf(from)))
    .map(
      ([product, from, to]) =>
        `The backup is of ${product} ${from}, which ${to} cannot take over. Start a cluster of that version with restoreFrom.`,
    );
}
