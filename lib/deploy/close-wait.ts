import { retry } from '../aws/retry';
import type { WaitCloserProperties } from '../protocol/resources';
import { keys } from '../store/keys';
import type { Services } from './services';

/** Five minutes in all. */
const PAUSES_MS = [500, 1500, ...Array<number>(100).fill(3000)];

/** Completes the wait for the masters' first boot, if that boot is in the past. */
export async function closeWait(stackId: string, { Wait, Count }: WaitCloserProperties, { store, fleet }: Services) {
  // The record is written after the masters' groups are created, and they come after this.
  if (!(await store.get(keys.cluster))) return;

  const signal = async () => {
    const status = await fleet.resourceStatus(stackId, Wait);
    if (status === 'CREATE_COMPLETE' || status === 'CREATE_FAILED') return status;
    for (let index = 0; index < Number(Count); index++) await fleet.signal(stackId, Wait, `existing-master-${index}`);
    throw new Error(`It is still ${status}`);
  };
  // Any refusal may pass: both calls are refused until the wait has begun, and until this deploy's rights hold.
  const status = await retry(PAUSES_MS, () => true, signal).catch((cause: unknown) => {
    throw new Error(`No master was touched, because ${Wait} could not be completed`, { cause });
  });
  if (status === 'CREATE_FAILED') throw new Error(`No master was touched, because ${Wait} has failed.`);
}
