import timers from 'node:timers/promises';

export const MINUTE = 60_000;
export const DAY = 86_400_000;

/** Only the date moves; timers stay real. */
export function passTime(ms) {
  const now = Date.now() + ms;
  const doNotFake = ['hrtime', 'nextTick', 'performance', 'queueMicrotask'];
  const real = ['Immediate', 'Interval', 'Timeout'].flatMap((name) => [`set${name}`, `clear${name}`]);
  jest.useFakeTimers({ now, doNotFake: [...doNotFake, ...real] });
}

/**
 * Makes each pause move the date instead of taking time, and gives back a function that tells the milliseconds so far.
 * A pause that can be aborted is a watchdog: it ends only once the others have moved the date that far.
 */
export function skipPauses() {
  passTime(0);
  const start = Date.now();
  const watchdogs = [];
  jest.spyOn(timers, 'setTimeout').mockImplementation(async (ms, _, { signal } = {}) => {
    if (signal) return new Promise((ring) => watchdogs.push({ due: Date.now() + ms, ring }));
    jest.setSystemTime(Date.now() + ms);
    for (const { due, ring } of watchdogs) if (due <= Date.now()) ring();
    await timers.setImmediate();
  });
  return () => Date.now() - start;
}

beforeEach(() => jest.spyOn(console, 'log').mockImplementation());

afterEach(() => {
  jest.useRealTimers();
  jest.restoreAllMocks();
});
