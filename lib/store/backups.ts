import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { folders, keys } from './keys';
import type { Backup, BackupOrder, BackupReason, RestoreOrder } from './records';
import { ANSWER, BACKUP, readReport } from './reports';
import { getJson, putJson, type Store } from './store';

const POLL_MS = 1000;
const CLOCK_SKEW_MS = 3_600_000;
/**
 * More revisions than etcd can write in a millisecond. A restore moves the revision on by this rate times the backup's
 * age.
 */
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
  const ids = listed.flatMap(
    (key) => /^(\d{8}T\d{6}Z)\/backup\.json$/.exec(key.slice(folders.backups.length))?.[1] ?? [],
  );
  // A backup dated in the future is ignored. It would pass for the newest, and no other would be ordered until that
  // date.
  return ids.filter((id) => timeOfBackup(id) < Date.now() + CLOCK_SKEW_MS);
}

/** The backup of that ID, or the newest. One whose record is malformed does not count. */
export async function findBackup(store: Store, id?: string): Promise<Backup | undefined> {
  for (const candidate of id ? [id] : (await backupIds(store)).reverse()) {
    const backup = await readReport(store, keys.backup(candidate), BACKUP);
    if (backup?.id === candidate) return backup;
  }
  return undefined;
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
    const answer = order && (await readReport(store, keys.answer(order.id, 'leader'), ANSWER));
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
