import { isDeepStrictEqual } from 'node:util';
import type { Group, Refresh } from '../aws/group';

/** How many batches may fail before the refresh does. Auto Scaling would go on launching for an hour. */
const FRUITLESS_BATCHES = 3;

/**
 * Replaces the instances of another launch template version, each once its successor is in service. Only the launch hook
 * holds it back: it hears no signal, and begins the next batch while the old instances are still draining.
 */
export async function refresh(group: Group, maxHealthyPercentage: number): Promise<void> {
  if (group.refreshes[0]?.status === 'InProgress') throw new Error('An instance refresh is already in progress');
  const state: Refresh = { started: new Date(), status: 'InProgress' };
  group.refreshes.unshift(state);
  const batchSize = Math.max(1, Math.ceil((group.inService.length * (maxHealthyPercentage - 100)) / 100));
  const obsolete = group.inService.filter(
    (one) => !isDeepStrictEqual(one.launchTemplate, group.settings.launchTemplate),
  );

  const replaceOne = async () => {
    if (!(await group.admitted(await group.launch()))) return;
    for (const old of obsolete.splice(0, 1)) group.dismiss(old);
  };
  let fruitless = 0;
  while (obsolete.length > 0 && state.status === 'InProgress' && fruitless < FRUITLESS_BATCHES) {
    const before = obsolete.length;
    await Promise.allSettled(Array.from({ length: Math.min(batchSize, before) }, replaceOne));
    fruitless = obsolete.length < before ? 0 : fruitless + 1;
  }
  state.status = state.status === 'Cancelling' ? 'Cancelled' : obsolete.length > 0 ? 'Failed' : 'Successful';
  if (state.status !== 'Successful') throw new Error(`The instance refresh has ended as ${state.status}`);
}
