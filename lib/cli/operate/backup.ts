import * as backups from '../../store/backups';
import type { Backup } from '../../store/records';
import { printable, table } from '../table';
import type { Deployment } from './deployment';

const PATIENCE_SECONDS = 600;

export async function listBackups({ store }: Deployment, { json }: { json?: boolean }): Promise<void> {
  const ids = await backups.backupIds(store);
  const found = (await Promise.all(ids.map((id) => backups.findBackup(store, id)))).flatMap((one) => one ?? []);
  if (json) console.log(JSON.stringify({ backups: found }, null, 2));
  else console.log(found.length > 0 ? backupTable(found) : 'There is no backup yet.');
}

export async function takeBackup({ store, record }: Deployment, { json }: { json?: boolean }): Promise<void> {
  console.error(`Waiting for etcd's leader to take and verify a snapshot of ${record.name}...`);
  const backup = await backups.findBackup(store, await backups.takeBackup(store, 'request', PATIENCE_SECONDS));
  console.log(json ? JSON.stringify({ backup }, null, 2) : backupTable(backup ? [backup] : []));
}

function backupTable(list: Backup[]): string {
  const rows = list.map(({ id, reason, kubernetesVersion, keys, bytes }) => [
    id,
    reason,
    kubernetesVersion,
    String(keys),
    `${(bytes / 2 ** 20).toFixed(1)} MiB`,
  ]);
  return printable(table([['BACKUP', 'REASON', 'KUBERNETES', 'KEYS', 'SIZE'], ...rows]));
}
