/** A master's end of the rollout: it reads the rollout from the store, carries out its own steps, and reports. */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe } from '../../aws/errors';
import { type AgentConfig, isMaster, isServer, type MasterConfig } from '../../protocol/agent-config';
import {
  admittedMasters,
  type FollowerReport,
  isOver,
  type Rollout,
  type Step,
  type StepAnswer,
} from '../../protocol/rollout';
import { PROTOCOL } from '../../protocol/version';
import { keys } from '../../store/keys';
import { getJson, type Store } from '../../store/store';
import { kubernetes } from '../api';
import { Etcd, OWN_MEMBER } from '../etcd';
import { every } from '../every';
import { isThisNode } from '../masters';
import { fact, REPORTED, RUN_FOLDER } from '../node';
import { Reporter } from '../reporter';
import { RotationFollower } from '../rotation/follower';
import { openStore } from '../store';
import { leaving, returnToTargetGroups } from '../targets';
import { drainForReplacement, holdTrial, removeDrainedMasters, switchInPlace } from './orders';
import { comeBack, hasRetired, retire } from './removal';
import { lastGoodRevision, recover } from './switch';

const IDLE_MS = 2000;
const BUSY_SECONDS = 0.3;
/** The last answer is kept in a file, because a switch restarts this process. */
const LAST_ANSWER = `${RUN_FOLDER}/answer.json`;
const WORK = { try: holdTrial, switch: switchInPlace, leave: drainForReplacement, remove: removeDrainedMasters };

export async function follow(config: AgentConfig): Promise<void> {
  if (!isServer(config)) throw new Error('This node runs no API server');
  // The follower waits for the boot to end, so that it neither slows the boot down nor changes its files.
  while (!existsSync(REPORTED)) await sleep(250);
  const store = openStore();
  const rotation = new RotationFollower(config, store);
  if (isMaster(config)) {
    const follower = new Follower(config, store, rotation);
    return every(BUSY_SECONDS, 'the rollout', () => follower.takeTurn());
  }
  // An API-server-only node has no part in a rollout.
  await recover(config);
  await every(IDLE_MS / 1000, 'the rotation', async () => {
    const keyring = await rotation.findTurn();
    if (keyring) await rotation.takeTurn(keyring);
  });
}

class Follower {
  private readonly reporter: Reporter<FollowerReport & { time: string }>;
  private readonly startedOn = lastGoodRevision();
  private answer = existsSync(LAST_ANSWER) ? (JSON.parse(readFileSync(LAST_ANSWER, 'utf8')) as StepAnswer) : undefined;
  private reported?: number;
  /** The work that is under way, if any. */
  private work?: { readonly step?: Step; readonly stop?: AbortController };

  constructor(
    private readonly config: MasterConfig,
    private readonly store: Store,
    private readonly rotation: RotationFollower,
  ) {
    this.reporter = new Reporter(store, keys.followerReport(config.member.name));
    this.occupy(recover(config));
  }

  async takeTurn(): Promise<void> {
    const rollout = await getJson<Rollout>(this.store, keys.rollout).catch(async (error: unknown) => {
      await sleep(IDLE_MS);
      throw error;
    });
    // A rollout of another protocol finds this master silent, and replaces it.
    if (rollout?.protocol !== PROTOCOL) return sleep(IDLE_MS);

    const step = rollout.step?.instance === fact('INSTANCE_ID') ? rollout.step : undefined;
    await this.dropWhatIsCalledOff(step);
    if (step && !this.work && this.answer?.step !== step.id) void this.carryOut(step, rollout);
    if (!this.work) this.followMembership(rollout);
    // Between rollouts nobody reads the report, so the last one is left as it is.
    if (!isOver(rollout) || rollout.serial !== this.reported) await this.report(rollout);
    this.reported = rollout.serial;
    if (!isOver(rollout)) return;
    // A rollout that begins from now on hears that this master is busy. So a rollout and a rotation never take two
    // masters down at once.
    const keyring = this.work ? undefined : await this.rotation.findTurn();
    if (keyring) this.occupy(this.rotation.takeTurn(keyring));
    await sleep(IDLE_MS);
  }

  private async dropWhatIsCalledOff(step?: Step): Promise<void> {
    if (this.work?.step?.id !== step?.id) this.work?.stop?.abort();
    const [drain, { targets }] = [leaving()?.step, this.config];
    if (targets && drain !== undefined && drain !== step?.id && !this.work) await returnToTargetGroups(targets);
  }

  private followMembership(rollout: Rollout): void {
    const isDismissed = rollout.departures?.some((one) => isThisNode(one) && one.state !== 'serving');
    if (isDismissed && !hasRetired()) this.occupy(retire(this.config));
    else if (hasRetired() && admittedMasters(rollout).some(isThisNode)) this.occupy(comeBack(this.config));
  }

  /**
   * Marks this master as busy with work that is no step of a rollout. If the work fails, a later turn finds it still to
   * be done.
   */
  private occupy(work: Promise<void>): void {
    this.work = {};
    void work
      .catch((error: unknown) => sleep(IDLE_MS, console.log(`kubeseed: ${describe(error)}`)))
      .then(() => (this.work = undefined));
  }

  private async carryOut(step: Step, rollout: Rollout): Promise<void> {
    if (step.action === 'replace') return;
    const stop = new AbortController();
    this.work = { step, stop };
    const outcome = await WORK[step.action]({ config: this.config, step, rollout, signal: stop.signal }).catch(
      (error: unknown) => ({ state: 'failed', detail: describe(error) }) as const,
    );
    console.log(`kubeseed: the rollout's step ${step.action} is ${outcome.state} ${outcome.detail}`);
    this.answer = { step: step.id, ...outcome };
    writeFileSync(LAST_ANSWER, JSON.stringify(this.answer));
    // The new revision may have another agent, or another configuration for it. systemd starts that at once.
    if (lastGoodRevision() !== this.startedOn) process.exit(0);
    this.work = undefined;
  }

  private async report(rollout: Rollout): Promise<void> {
    const { api, etcd } = this.config;
    // The state is read before the health probes, so that an answer never goes out with probes from before its work had
    // ended.
    const [{ answer, work }, revision] = [this, lastGoodRevision()];
    const isSwitching = work !== undefined && (work.step?.action ?? 'switch') === 'switch';
    const [problem, member] = await Promise.all([
      isSwitching ? 'it is switching' : kubernetes(api, '/readyz').then(() => undefined, describe),
      isSwitching ? undefined : new Etcd(OWN_MEMBER, etcd).status().catch(() => undefined),
    ]);
    await this.reporter.report({
      protocol: PROTOCOL,
      architecture: process.arch === 'x64' ? 'amd64' : process.arch,
      revision,
      seen: rollout.serial,
      problem,
      isLeader: member !== undefined && member.id === member.leader,
      answer,
      hasRetired: hasRetired(),
    });
  }
}
