/** A node's end of a rotation: it waits for its turn in the keyring, takes the step, and reports. */
import { setTimeout as sleep } from 'node:timers/promises';
import { describe } from '../../aws/errors';
import type { ServerConfig } from '../../protocol/agent-config';
import type { Keyring } from '../../protocol/keyring';
import type { TurnReport } from '../../protocol/rotation-reports';
import { keys } from '../../store/keys';
import { getJson, putJson, type Store } from '../../store/store';
import { otherMasters } from '../masters';
import { fact, seeder } from '../node';
import { expectServing } from '../switch/peers';
import { takeStep } from './step';

/** Between rotations, a node looks only this often. */
const IDLE_MS = 5000;
const RETRY_MS = 2000;

export class RotationFollower {
  private nextLook = 0;
  private last?: TurnReport;

  constructor(
    private readonly config: ServerConfig,
    private readonly store: Store,
  ) {}

  /** The keyring, if it gives this node a turn that is still to be taken. */
  async findTurn(): Promise<Keyring | undefined> {
    if (Date.now() < this.nextLook) return undefined;
    this.nextLook = Date.now() + IDLE_MS;
    const keyring = await getJson<Keyring>(this.store, keys.keyring);
    if (keyring?.round) this.nextLook = 0;
    const turn = keyring?.round?.turn;
    if (turn?.instance !== fact('INSTANCE_ID')) return undefined;
    if (this.last?.turn !== turn.id || this.last.state === 'waiting') return keyring;
    // The last report is sent again, since it may not have reached the store.
    await this.report(this.last);
    return undefined;
  }

  async takeTurn(keyring: Keyring): Promise<void> {
    const { round } = keyring;
    if (!round?.turn) return;
    const turn = round.turn.id;
    const obstacle = await this.prepare().then(() => undefined, describe);
    if (obstacle) return this.report({ turn, state: 'waiting', detail: obstacle }).then(() => sleep(RETRY_MS));

    await this.report({ turn, state: 'working', detail: '' }).catch(() => undefined);
    const failure = await takeStep(this.config, keyring, round).then(() => undefined, describe);
    console.log(`kubeseed: the step ${round.step} of rotating ${round.keys.join(', ')} ${failure ?? 'is done'}`);
    await this.report({ turn, state: failure ? 'failed' : 'done', detail: failure ?? '' });
  }

  /** Fetches the step's files, and checks at the last moment that no master is down. */
  private async prepare(): Promise<void> {
    await seeder('sync');
    await Promise.all(otherMasters().map((peer) => expectServing(this.config, peer)));
  }

  private report(report: TurnReport): Promise<void> {
    this.last = report;
    return putJson(this.store, keys.turnReport(this.config.kind, fact('INSTANCE_ID')), report);
  }
}
