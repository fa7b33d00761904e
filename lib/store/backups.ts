import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { folders, keys } from './keys';
import type { Answer, Backup, BackupOrder, BackupReason, RestoreOrder } from './records';
import { getJson, putJson, type Store } from './store';

const POLL_MS = 1000;
/** More than etcd can write. */
const REVISIONS_PER_MS = 100;

export function backupId(time: Date): string {
  return time.toISOString().replace(/[-:]|\.\d+/g, '');
}

export function timeOfBackup(id: string): number {
  return Date.parse(id.replace(/^(....)(..)(..T..)(..)/, '$1-$2-$3:$4:'));
}

/** The IDs of the whole backups, the oldest first. */
export async function backupIds(store: Store): Promise<string[]> {
  const listed = await store.list(folders.backups);
  return listed.flatMap((key) => /\/(\d{8}T\d{6}Z)\/backup\.json$/.exec(key)?.[1] ?? []);
}

/** The backup of that ID, or the newest. */
export async function findBackup(store: Store, id?: string): Promise<Backup | undefined> {
  const chosen = id ?? (await backupIds(store)).at(-1);
  return chosen === undefined ? undefined : getJson<Backup>(store, keys.backup(chosen));
}

export function orderBackup(store: Store, reason: BackupReason): Promise<void> {
  return putJson(store, keys.backupOrder, { id: randomUUID(), reason } satisfies BackupOrder);
}

/** Orders a backup, waits for it, and gives back its ID. */
export async function takeBackup(store: Store, reason: BackupReason, patienceSeconds: number): Promise<string> {
  await orderBackup(store, reason);
  for (const deadline = Date.now() + patienceSeconds * 1000; ; await sleep(POLL_MS)) {
    // An order that has replaced ours came later, so its backup serves as well.
    const order = await getJson<BackupOrder>(store, keys.backupOrder);
    const answer = order && (await getJson<Answer>(store, keys.answer(order.id, 'leader')));
    if (answer?.state === 'done') return answer.detail;
    if (answer) throw new Error(`The backup failed: ${answer.detail}`);
    if (Date.now() >= deadline) throw new Error(`No master took a backup in ${patienceSeconds} s; etcd needs a leader`);
  }
}

export function restoreOrder(backup: Backup, phase: RestoreOrder['phase']): RestoreOrder {
  // Clients must never see the revision go back, also if a second restore follows a first.
  const bump = Math.max(1, Date.now() - Date.parse(backup.time)) * REVISIONS_PER_MS;
  return { id: `${backupId(new Date())}-${randomUUID().slice(0, 8)}`, phase, backup, bump };
}
