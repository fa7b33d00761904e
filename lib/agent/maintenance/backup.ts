import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { describe } from '../../aws/errors';
import type { MasterConfig } from '../../protocol/agent-config';
import { PATHS } from '../../protocol/conventions';
import { backupId } from '../../store/backups';
import { sha256OfFile } from '../../store/digest';
import { keys } from '../../store/keys';
import { readLargeFile, writeLargeFile } from '../../store/large-files';
import type { Answer, Backup, BackupOrder } from '../../store/records';
import { inScratchFolder } from '../../store/scratch';
import { getJson, putJson, type Store } from '../../store/store';
import { Etcd, OWN_MEMBER } from '../etcd';
import { installedRevision, run } from '../node';

/** The last order's ID is kept on the etcd volume, so that a replacement does not carry an old order out again. */
const LAST_ORDER = `${PATHS.etcdVolume}/last-backup-order`;

/** Gives back the job that takes a backup for each new order, if this member is the leader. */
export function backupTaker(config: MasterConfig, store: Store): () => Promise<void> {
  let seen: string | undefined;
  return async () => {
    const order = await getJson<BackupOrder | null>(store, keys.backupOrder);
    if (!order || order.id === seen) return;
    const member = await new Etcd(OWN_MEMBER, config.etcd).expectQuorum();
    const { id, leader, version } = await member.status();

    if (id === leader && !(existsSync(LAST_ORDER) && readFileSync(LAST_ORDER, 'utf8') === order.id)) {
      const answer = await inScratchFolder((folder) => backUp(config, store, order, version, folder)).then(
        (detail): Answer => ({ state: 'done', detail }),
        (error: unknown): Answer => ({ state: 'failed', detail: describe(error) }),
      );
      console.log(`kubeseed: backup ${answer.state}: ${answer.detail}`);
      await putJson(store, keys.answer(order.id, 'leader'), answer);
    }
    seen = order.id;
    writeFileSync(LAST_ORDER, order.id);
  };
}

async function backUp(
  { etcd, kubernetesVersion }: MasterConfig,
  store: Store,
  { reason }: BackupOrder,
  etcdVersion: string,
  folder: string,
): Promise<string> {
  const time = new Date();
  const [snapshot, packed] = [join(folder, 'snapshot.db'), join(folder, 'snapshot.db.gz')];
  const access = [`--cacert=${etcd.authority}`, `--cert=${etcd.certificate}`, `--key=${etcd.key}`];
  await run(PATHS.etcdctl, `--endpoints=${OWN_MEMBER}`, ...access, 'snapshot', 'save', snapshot);
  await pipeline(readLargeFile(snapshot), createGzip({ level: 1 }), writeLargeFile(packed));

  // The first command checks the snapshot's hash, and the second reads every page.
  await run(PATHS.etcdutl, 'snapshot', 'restore', snapshot, `--data-dir=${join(folder, 'trial')}`);
  const status = await run(PATHS.etcdutl, 'snapshot', 'status', snapshot, '--write-out=json');

  const backup: Backup = {
    id: backupId(time),
    time: time.toISOString(),
    reason,
    sha256: await sha256OfFile(packed),
    bytes: statSync(packed).size,
    keys: (JSON.parse(status) as { totalKey: number }).totalKey,
    revision: installedRevision(),
    kubernetesVersion,
    etcdVersion,
  };
  await store.upload(keys.snapshot(backup.id), packed, backup.sha256);
  await putJson(store, keys.backup(backup.id), backup);
  return backup.id;
}
