/** Moves a running node to another revision, and back to its last good one if that does not work. */
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { describe } from '../../aws/errors';
import { type AgentConfig, isMaster, isServer } from '../../protocol/agent-config';
import { PATHS } from '../../protocol/conventions';
import type { StepAnswer } from '../../protocol/rollout';
import { installedRevision, RUN_FOLDER, seeder } from '../node';
import { importImages } from '../images';
import { apply } from './apply';
import { type Changes, changesBetween } from './changes';
import { handOver, takeBack } from './hand-over';
import { resignTo } from './peers';
import { stage } from './staged';

/**
 * This file exists while a switch is under way, and says how to undo it. A reboot clears it, and installs the last good
 * revision by itself.
 */
const WAY_BACK = `${RUN_FOLDER}/way-back.json`;

export type Outcome = Omit<StepAnswer, 'step'>;

export interface Switch {
  readonly there: Changes;
  readonly back: Changes;
  /** How long the node has to become healthy, in each direction. */
  readonly seconds: number;
  /** The masters that should get etcd's leadership. */
  readonly heirs: readonly string[];
}

export function lastGoodRevision(): string {
  // An API-server-only node has the one revision that its user data names.
  if (!existsSync(PATHS.lastGood)) return installedRevision();
  return readFileSync(PATHS.lastGood, 'utf8').trim().replace(/.* /, '');
}

/** Does all of a switch that needs the store or takes long. It changes nothing that runs. */
export async function prepareSwitch(folder: string, digest: string): Promise<Pick<Switch, 'there' | 'back'>> {
  const [from, to] = [await stage(folder, installedRevision()), await stage(folder, digest)];
  // A failed import is only logged. If containerd is what the revision repairs, kubelet imports the images as it
  // starts.
  await importImages(to).catch((error: unknown) => console.log(`kubeseed: ${describe(error)}`));
  return { there: changesBetween(from, to), back: changesBetween(to, from) };
}

export async function carryOut(config: AgentConfig, plan: Switch): Promise<Outcome> {
  writeFileSync(`${WAY_BACK}.new`, JSON.stringify(plan));
  renameSync(`${WAY_BACK}.new`, WAY_BACK);
  let outcome: Outcome = { state: 'done', detail: '' };
  try {
    await move(config, plan.there, plan);
    if (lastGoodRevision() !== plan.there.digest) await seeder('keep');
  } catch (error) {
    outcome = await fallBack(config, plan, describe(error));
  }
  await conclude(config);
  return outcome;
}

/** Ends a switch whose process has died. */
export async function recover(config: AgentConfig): Promise<void> {
  if (!existsSync(WAY_BACK)) return;
  const plan = JSON.parse(readFileSync(WAY_BACK, 'utf8')) as Switch;
  if (lastGoodRevision() === plan.back.digest) await fallBack(config, plan, 'the switch was interrupted');
  await conclude(config);
}

async function move(config: AgentConfig, changes: Changes, { seconds, heirs }: Switch): Promise<void> {
  console.log(`kubeseed: switching to ${changes.digest}, which restarts ${changes.affected.join(', ') || 'nothing'}`);
  if (isServer(config) && changes.affected.includes('kube-apiserver')) await handOver(config, heirs);
  if (isMaster(config) && changes.affected.includes('etcd.service')) await resignTo(config, heirs);
  await apply(changes, seconds);
  console.log(`kubeseed: revision ${changes.digest} is healthy`);
}

function fallBack(config: AgentConfig, plan: Switch, detail: string): Promise<Outcome> {
  console.log(`kubeseed: going back to the last good revision: ${detail}`);
  return move(config, plan.back, plan).then(
    () => ({ state: 'failed', detail }),
    (error: unknown) => ({
      state: 'broken',
      detail: `${detail}. Its last good revision fails too: ${describe(error)}`,
    }),
  );
}

/** Even a broken master takes its traffic back, so that the load balancer's checks tell the truth about it. */
async function conclude(config: AgentConfig): Promise<void> {
  if (isServer(config)) await takeBack(config).catch((error: unknown) => console.log(`kubeseed: ${describe(error)}`));
  rmSync(WAY_BACK);
}
