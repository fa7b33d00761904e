import { setTimeout as sleep } from 'node:timers/promises';
import { describe } from '../aws/errors';

/** Runs a job for ever, with a pause after each run. A failure is logged once, however often it repeats. */
export async function every(seconds: number, what: string, job: () => Promise<void>): Promise<never> {
  for (let last = ''; ;) {
    const failure = await job().then(() => '', describe);
    if (failure && failure !== last) console.log(`kubeseed: cannot see to ${what}: ${failure}`);
    last = failure;
    await sleep(seconds * 1000);
  }
}
