/** Both ends of a cluster's shrinking: the masters that go, and the one that takes their members out of etcd. */
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import type { MasterConfig } from '../../protocol/agent-config';
import { etcdClientUrl, type Master } from '../../protocol/members';
import { drainBeforeTermination } from '../drain';
import { Etcd, hasAddress, type Member, OWN_MEMBER } from '../etcd';
import { run, RUN_FOLDER } from '../node';
import { returnToTargetGroups } from '../targets';

const RETIRED = `${RUN_FOLDER}/retired`;

export function hasRetired(): boolean {
  return existsSync(RETIRED);
}

/** Leaves the load balancers and stops the API server. etcd goes on voting until its member is removed. */
export async function retire(config: MasterConfig): Promise<void> {
  await drainBeforeTermination(config);
  writeFileSync(RETIRED, '');
}

/**
 * Brings a retired master back, when a shrinking is rolled back. A member that was removed joins again by itself, and
 * kubelet waits for that.
 */
export async function comeBack({ targets }: MasterConfig): Promise<void> {
  await run('systemctl', '--no-block', 'start', 'kubelet.service');
  if (targets) await returnToTargetGroups(targets);
  rmSync(RETIRED);
}

/** Removes the members of these masters one by one, and each only if those that are left have quorum. */
export async function removeMembers({ etcd }: MasterConfig, going: readonly Master[]): Promise<void> {
  const own = new Etcd(OWN_MEMBER, etcd);
  const clientOf = ({ peerURLs: [url = ''] }: Member) => new Etcd(etcdClientUrl(new URL(url).hostname), etcd);
  const goes = (member: Member) => going.some(({ address }) => hasAddress(member, address));

  for (let left = going.length; left > 0; left--) {
    const members = await own.members();
    const answers = await Promise.allSettled(members.map((member) => clientOf(member).expectQuorum()));
    const healthy = members.filter((_, index) => answers[index]?.status === 'fulfilled');
    const next = nextToRemove(members, healthy, goes);
    if (!next) return;

    const { id, leader } = await own.status();
    if (leader === next.ID) await clientOf(next).moveLeader(id);
    await own.remove(next);
    console.log(`kubeseed: the member at ${next.peerURLs.join()} is removed from etcd`);
  }
}

/**
 * The member to remove next. One that is down goes first, since that leaves the most votes. It throws if the removal
 * would cost quorum.
 */
export function nextToRemove(
  members: readonly Member[],
  healthy: readonly Member[],
  goes: (member: Member) => boolean,
): Member | undefined {
  const going = members.filter(goes);
  const next = going.find((member) => !healthy.includes(member)) ?? going[0];
  const voters = members.filter((member) => member !== next && !member.isLearner);
  if (next && voters.filter((member) => healthy.includes(member)).length * 2 <= voters.length)
    throw new Error(`without ${next.name ?? next.ID}, too few healthy members would be left for quorum`);
  return next;
}
