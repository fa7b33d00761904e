import type { ClientFiles } from '../protocol/agent-config';
import { etcdClientUrl, etcdPeerUrl } from '../protocol/members';
import { call, mutualTls } from './http';
import { otherMasters } from './masters';

export const OWN_MEMBER = etcdClientUrl('127.0.0.1');

export interface Member {
  readonly ID: string;
  readonly peerURLs: string[];
  /** A member that has never run has neither a name nor client URLs. */
  readonly name?: string;
  readonly clientURLs?: string[];
  readonly isLearner?: boolean;
}

export function hasAddress({ peerURLs }: Member, address: string): boolean {
  return peerURLs.includes(etcdPeerUrl(address));
}

export interface Alarm {
  readonly memberID: string;
  readonly alarm: string;
}

/** A member's database, in bytes. The file keeps its size when data is deleted, until it is defragmented. */
export interface Space {
  readonly size: number;
  readonly inUse: number;
  readonly quota: number;
}

interface Status {
  readonly header: { readonly member_id: string; readonly revision: string };
  readonly leader: string;
  readonly version: string;
  readonly isLearner?: boolean;
  readonly dbSize: string;
  readonly dbSizeInUse: string;
}

const REWRITE_PATIENCE_MS = 300_000;

/** One etcd member, through its JSON gateway. */
export class Etcd {
  constructor(
    readonly url: string,
    private readonly client: ClientFiles,
  ) {}

  /** A linearizable read, which only a member with quorum can answer. */
  async expectQuorum(): Promise<this> {
    // A full database raises an alarm but still serves reads, and it takes an API server to clean it up.
    await call(`${this.url}/health?exclude=NOSPACE`, mutualTls(this.client));
    return this;
  }

  async members(): Promise<Member[]> {
    return (await this.post<{ members: Member[] }>('cluster/member/list', { linearizable: true })).members;
  }

  async remove({ ID }: Member): Promise<void> {
    await this.post('cluster/member/remove', { ID });
  }

  async addLearner(peerUrl: string): Promise<Member[]> {
    const request = { peerURLs: [peerUrl], isLearner: true };
    return (await this.post<{ members: Member[] }>('cluster/member/add', request)).members;
  }

  async promote(ID: string): Promise<void> {
    await this.post('cluster/member/promote', { ID });
  }

  async status(): Promise<{ id: string; leader: string; version: string; isLearner?: boolean }> {
    const { header, leader, version, isLearner } = await this.post<Status>('maintenance/status', {});
    return { id: header.member_id, leader, version, isLearner };
  }

  async moveLeader(targetID: string): Promise<void> {
    await this.post('maintenance/transfer-leadership', { targetID });
  }

  async space(): Promise<Space> {
    const { dbSize, dbSizeInUse } = await this.post<Status>('maintenance/status', {});
    // etcd 3.5 tells its quota only as a metric.
    const metrics = await call(`${this.url}/metrics`, mutualTls(this.client));
    const quota = Number(/^etcd_server_quota_backend_bytes (\S+)$/m.exec(metrics)?.[1]);
    if (!quota) throw new Error(`${this.url} does not tell its quota`);
    // A negative quota turns it off.
    return { size: Number(dbSize), inUse: Number(dbSizeInUse), quota: quota > 0 ? quota : Infinity };
  }

  /** The alarms of the whole cluster. */
  async alarms(): Promise<Alarm[]> {
    return (await this.post<{ alarms?: Alarm[] }>('maintenance/alarm', { action: 'GET' })).alarms ?? [];
  }

  async disarm(alarm: Alarm): Promise<void> {
    await this.post('maintenance/alarm', { action: 'DEACTIVATE', ...alarm });
  }

  /** Drops every earlier version of every key, on all members. */
  async compact(): Promise<void> {
    const { revision } = (await this.post<Status>('maintenance/status', {})).header;
    await this.post('kv/compaction', { revision, physical: true }, REWRITE_PATIENCE_MS).catch((error: unknown) => {
      if (!String(error).includes('has been compacted')) throw error;
    });
  }

  /** Gives the database's free space back to the disk. This member answers nothing until that is done. */
  async defragment(): Promise<void> {
    await this.post('maintenance/defragment', {}, REWRITE_PATIENCE_MS);
  }

  private async post<Answer>(path: string, body: object, patienceMs?: number): Promise<Answer> {
    const patience = patienceMs && { signal: AbortSignal.timeout(patienceMs) };
    const options = { ...mutualTls(this.client), method: 'POST', ...patience };
    return JSON.parse(await call(`${this.url}/v3/${path}`, options, body)) as Answer;
  }
}

/**
 * Makes a peer the leader, if this member leads. Otherwise stopping the leader stalls writes until the others have
 * noticed and held an election.
 */
export async function handOverLeadership(own: Etcd, peers: Etcd[]): Promise<void> {
  const { id, leader } = await own.status();
  if (id !== leader || peers.length === 0) return;
  const heir = await Promise.any(peers.map((peer) => peer.expectQuorum()));
  await own.moveLeader((await heir.status()).id);
  console.log('kubeseed: etcd has another leader');
}

/** The other members, in the order of their slots. */
export function peersOf(client: ClientFiles): Etcd[] {
  return otherMasters().map(({ address }) => new Etcd(etcdClientUrl(address), client));
}
