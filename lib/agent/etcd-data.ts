/**
 * The folders on the etcd volume. Restored data goes from `draft-ID` to `prepared-ID` to `committed-ID` to `data`,
 * and what it replaces to `replaced-ID`. Each step is one rename, so a crash anywhere loses nothing. The data
 * of a member that was removed from the cluster goes to `removed-TIME`.
 */
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import type { MasterConfig } from '../protocol/agent-config';
import { PATHS } from '../protocol/conventions';
import { etcdPeerUrl } from '../protocol/members';
import { backupId } from '../store/backups';
import { sha256OfFile } from '../store/digest';
import { keys } from '../store/keys';
import { readLargeFile, writeLargeFile } from '../store/large-files';
import type { RestoreOrder } from '../store/records';
import { inScratchFolder } from '../store/scratch';
import type { Store } from '../store/store';
import { initialCluster, membersOf } from './etcd-settings';
import { allMasters } from './masters';
import { fact, run } from './node';

type Stage = 'draft' | 'prepared' | 'committed' | 'replaced' | 'removed';

const DATA = `${PATHS.etcdVolume}/data`;
const folderOf = (stage: Stage, id: string) => `${PATHS.etcdVolume}/${stage}-${id}`;

function idsAt(stage: Stage): string[] {
  const names = readdirSync(PATHS.etcdVolume).filter((name) => name.startsWith(`${stage}-`));
  return names.map((name) => name.slice(stage.length + 1)).sort();
}

export function hasData(): boolean {
  const log = `${DATA}/member/wal`;
  return existsSync(log) && readdirSync(log).some((file) => file.endsWith('.wal'));
}

/**
 * Moves the member's data away, which leaves the member blank, and gives back where the data now lies. etcd has to be
 * stopped.
 */
export function setDataAside(): string {
  const folder = folderOf('removed', backupId(new Date()));
  renameSync(DATA, folder);
  return folder;
}

/** Verifies the order's snapshot, and builds this member's data from it. */
export async function prepareData(member: MasterConfig['member'], store: Store, order: RestoreOrder): Promise<void> {
  const { id, backup, bump } = order;
  if (existsSync(folderOf('prepared', id))) return;
  const draft = folderOf('draft', id);

  await inScratchFolder(async (folder) => {
    const [packed, snapshot] = [join(folder, 'snapshot.db.gz'), join(folder, 'snapshot.db')];
    await store.download(keys.snapshot(backup.id), packed);
    if ((await sha256OfFile(packed)) !== backup.sha256)
      throw new Error(`the snapshot of ${backup.id} is corrupt: its hash does not match`);
    await pipeline(readLargeFile(packed), createGunzip(), writeLargeFile(snapshot));

    rmSync(draft, { recursive: true, force: true });
    const flags = [
      `--data-dir=${draft}`,
      `--name=${member.name}`,
      `--initial-advertise-peer-urls=${etcdPeerUrl(fact('ADDRESS'))}`,
      `--initial-cluster=${initialCluster(membersOf(allMasters()))}`,
      // With a token of its own, the restored cluster and the old one refuse each other's members.
      `--initial-cluster-token=${id}`,
      `--bump-revision=${bump}`,
      '--mark-compacted',
    ];
    await run(PATHS.etcdutl, 'snapshot', 'restore', snapshot, ...flags);
  });
  await run('sync', '--file-system', draft);
  renameSync(draft, folderOf('prepared', id));
}

/** Clears away what was built for any other order than this one. */
export function discardPrepared(keptId?: string): void {
  for (const stage of ['draft', 'prepared'] as const)
    for (const id of idsAt(stage)) if (id !== keptId) rmSync(folderOf(stage, id), { recursive: true });
}

export function commitData(id: string): void {
  if (existsSync(folderOf('prepared', id))) renameSync(folderOf('prepared', id), folderOf('committed', id));
}

/** The orders whose data is built here, and not yet in use. */
export function pendingRestores(): string[] {
  return [...idsAt('prepared'), ...idsAt('committed')];
}

export function hasCommittedData(): boolean {
  return idsAt('committed').length > 0;
}

/** Puts the data of a committed restore in the place of the member's own. etcd has to be stopped. */
export function takeCommittedData(): void {
  for (const id of idsAt('committed')) {
    if (existsSync(DATA)) renameSync(DATA, folderOf('replaced', id));
    mkdirSync(folderOf('replaced', id), { recursive: true });
    renameSync(folderOf('committed', id), DATA);
  }
}

/** Where the data lies that a restore has replaced, if it has been carried out here. */
export function replacedData(id: string): string | undefined {
  return existsSync(folderOf('replaced', id)) ? folderOf('replaced', id) : undefined;
}
