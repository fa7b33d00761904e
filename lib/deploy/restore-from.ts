import { join } from 'node:path';
import { restoreRefusals } from '../checks/restore';
import { numbered, type RotationWish } from '../protocol/generations';
import type { RestoreProperties } from '../protocol/resources';
import { findBackup, restoreOrder } from '../store/backups';
import { sha256OfFile } from '../store/digest';
import { expectKnownFormat } from '../store/format';
import { folders, keys } from '../store/keys';
import type { Backup, ClusterRecord } from '../store/records';
import { inScratchFolder } from '../store/scratch';
import { getJson, putJson, type Store } from '../store/store';
import { inheritKeyring, readKeyring } from './keyring';
import type { Services } from './services';

/** Starts an empty store from another's authorities, keys and one backup. It only reads the other. */
export async function restoreFrom(
  properties: RestoreProperties,
  { store, sources }: Services,
  wish: RotationWish = {},
): Promise<void> {
  const origin = { bucket: properties.Source, backup: properties.Backup };
  const earlier = await getJson<typeof origin>(store, keys.origin);
  const isSame = earlier?.bucket === origin.bucket && earlier.backup === origin.backup;
  if (!isSame && (await store.list(folders.authorities)).length > 0)
    throw new Error('restoreFrom is for a new stack, and this cluster exists. Use kubeseed restore.');
  if (await store.get(keys.restoreOrder)) return;

  const source = sources.store(origin.bucket);
  const backup = await chooseBackup(source, properties);
  await inScratchFolder(async (folder) => {
    const file = join(folder, 'snapshot');
    await source.download(keys.snapshot(backup.id), file);
    if ((await sha256OfFile(file)) !== backup.sha256) throw new Error(`The snapshot of ${backup.id} is corrupt.`);
    await store.upload(keys.snapshot(backup.id), file, backup.sha256);
  });
  await putJson(store, keys.backup(backup.id), backup);

  await putJson(store, keys.origin, origin);
  // The keyring is read before the keys are copied, so that no key which it names can be missing from the copy.
  await inheritKeyring(store, await readKeyring(source), wish);
  for (const folder of [folders.authorities, folders.signingKeys, folders.secrets]) {
    const listed = await source.list(folder);
    for (const key of listed) {
      const [copy, bytes] = [keyOfCopy(key, listed, wish), await source.get(key)];
      if (copy && bytes) await store.create(copy, bytes);
    }
  }
  await putJson(store, keys.restoreOrder, restoreOrder(backup, 'found'));
}

/**
 * A token's generation is in the options alone. If they name an earlier one than the source has reached, its newest
 * token takes that number, so that no token which was replaced is valid again.
 */
function keyOfCopy(key: string, listed: readonly string[], wish: RotationWish): string | undefined {
  const parse = (one: string) => {
    const [, family, generation = '1', user = ''] =
      /\/secrets\/(worker-join|static-tokens)(?:\.(\d+))?(\/.*)?$/.exec(one) ?? [];
    return { family, generation: Number(generation), user };
  };
  const { family, generation, user } = parse(key);
  if (!family) return key;
  const newest = Math.max(...listed.map(parse).flatMap((one) => (one.family === family ? one.generation : [])));
  const asked = wish[family === 'worker-join' ? 'bootstrapToken' : 'staticTokens']?.generation ?? 1;
  if (asked >= newest) return key;
  return generation === newest ? keys.secret(numbered(family, asked) + user) : undefined;
}

async function chooseBackup(source: Store, { Source, Backup: id, Shape }: RestoreProperties): Promise<Backup> {
  await expectKnownFormat(source);
  const cluster = await getJson<ClusterRecord>(source, keys.cluster);
  if (!cluster) throw new Error(`${Source} is not the store of a cluster.`);
  const backup = await findBackup(source, id);
  if (!backup) throw new Error(`${Source} has no backup${id ? ` ${id}` : ''}.`);

  const ranges = (['serviceCidr', 'podCidr'] as const)
    .filter((name) => cluster[name] !== Shape[name])
    .map((name) => `The backup's objects have addresses in ${cluster[name]}. Set network.${name} to that.`);
  const refusals = [...ranges, ...restoreRefusals(backup, Shape)];
  if (refusals.length > 0) throw new Error(refusals.join(' '));
  return backup;
}
