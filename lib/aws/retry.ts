import { setTimeout as sleep } from 'node:timers/promises';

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
      if (!isPassing(error as Error)) throw error;
      await sleep(pause);
    }
  }
  return action();
}

/** A right that this very deploy granted can take some seconds to hold. */
export function whileRightsSettle<T>(action: () => Promise<T>): Promise<T> {
  return retry([1000, 2000, 4000, 8000], ({ name }) => /^(AccessDenied|UnauthorizedOperation)/.test(name), action);
}
