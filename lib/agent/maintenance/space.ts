/** Keeps etcd below its quota, and brings writes back after it was full. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { MasterConfig } from '../../protocol/agent-config';
import { etcdClientUrl } from '../../protocol/members';
import { Etcd, handOverLeadership, OWN_MEMBER, peersOf, type Space } from '../etcd';
import { givenQuota, quotaFor } from '../etcd-settings';
import { allMasters, isThisNode } from '../masters';
import { run } from '../node';
import { volumeBytes } from '../volume';
import { hasRoom, isDueForQuota, nextToDefragment, type Survey } from './space-rules';

/**
 * The pause after a defragmentation, in which the member catches up and its API server recovers before the next
 * member's turn.
 */
const RECOVERY_MS = 30_000;

/**
 * Compacts and defragments etcd when that is due. Only the leader's master does so, so that no two members are ever
 * defragmented at once.
 */
export async function reclaimSpace(config: MasterConfig): Promise<void> {
  const own = new Etcd(OWN_MEMBER, config.etcd);
  const { id, leader } = await own.status();
  if (id !== leader) return;

  // A restored snapshot brings the alarms of members that no longer exist.
  const alarms = (await own.alarms()).filter(({ alarm }) => alarm === 'NOSPACE');
  const isFull = alarms.length > 0;
  // The API server compacts every five minutes, but it has to write to do so, and a full etcd refuses that.
  if (isFull) await own.compact();
  // The leader comes last, because the whole cluster pauses while the leader does.
  const survey = await surveyOf([...peersOf(config.etcd), own], isFull);
  const member = survey.clients[nextToDefragment(survey)];

  if (member) {
    await member.defragment();
    console.log(`kubeseed: etcd at ${member.url} is defragmented`);
    if (!isFull) await sleep(RECOVERY_MS);
  } else if (isFull && hasRoom(survey)) {
    for (const alarm of alarms) await own.disarm(alarm);
    console.log('kubeseed: etcd has room again, and takes writes');
  } else if (isFull) {
    throw new Error('etcd is full and refuses writes. Delete objects, or raise its quota');
  }
}

/** Restarts this master's etcd if its volume has grown, the room is needed, and it is this member's turn. */
export async function raiseQuota({ member, etcd }: MasterConfig): Promise<void> {
  const [given, quota] = [givenQuota(), quotaFor(await volumeBytes(member.volumeId))];
  if (given === undefined || given >= quota) return;

  const masters = allMasters();
  const clients = masters.map(({ address }) => new Etcd(etcdClientUrl(address), etcd));
  if (!isDueForQuota(await surveyOf(clients, false), masters.findIndex(isThisNode), quota)) return;

  await handOverLeadership(new Etcd(OWN_MEMBER, etcd), peersOf(etcd));
  await run('systemctl', 'restart', 'etcd.service');
  console.log(`kubeseed: etcd has restarted with a quota of ${quota} bytes`);
}

async function spaceOf(member: Etcd, isFull: boolean): Promise<Space> {
  await member.expectQuorum();
  // A member counts the space that a compaction freed only at its next write, and a full etcd has no writes. Asking
  // the member itself to compact forces one. See https://github.com/etcd-io/etcd/issues/12341.
  if (isFull) await member.compact();
  return member.space();
}

async function surveyOf(all: Etcd[], isFull: boolean): Promise<Survey & { clients: Etcd[] }> {
  const answers = await Promise.allSettled(
    all.map(async (client) => ({ client, space: await spaceOf(client, isFull) })),
  );
  const answered = answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
  if (answered.length * 2 <= all.length) throw new Error('most members of etcd do not answer');
  return {
    clients: answered.map(({ client }) => client),
    members: answered.map(({ space }) => space),
    memberCount: all.length,
    isFull,
  };
}
