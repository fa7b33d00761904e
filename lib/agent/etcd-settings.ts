/** The settings of etcd that only the node can know. etcd's unit reads them from an environment file. */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { etcdPeerUrl, type Master } from '../protocol/members';
import { RUN_FOLDER } from './node';

const FILE = `${RUN_FOLDER}/etcd.env`;
const GIB = 2 ** 30;
const ETCD_DEFAULT_QUOTA = 2 * GIB;
const MOST_ADVISED_QUOTA = 8 * GIB;

/** Whether etcd founds a cluster or joins one, and with which members. etcd ignores both once it has data. */
export interface Start {
  readonly state: 'new' | 'existing';
  readonly members: readonly { readonly name: string; readonly peerUrl: string }[];
}

export function membersOf(masters: readonly Master[]): Start['members'] {
  return masters.map(({ name, address }) => ({ name, peerUrl: etcdPeerUrl(address) }));
}

/** The members as `--initial-cluster` takes them. */
export function initialCluster(members: Start['members']): string {
  return members.map(({ name, peerUrl }) => `${name}=${peerUrl}`).join(',');
}

export function hasStartedSinceBoot(): boolean {
  return existsSync(FILE);
}

/**
 * etcd's quota is a quarter of the volume, which also has to hold etcd's log and the copies that defragmenting and
 * restoring make. A small volume keeps etcd's default quota, up to half of the volume.
 */
export function quotaFor(volumeBytes: number): number {
  const least = Math.min(ETCD_DEFAULT_QUOTA, volumeBytes / 2);
  return Math.floor(Math.min(Math.max(volumeBytes / 4, least), MOST_ADVISED_QUOTA));
}

export function writeEtcdSettings({ state, members }: Start, quota?: number): void {
  const settings = [
    `ETCD_INITIAL_CLUSTER=${initialCluster(members)}`,
    `ETCD_INITIAL_CLUSTER_STATE=${state}`,
    ...(quota ? [`ETCD_QUOTA_BACKEND_BYTES=${quota}`] : []),
  ];
  writeFileSync(FILE, `${settings.join('\n')}\n`);
}

/** The quota that we gave etcd when it last started. There is none if the user has set one. */
export function givenQuota(): number | undefined {
  const [, bytes] = /^ETCD_QUOTA_BACKEND_BYTES=(\d+)$/m.exec(readFileSync(FILE, 'utf8')) ?? [];
  return bytes ? Number(bytes) : undefined;
}
