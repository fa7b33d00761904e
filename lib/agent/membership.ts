/** How a master becomes a member of etcd. It joins as a learner, which has no vote and so cannot cost quorum. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { ClientFiles } from '../protocol/agent-config';
import { etcdPeerUrl, type Master } from '../protocol/members';
import { admittedMasters, type Rollout } from '../protocol/rollout';
import { keys } from '../store/keys';
import { getJson } from '../store/store';
import { Etcd, hasAddress, type Member, OWN_MEMBER, peersOf } from './etcd';
import type { Start } from './etcd-settings';
import { isThisNode } from './masters';
import { fact } from './node';

const PATIENCE_MS = 3000;

type Peer = Pick<Etcd, 'members' | 'remove' | 'addLearner' | 'promote'>;

/** The members, as a peer that has quorum lists them. */
export interface Cluster {
  readonly peer: Peer;
  readonly members: readonly Member[];
}

/** Undefined if no peer has quorum. A master that is not launched yet does not answer at all. */
export function findCluster(peers: readonly Peer[]): Promise<Cluster | undefined> {
  const listings = Promise.any(peers.map(async (peer) => ({ peer, members: await peer.members() })));
  return Promise.race([listings, sleep(PATIENCE_MS, undefined, { ref: false })]).catch(() => undefined);
}

export function ownMemberIn({ members }: Cluster): Member | undefined {
  return members.find((member) => hasAddress(member, fact('ADDRESS')));
}

/** Makes room in the cluster for this master and its blank volume. It throws while it has to wait for its turn. */
export async function joinAsLearner(cluster: Cluster, name: string, admitted: readonly Master[]): Promise<Start> {
  expectAdmitted(admitted);
  const own = ownMemberIn(cluster);
  // A member that has lost its data has forgotten its votes, so it must be removed and join anew. One that never
  // started has none to forget.
  if (own && !own.clientURLs?.length) return startAmong(cluster.members, name);
  if (own) await cluster.peer.remove(own);

  for (const learner of cluster.members.filter((member) => member.isLearner && member !== own)) {
    const master = admitted.find(({ address }) => hasAddress(learner, address));
    if (master) throw new Error(`masters join one at a time, and ${master.name} is still catching up`);
    // A growth that was rolled back has left this learner behind, and etcd takes no second learner.
    await cluster.peer.remove(learner);
  }
  return startAmong(await cluster.peer.addLearner(etcdPeerUrl(fact('ADDRESS'))), name);
}

/** etcd compares only the addresses with the cluster's. A member that has never run has no name yet. */
function startAmong(members: readonly Member[], ownName: string): Start {
  const nameOf = (member: Member) => (hasAddress(member, fact('ADDRESS')) ? ownName : (member.name ?? member.ID));
  return {
    state: 'existing',
    members: members.flatMap((member) => member.peerURLs.map((peerUrl) => ({ name: nameOf(member), peerUrl }))),
  };
}

/** Gets this master's member its vote, if it is a learner. etcd refuses that until the learner has caught up. */
export async function promoteIfLearner(etcd: ClientFiles): Promise<void> {
  const own = await new Etcd(OWN_MEMBER, etcd).status().catch(() => undefined);
  if (!own?.isLearner) return;
  // A learner cannot promote itself, so a voting peer is asked.
  const cluster = await findCluster(peersOf(etcd));
  if (!cluster) throw new Error('this member is a learner, and no other has quorum');
  // A master that the rollout has removed must not get a vote, since its instance is about to go.
  expectAdmitted(admittedMasters(await readRollout()));
  await cluster.peer.promote(own.id);
  console.log('kubeseed: the learner has caught up, and votes from now on');
}

export async function readRollout(): Promise<Rollout> {
  const rollout = await getJson<Rollout>((await import('./store.js')).openStore(), keys.rollout);
  if (!rollout) throw new Error(`the store has no ${keys.rollout}`);
  return rollout;
}

function expectAdmitted(admitted: readonly Master[]): void {
  if (!admitted.some(isThisNode)) throw new Error('this master has been removed from the cluster');
}
