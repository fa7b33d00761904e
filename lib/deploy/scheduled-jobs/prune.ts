import { posix } from 'node:path';
import { backupIds, findBackup } from '../../store/backups';
import { parseRevision } from '../../store/index-format';
import { folders, keys } from '../../store/keys';
import type { Store } from '../../store/store';

const DAY_MS = 86_400_000;
const GRACE_MS = 30 * DAY_MS;

/**
 * Deletes the revisions that no stack has had for a month, and the objects that only they name. CloudFormation lets
 * go of a revision only once its update can no longer be rolled back.
 */
export async function pruneRevisions(store: Store): Promise<void> {
  const isOlder = async (key: string, ms: number) => Date.now() - Date.parse(String(await store.get(key))) > ms;
  // Nothing is pruned soon after a deploy has run, since a deploy counts on the objects that it finds in the store.
  const isQuiet = () => isOlder(keys.published, DAY_MS);
  if (!(await isQuiet())) return;

  const unused = new Set<string>();
  for (const key of await store.list(folders.retired))
    if (await isOlder(key, GRACE_MS)) unused.add(posix.basename(key));
  if (unused.size === 0) return;
  for (const key of await store.list(folders.holders)) unused.delete(posix.basename(posix.dirname(key)));
  // A backup's revision has the encryption keys that the backup needs.
  for (const id of await backupIds(store)) {
    const backup = await findBackup(store, id);
    if (backup) unused.delete(backup.revision);
  }
  if (unused.size === 0) return;

  for (const key of await garbageOf(store, unused)) {
    if (!(await isQuiet())) return;
    await store.delete(key);
  }
  console.log(`Pruned ${unused.size} revisions`);
}

/** The keys to delete, in an order that lets the next run find the rest if this one is cut short. */
async function garbageOf(store: Store, digests: Set<string>): Promise<string[]> {
  const kinds = await store.folders(folders.nodes);
  const indexes = (await Promise.all(kinds.map((kind) => store.list(`${kind}revisions/`)))).flat();
  const isUnused = (key: string) => digests.has(posix.basename(key));
  const objectsOf = async (list: string[]) => {
    const revisions = await Promise.all(list.map(async (key) => parseRevision(String(await store.get(key)))));
    return new Set(revisions.flatMap((files) => [...files.values()].map(({ key }) => key)));
  };
  const needed = await objectsOf(indexes.filter((key) => !isUnused(key)));
  const objects = [...(await objectsOf(indexes.filter(isUnused)))].filter((key) => !needed.has(key));

  // A memo would tell a later deploy that its object is still there.
  const memos: string[] = [];
  for (const key of await store.list(folders.memos)) {
    const memo = String(await store.get(key));
    if (objects.some((object) => memo.includes(posix.basename(object)))) memos.push(key);
  }
  return [...memos, ...objects, ...indexes.filter(isUnused), ...[...digests].map(keys.retired)];
}
