import type { ClientFiles } from '../plan/agent-config';
import { call, mutualTls } from './http';

export interface Member {
  readonly ID: string;
  readonly peerURLs: string[];
  /** A member that has never run has none. */
  readonly clientURLs?: string[];
}

/** One etcd member, through its JSON gateway. */
export class Etcd {
  constructor(
    private readonly url: string,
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

  async add(peerUrl: string): Promise<Member[]> {
    return (await this.post<{ members: Member[] }>('cluster/member/add', { peerURLs: [peerUrl] })).members;
  }

  async status(): Promise<{ id: string; leader: string; version: string }> {
    type Status = Record<'leader' | 'version', string> & { header: { member_id: string } };
    const { header, leader, version } = await this.post<Status>('maintenance/status', {});
    return { id: header.member_id, leader, version };
  }

  async moveLeader(targetID: string): Promise<void> {
    await this.post('maintenance/transfer-leadership', { targetID });
  }

  private async post<Answer>(path: string, body: object): Promise<Answer> {
    return JSON.parse(
      await call(`${this.url}/v3/${path}`, { ...mutualTls(this.client), method: 'POST' }, body),
    ) as Answer;
  }
}
