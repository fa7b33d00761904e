import { AsyncLocalStorage } from 'node:async_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDenial } from './errors';

const RIGHTS_SETTLE_MS = 120_000;
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 15_000;
/** The time that is kept back for a last try, and for reporting its error. */
const LAST_TRY_MS = 10_000;

/** How to wait out a refusal that may pass. */
export type Patience = <T>(request: () => Promise<T>) => Promise<T>;

export const atOnce: Patience = (request) => request();

/** A server's request to be left alone for a while. */
export class Throttled extends Error {
  constructor(
    message: string,
    readonly waitMs: number,
  ) {
    super(message);
  }
}

const deadline = new AsyncLocalStorage<number>();
export const timeLeft = () => (deadline.getStore() ?? Infinity) - Date.now();

/** Ends every retry inside the work in time, so that a function fails with its cause and not with a timeout. */
export function within<T>(ms: number, work: () => Promise<T>): Promise<T> {
  return deadline.run(Date.now() + ms - LAST_TRY_MS, work);
}

/** Tries again after each of the pauses, for as long as the error is a passing one. */
export async function retry<T>(
  pausesMs: readonly number[],
  isPassing: (error: Error) => boolean,
  action: () => Promise<T>,
): Promise<T> {
  for (const pause of pausesMs) {
    try {
      return await action();
    } catch (error) {
      if (!isPassing(error as Error) || pause > timeLeft()) throw error;
      await sleep(pause);
    }
  }
  return action();
}

/** Tries again, ever less often, until a passing error has lasted for `patienceMs`. */
export async function retryFor<T>(
  patienceMs: number,
  isPassing: (error: Error) => boolean,
  action: () => Promise<T>,
): Promise<T> {
  const end = Date.now() + Math.min(patienceMs, timeLeft());
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    try {
      return await action();
    } catch (error) {
      const left = end - Date.now();
      const asked = error instanceof Throttled ? error.waitMs : 0;
      if (!isPassing(error as Error) || asked >= left) throw error;
      // Requests that were refused together must not all come back together.
      const spread = Math.ceil((pause * (1 + Math.random())) / 2);
      await sleep(Math.min(asked + spread, left));
    }
  }
}

/**
 * Tries a denied request again. A right that this very deploy granted can take long to reach a function that is warm:
 * aws/aws-cdk#18237.
 */
export const whileRightsSettle: Patience = (request) => retryFor(RIGHTS_SETTLE_MS, isDenial, request);
