import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentConfig, EtcdMember, MasterConfig } from '../protocol/agent-config';
import { keys } from '../store/keys';
import type { RestoreOrder } from '../store/records';
import { getJson } from '../store/store';
import { type Etcd, peersOf } from './etcd';
import { commitData, hasData, pendingRestores, prepareData, takeCommittedData } from './etcd-data';
import { quotaFor, type Start, writeEtcdSettings } from './etcd-settings';
import { creationStatus } from './signal';
import { step } from './steps';
import { mountVolume, volumeBytes } from './volume';

const PATIENCE_MS = 3000;

/** Runs before etcd: mounts its volume, and settles whether it starts a cluster or joins one. */
export async function prepareMember({ member, etcd, sizesQuota }: AgentConfig): Promise<void> {
  if (!member || !etcd) throw new Error('This node runs no etcd');
  await mountVolume(member.volumeId);

  await step('member', async () => {
    takeCommittedData();
    const start: Start = hasData()
      ? { state: 'existing', members: member.all }
      : await startBlank(member.name, member.all, peersOf({ member, etcd }));
    if (start.state === 'new') await inheritData(member);
    // Only now, since the peers that have answered may be those of a restore that began meanwhile.
    if (!hasData()) await expectNoRestore();
    writeEtcdSettings(start, sizesQuota ? quotaFor(await volumeBytes(member.volumeId)) : undefined);
  });
}

/** With `restoreFrom`, the founding members start from the old cluster's backup. */
async function inheritData(member: MasterConfig['member']): Promise<void> {
  const { store, order } = await readRestoreOrder();
  if (order?.phase !== 'found') return;
  await prepareData(member, store, order);
  commitData(order.id);
  takeCommittedData();
}

/** A blank member that joined a restored cluster would then be set back to the snapshot, which etcd does not survive. */
async function expectNoRestore(): Promise<void> {
  const pending = pendingRestores();
  if (pending.length === 0) return;
  const { order } = await readRestoreOrder();
  if (order?.phase === 'commit' && pending.includes(order.id)) throw new Error('a restore is about to bring its data');
}

async function readRestoreOrder() {
  const store = (await import('./store.js')).openStore();
  return { store, order: await getJson<RestoreOrder | null>(store, keys.restoreOrder) };
}

/** Once the stack's first creation has succeeded, the cluster has existed, whatever its volumes hold today. */
async function isForming(): Promise<boolean> {
  return /^CREATE_(IN_PROGRESS|FAILED)$/.test(await creationStatus());
}

type Peer = Pick<Etcd, 'members' | 'remove' | 'add'>;

/** Settles how a member with a blank volume starts. It throws for as long as there is no safe way. */
export async function startBlank(name: string, all: readonly EtcdMember[], peers: Peer[]): Promise<Start> {
  const ownUrl = all.find((one) => one.name === name)?.peerUrl ?? '';
  // Listing is linearizable, so a peer that answers has quorum. A master that is not launched yet does not answer at all.
  const listings = Promise.any(peers.map(async (peer) => ({ peer, members: await peer.members() })));
  const cluster = await Promise.race([listings, sleep(PATIENCE_MS, undefined, { ref: false })]).catch(() => undefined);
  const own = cluster?.members.find(({ peerURLs }) => peerURLs.includes(ownUrl));

  if (!cluster) {
    if (await isForming()) return { state: 'new', members: all };
    throw new Error(
      'its volume is blank and no other member has quorum. It will not start an empty cluster; use kubeseed restore',
    );
  }
  // A member that has forgotten its votes must not come back as itself. One that never started has none to forget.
  const hasRun = Boolean(own?.clientURLs?.length);
  if (own && hasRun) await cluster.peer.remove(own);
  const members = own && !hasRun ? cluster.members : await cluster.peer.add(ownUrl);
  return {
    state: 'existing',
    members: all.filter(({ peerUrl }) => members.some(({ peerURLs }) => peerURLs.includes(peerUrl))),
  };
}
