/** What may change between two deploys. `kubeseed diff` and the deploy's guards both judge by this. */
import { PATHS } from '../plan/conventions';
import type { Shape } from '../plan/resources';
import { selectMappings } from '../spec/data';
import { isDeployTime } from '../spec/placeholders';
import { minorOf } from '../spec/values';

export interface Changes {
  /** What a deploy refuses, each with its way out. */
  readonly refused: string[];
  /** What it accepts, but cannot take back. */
  readonly irreversible: string[];
}

const FIXED: [keyof Shape, string][] = [
  ['Name', 'name'],
  ['MasterCount', 'masters.count'],
  ['Placement', "The masters' network and zones"],
  ['ServiceCidr', 'network.serviceCidr'],
  ['PodCidr', 'network.podCidr'],
];

/** The patch release that an etcd minor has to have reached before the next. */
const ETCD_STEPPING_STONES: Partial<Record<number, number>> = { 5: 26, 6: 11 };

export function shapeChanges(before: Shape, after: Shape): Changes {
  const refused = FIXED.filter(([field]) => before[field] !== after[field]).map(
    ([field, name]) =>
      `${name} cannot change from ${before[field]} to ${after[field]}. Put it back, or make a new cluster.`,
  );
  const irreversible: string[] = [];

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

export function isEtcdUpgrade(before: string, after: string): boolean {
  return minorOf(after) > minorOf(before);
}

/** An etcd upgrade cannot be rolled back, so nothing else that might fail may come with it. */
export function companionRefusals(changed: readonly string[]): string[] {
  const other = changed.find((path) => !path.startsWith(PATHS.etcd) && path !== `${PATHS.units}/etcd.service`);
  return other ? [`An etcd upgrade must be a deploy of its own, but ${other} changes too. Deploy the two apart.`] : [];
}

/** Whatever one revision writes to etcd, the other must be able to read: in a roll, and after a rollback. */
export function encryptionRefusals(before: unknown, after: unknown, retired: readonly string[] = []): string[] {
  const [old, next] = [keysOf(before), keysOf(after)];
  const lacks = (keys: EncryptionKey[], key: EncryptionKey) =>
    !keys.some(({ id, secret }) => id === key.id && (secret === key.secret || isDeployTime(secret + key.secret)));

  const dropped = old.filter((key) => lacks(next, key) && !retired.includes(key.name));
  const sudden = next.filter((key) => key.writes && lacks(old, key));
  return [
    ...dropped.map(
      ({ name }) =>
        `The encryption key ${name} is dropped or changed, so what it encrypted would be lost. Keep it, or rewrite those objects and list it in encryption.retiredKeys.`,
    ),
    ...sudden.map(
      ({ name }) =>
        `The encryption key ${name} would write before every master can read it. Deploy it in second place first.`,
    ),
  ].filter((message, index, all) => all.indexOf(message) === index);
}

interface EncryptionKey {
  readonly id: string;
  readonly name: string;
  readonly secret: string;
  /** The first key of the first provider is the one that encrypts. */
  readonly writes: boolean;
}

function keysOf(configuration: unknown): EncryptionKey[] {
  return selectMappings(configuration, 'resources.*').flatMap((entry) =>
    selectMappings(entry, 'providers.*').flatMap((provider, place) =>
      Object.keys(provider).flatMap((type) =>
        selectMappings(provider, type === 'kms' ? type : `${type}.keys.*`).map(({ name, secret = '' }, index) => ({
          id: `${type}:${String(name)}`,
          name: String(name),
          secret: String(secret),
          writes: place === 0 && index === 0,
        })),
      ),
    ),
  );
}
