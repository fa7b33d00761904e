import { retry } from '../aws/retry';
import type { WaitCloserProperties } from '../protocol/resources';
import { keys } from '../store/keys';
import type { ClusterRecord } from '../store/records';
import { getJson } from '../store/store';
import type { Services } from './services';

/** Five minutes in all. */
const PAUSES_MS = [500, 1500, ...Array<number>(100).fill(3000)];

/** Completes the wait for the first boot of each master whose first boot is in the past. */
export async function closeWaits(stackId: string, { Waits }: WaitCloserProperties, { store, fleet }: Services) {
  // The record is written after the masters' groups are created, and they come after this.
  const { masters = [] } = (await getJson<ClusterRecord>(store, keys.cluster)) ?? {};
  const past = masters.flatMap(({ slot }) => Waits[slot] ?? []);
  await Promise.all(past.map((wait) => closeWait(stackId, wait, fleet)));
}

async function closeWait(stackId: string, wait: string, fleet: Services['fleet']): Promise<void> {
  const signal = async () => {
    const status = await fleet.resourceStatus(stackId, wait);
    if (status === 'CREATE_COMPLETE' || status === 'CREATE_FAILED') return status;
    await fleet.signal(stackId, wait, 'existing-master');
    throw new Error(`It is still ${status}`);
  };
  // Any refusal may pass: both calls are refused until the wait has begun, and until this deploy's rights hold.
  const status = await retry(PAUSES_MS, () => true, signal).catch((cause: unknown) => {
    throw new Error(`No master was touched, because ${wait} could not be completed`, { cause });
  });
  if (status === 'CREATE_FAILED') throw new Error(`No master was touched, because ${wait} has failed.`);
}
