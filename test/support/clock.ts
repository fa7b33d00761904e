export const DAY = 86_400_000;

/** Only the date moves; timers stay real. */
export function passTime(ms) {
  const now = Date.now() + ms;
  const doNotFake = ['hrtime', 'nextTick', 'performance', 'queueMicrotask'];
  const timers = ['Immediate', 'Interval', 'Timeout'].flatMap((name) => [`set${name}`, `clear${name}`]);
  jest.useFakeTimers({ now, doNotFake: [...doNotFake, ...timers] });
}

beforeEach(() => jest.spyOn(console, 'log').mockImplementation());

afterEach(() => {
  jest.useRealTimers();
  jest.restoreAllMocks();
});
