import type { ScheduledJobsRequest } from '../../protocol/resources';
import { backupIds, orderBackup, timeOfBackup } from '../../store/backups';
import { folders, keys } from '../../store/keys';
import type { Store } from '../../store/store';

/** The newest backups are kept however old they are, so that they do not run out if backups have stopped. */
const ALWAYS_KEPT = 3;

export async function scheduleBackup(
  store: Store,
  { BackupSeconds, PeriodSeconds }: ScheduledJobsRequest,
): Promise<void> {
  const newest = (await backupIds(store)).at(-1);
  const age = newest ? (Date.now() - timeOfBackup(newest)) / 1000 : Infinity;
  // Half a period is added because a backup is taken a little after its order, and would otherwise always miss its
  // turn.
  if (age + PeriodSeconds / 2 >= BackupSeconds) await orderBackup(store, 'schedule');
}

export async function expireBackups(store: Store, { RetentionSeconds }: ScheduledJobsRequest): Promise<void> {
  const kept = (await backupIds(store)).slice(-ALWAYS_KEPT);
  // Backups are listed by folder, so that a snapshot whose master died before it wrote the record goes too.
  const ids = (await store.folders(folders.backups)).map((folder) => folder.slice(folders.backups.length, -1));
  for (const id of ids) {
    const isOld = Date.now() - timeOfBackup(id) > RetentionSeconds * 1000;
    if (!isOld || kept.includes(id)) continue;
    await store.delete(keys.backup(id));
    await store.delete(keys.snapshot(id));
    console.log(`Deleted the backup ${id}`);
  }
}
