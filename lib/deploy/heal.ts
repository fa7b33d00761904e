import type { HealRequest } from '../protocol/resources';
import { isOver, type Rollout } from '../protocol/rollout';
import { required } from '../required';
import { healerState, MOST_REPLACEMENTS_A_DAY, recordReplacement } from '../store/healer';
import { keys } from '../store/keys';
import { getJson } from '../store/store';
import type { Services } from './services';

/** When each unhealthy master was first seen so, by instance ID. */
type Since = Record<string, number | undefined>;

/**
 * Replaces a master that is up but has long been unhealthy, which Auto Scaling never would. It takes one at a time,
 * and only while the others hold quorum. Gives back what it did.
 */
export async function healMasters(
  request: HealRequest,
  { store, fleet }: Pick<Services, 'store' | 'fleet'>,
  now: number,
): Promise<string> {
  const healthy = await fleet.healthyTargets(request.TargetGroupArn);
  const sick = request.GroupNames.filter(
    (group, index) => !healthy.includes(required(request.Addresses[index], `The address of ${group}`)),
  );
  const instances = await Promise.all(sick.map((group) => fleet.instanceOf(group)));

  const stored = (await store.get(keys.health))?.toString() ?? '{}';
  const earlier = JSON.parse(stored) as Since;
  const since = Object.fromEntries(instances.flatMap((id) => (id ? [[id, earlier[id] ?? now] as const] : [])));
  const remember = async (state: Since) => {
    if (JSON.stringify(state) !== stored) await store.put(keys.health, Buffer.from(JSON.stringify(state)));
  };
  await remember(since);

  const [overdue] =
    Object.entries(since)
      .filter(([, time]) => now - time >= request.PatienceSeconds * 1000)
      .sort(([, a], [, b]) => a - b)[0] ?? [];
  if (!overdue) return `${sick.length} masters are unhealthy, and none is overdue`;
  if (sick.length * 2 >= request.GroupNames.length)
    return `${overdue} is left alone, because the others do not hold quorum`;
  if (instances.includes(undefined)) return `${overdue} is left alone, because another master is being replaced`;
  if ((await fleet.stackStatus(request.StackId)).endsWith('_IN_PROGRESS'))
    return `${overdue} is left alone, because a deploy is in progress`;
  const rollout = await getJson<Rollout>(store, keys.rollout);
  if (rollout && !isOver(rollout)) return `${overdue} is left alone, because a rollout is looking after the masters`;
  const state = await healerState(store, now);
  if (state.pausedUntil) return `${overdue} is left alone, because the healer is paused until ${state.pausedUntil}`;
  if (state.replacements.length >= MOST_REPLACEMENTS_A_DAY)
    return `${overdue} is left alone, because ${state.replacements.length} masters were replaced in the last 24 hours`;

  // Every clock starts over, so the replacement has its time before another master is touched.
  await remember({});
  await recordReplacement(store, state, now);
  await fleet.replace(overdue);
  return `${overdue} is being replaced`;
}
