/** What may change between two deploys. `kubeseed diff` and the deploy's guards both judge by this. */
import { PATHS } from '../protocol/conventions';
import type { Shape } from '../protocol/resources';
import { minorOf } from '../spec/values';
import { keyChanges, keyEffect, keyRefusal } from './rotation-changes';

export interface Changes {
  /** What a deploy refuses, each with its way out. */
  readonly refused: string[];
  /** What it accepts, but cannot take back. */
  readonly irreversible: string[];
}

const FIXED: [keyof Shape & ('Name' | 'Placement' | `${string}Cidr`), string][] = [
  ['Name', 'name'],
  ['Placement', "The masters' network and zones"],
  ['ServiceCidr', 'network.serviceCidr'],
  ['PodCidr', 'network.podCidr'],
];

/** The patch release that an etcd minor has to have reached before the next. */
const ETCD_STEPPING_STONES: Partial<Record<number, number>> = { 5: 26, 6: 11 };

export function shapeChanges(before: Shape, after: Shape): Changes {
  const isSame = (field: keyof Shape) =>
    field === 'Placement' ? keepsPlacement(before, after) : before[field] === after[field];
  const refused = FIXED.filter(([field]) => !isSame(field)).map(
    ([field, name]) =>
      `${name} cannot change from ${before[field]} to ${after[field]}. Put it back, or make a new cluster.`,
  );
  if (before.PodNetwork !== after.PodNetwork) {
    const [from, to] = [before, after].map(({ PodNetwork = 'flannel or none' }) => PodNetwork);
    const cause = `addons.podNetwork cannot change from ${from} to ${to}, which would cut every running pod off`;
    refused.push(`${cause}. Put it back, or make a new cluster.`);
  }
  if (before.KeyArn !== after.KeyArn) {
    const [from, to] = [before, after].map(({ KeyArn = 'none' }) => KeyArn);
    const cause = `encryptionKeyArn cannot change from ${from} to ${to}, since the store and etcd's volumes keep their key`;
    refused.push(`${cause}. Put it back, or make a new cluster with restoreFrom.`);
  }
  const irreversible: string[] = [];

  const rotations = keyChanges(before, after);
  for (const change of rotations) {
    const refusal = keyRefusal(change);
    if (refusal) refused.push(refusal);
    else irreversible.push(keyEffect(change));
  }
  const resizes = before.MasterCount !== after.MasterCount;
  // A rollback to 0.1.0 would put masters back that know only the old keys, or the old members.
  if (!before.Rotation && (resizes || rotations.length > 0))
    refused.push('Upgrade cdk-kubeseed in a deploy of its own. Change masters.count or rotation in a later one.');
  else if (resizes && rotations.length > 0)
    refused.push('masters.count and rotation cannot change in one deploy. Deploy the two apart.');
  if (Number(after.MasterCount) < Number(before.MasterCount))
    irreversible.push(
      `The masters go from ${before.MasterCount} to ${after.MasterCount}. The data of those that go can never rejoin.`,
    );

  for (const product of ['Kubernetes', 'etcd'] as const) {
    const field = product === 'etcd' ? 'EtcdVersion' : 'KubernetesVersion';
    const [step, move] = [
      minorOf(after[field]) - minorOf(before[field]),
      `${product} ${before[field]} to ${after[field]}`,
    ];
    if (step < 0) refused.push(`${move} is a downgrade, which its data does not survive. Put it back.`);
    else if (step > 1) refused.push(`${move} skips a minor version. Go up one at a time.`);
    else if (step === 1) irreversible.push(`${move}: once this deploy has finished, there is no way back.`);
  }
  const stone = ETCD_STEPPING_STONES[minorOf(before.EtcdVersion)] ?? 0;
  if (isEtcdUpgrade(before.EtcdVersion, after.EtcdVersion) && Number(before.EtcdVersion.split('.')[2]) < stone) {
    refused.push(
      `etcd ${after.EtcdVersion} needs 3.${minorOf(before.EtcdVersion)}.${stone} or later first. Deploy that.`,
    );
  }

  const growth = Number(after.EtcdVolumeGiB) - Number(before.EtcdVolumeGiB);
  if (growth < 0)
    refused.push(`An etcd volume cannot shrink. Put masters.etcdVolumeGiB back to ${before.EtcdVolumeGiB}.`);
  if (growth > 0) irreversible.push(`The etcd volumes grow to ${after.EtcdVolumeGiB} GiB, and cannot shrink again.`);
  return { refused, irreversible };
}

/** In an existing VPC the placement lists a subnet for each master, and only those that stay have to keep theirs. */
function keepsPlacement(before: Shape, after: Shape): boolean {
  const staying = Math.min(Number(before.MasterCount), Number(after.MasterCount));
  const placeOf = ({ Placement }: Shape) =>
    Placement.includes(' in ') ? Placement : Placement.split(', ').slice(0, staying).join();
  return placeOf(before) === placeOf(after);
}

export function isEtcdUpgrade(before: string, after: string): boolean {
  return minorOf(after) > minorOf(before);
}

/**
 * Refuses other changes beside an etcd upgrade. That upgrade cannot be rolled back, so nothing else that might fail may
 * come with it.
 */
export function companionRefusals(changed: readonly string[]): string[] {
  const other = changed.find((path) => !path.startsWith(PATHS.etcd) && path !== `${PATHS.units}/etcd.service`);
  return other ? [`An etcd upgrade must be a deploy of its own, but ${other} changes too. Deploy the two apart.`] : [];
}

/** The documents of the masters' revision that a roll is judged by. */
export const JUDGED_FILES = { encryption: PATHS.encryption, apiServer: `${PATHS.manifests}/kube-apiserver.yaml` };
