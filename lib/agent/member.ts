import type { AgentConfig, ClientFiles, MasterConfig } from '../protocol/agent-config';
import type { Master } from '../protocol/members';
import { admittedMasters, type Rollout } from '../protocol/rollout';
import { keys } from '../store/keys';
import type { RestoreOrder } from '../store/records';
import { getJson } from '../store/store';
import { peersOf } from './etcd';
import { commitData, hasData, pendingRestores, prepareData, setDataAside, takeCommittedData } from './etcd-data';
import { hasStartedSinceBoot, membersOf, quotaFor, type Start, writeEtcdSettings } from './etcd-settings';
import { allMasters } from './masters';
import { type Cluster, findCluster, joinAsLearner, ownMemberIn, readRollout } from './membership';
import { creationStatus } from './signal';
import { step } from './steps';
import { mountVolume, volumeBytes } from './volume';

/** Runs before etcd: mounts its volume, and settles whether it starts a cluster or joins one. */
export async function prepareMember({ member, etcd, sizesQuota }: AgentConfig): Promise<void> {
  if (!member || !etcd) throw new Error('This node runs no etcd');
  await mountVolume(member.volumeId);

  await step('member', async () => {
    // Only a restart asks whether this member was removed. A removed member exits as soon as it starts, so a boot need
    // not wait for the peers' answer.
    if (hasData() && hasStartedSinceBoot()) await forgetIfRemoved(etcd);
    takeCommittedData();
    const start: Start = hasData()
      ? { state: 'existing', members: membersOf(allMasters()) }
      : await startBlank(
          member.name,
          allMasters(),
          ...(await Promise.all([findCluster(peersOf(etcd)), readRollout()])),
        );
    if (start.state === 'new') await inheritData(member);
    // This is checked last, since the peers that have answered may belong to a restore that began meanwhile.
    if (!hasData()) await expectNoRestore();
    writeEtcdSettings(start, sizesQuota ? quotaFor(await volumeBytes(member.volumeId)) : undefined);
  });
}

/** etcd never takes the data of a removed member back. Should its master be admitted again, it joins as a blank one. */
async function forgetIfRemoved(etcd: ClientFiles): Promise<void> {
  const cluster = await findCluster(peersOf(etcd));
  if (cluster && !ownMemberIn(cluster))
    console.log(`kubeseed: this member was removed from etcd, and its data is set aside in ${setDataAside()}`);
}

/** With `restoreFrom`, the founding members start from the old cluster's backup. */
async function inheritData(member: MasterConfig['member']): Promise<void> {
  const { store, order } = await readRestoreOrder();
  if (order?.phase !== 'found') return;
  await prepareData(member, store, order);
  commitData(order.id);
  takeCommittedData();
}

/**
 * Throws while a restore is about to bring this member's data. A blank member that joined the restored cluster first
 * would then be set back to the snapshot, which etcd does not survive.
 */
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

/**
 * Whether the cluster is still being founded. Once this master's first boot has succeeded, the cluster has existed,
 * whatever its volumes hold today. A master that a later deploy adds has a first boot too, and must never found a
 * cluster of its own.
 */
async function isForming({ hasResized }: Rollout): Promise<boolean> {
  return !hasResized && /^CREATE_(IN_PROGRESS|FAILED)$/.test(await creationStatus());
}

/** Settles how a member with a blank volume starts. It throws for as long as there is no safe way. */
export async function startBlank(
  name: string,
  masters: readonly Master[],
  cluster: Cluster | undefined,
  rollout: Rollout,
): Promise<Start> {
  if (cluster) return joinAsLearner(cluster, name, admittedMasters(rollout));
  if (await isForming(rollout)) return { state: 'new', members: membersOf(masters) };
  throw new Error(
    'its volume is blank and no other member has quorum. It will not start an empty cluster; use kubeseed restore',
  );
}
