import { readFileSync } from 'node:fs';
import { describe } from '../../aws/errors';
import type { LoginConfig } from '../../protocol/agent-config';
import { parseLiveSet } from '../../store/index-format';
import { keys } from '../../store/keys';
import type { LoginStatus } from '../../store/records';
import type { Store } from '../../store/store';
import { fact, seeder } from '../node';
import { Reporter } from '../reporter';
import type { Authenticator } from './authenticator';

/** Brings the store's IAM mappings into force on this node, and tells the store how far it has got. */
export class MappingFollower {
  private confirmed: Pick<LoginStatus, 'sha256' | 'since'> = {};
  private readonly reporter: Reporter<LoginStatus>;

  constructor(
    kind: string,
    private readonly login: Pick<LoginConfig, 'config' | 'liveSet'>,
    private readonly authenticator: Pick<Authenticator, 'loadInstalled' | 'expectLogin'>,
    private readonly store: Store,
  ) {
    this.reporter = new Reporter(store, keys.loginStatus(kind, fact('INSTANCE_ID')));
  }

  async follow(): Promise<void> {
    // A failed download does not end the turn: mappings that are installed already must be loaded even while the store
    // is out of reach.
    const notInstalled = await this.install().then(() => undefined, describe);
    const notLoaded = await this.load().then(() => undefined, describe);
    const problem = notInstalled ?? notLoaded;
    await this.reporter.report({ ...this.confirmed, problem });
    if (problem) throw new Error(problem);
  }

  private async install(): Promise<void> {
    const { liveSet, config } = this.login;
    const wanted = parseLiveSet(String(await this.store.get(liveSet))).find(({ path }) => path === config);
    if (!wanted) throw new Error(`${liveSet} does not hold ${config}`);
    if (!wanted.bytes.equals(readFileSync(config))) await seeder('sync');
  }

  private async load(): Promise<void> {
    const sha256 = await this.authenticator.loadInstalled();
    if (sha256 === this.confirmed.sha256) return;
    this.confirmed = {};
    await this.authenticator.expectLogin();
    this.confirmed = { sha256, since: new Date().toISOString() };
    console.log(`kubeseed: the IAM mappings ${sha256.slice(0, 12)} are in force`);
  }
}
