/** What a master does for each of a rollout's steps. */
import { describe } from '../../aws/errors';
import { retry } from '../../aws/retry';
import type { MasterConfig } from '../../protocol/agent-config';
import { type Rollout, type Step, switchSeconds } from '../../protocol/rollout';
import { otherMasters } from '../masters';
import { installedRevision } from '../node';
import { leaveTargetGroups } from '../targets';
import { tryRevision } from '../trial';
import { changesBetween } from './changes';
import { expectServing, resignTo } from './peers';
import { removeMembers } from './removal';
import { stage } from './staged';
import { carryOut, type Outcome, prepareSwitch } from './switch';

export interface Order {
  readonly config: MasterConfig;
  readonly step: Step;
  readonly rollout: Rollout;
  /** It aborts when the rollout has called the step off. */
  readonly signal: AbortSignal;
}

const PAUSES_MS = [1000, 2000, 4000, 8000];
const DONE: Outcome = { state: 'done', detail: '' };

/** The store or a peer may be away for a moment. */
const persistently = <T>(work: () => Promise<T>) => retry(PAUSES_MS, () => true, work);

export async function holdTrial({ config: { kind }, step }: Order): Promise<Outcome> {
  const from = await persistently(() => stage(kind, installedRevision()));
  const to = await persistently(() => stage(kind, step.target.revision));
  const programs = changesBetween(from, to).affected.map((name) => name.replace(/\.service$/, ''));
  const { failure, unjudged } = await tryRevision(to.files, from.files, programs);
  if (failure) return { state: 'failed', detail: failure };
  return { ...DONE, detail: unjudged.length > 0 ? `The trial could not judge ${unjudged.join('; ')}.` : '' };
}

export async function switchInPlace(order: Order): Promise<Outcome> {
  const { config, step, rollout } = order;
  const ways = await persistently(() => prepareSwitch(config.kind, step.target.revision));
  return (
    (await objection(order)) ??
    carryOut(config, { ...ways, seconds: switchSeconds(rollout.settings), heirs: step.heirs })
  );
}

export async function drainForReplacement(order: Order): Promise<Outcome> {
  const { config, step, rollout, signal } = order;
  // The rollout takes this master out of the load balancers too, and keeps the time itself.
  const targets = config.targets && { ...config.targets, drainSeconds: rollout.settings.drainSeconds };
  if (targets)
    await leaveTargetGroups(targets, step.id, signal).catch((error: unknown) => console.log(describe(error)));
  signal.throwIfAborted();
  const declined = await objection(order);
  if (!declined) await resignTo(config, step.heirs);
  return declined ?? DONE;
}

export async function removeDrainedMasters({ config, rollout }: Order): Promise<Outcome> {
  const going = rollout.departures?.filter(({ state }) => state === 'draining') ?? [];
  await persistently(() => removeMembers(config, going));
  return DONE;
}

/**
 * Why this master must not act just now, if it must not. The load balancer needs some seconds to notice that a master
 * is down, so this is the check that counts.
 */
function objection({ config, step, rollout }: Order): Promise<Outcome | undefined> {
  const needed = otherMasters(rollout.slots).filter(({ name }) => step.needs.includes(name));
  return persistently(() => Promise.all(needed.map((peer) => expectServing(config, peer)))).then(
    () => undefined,
    (error: unknown) => ({ state: 'declined', detail: describe(error) }),
  );
}
