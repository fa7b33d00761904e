import { CrashLoop } from '../../lib/agent/crash-loops';
import { fatalErrorIn, lastWordsIn } from '../../lib/agent/last-words';

/** The verdict after each exit, for exits at these seconds. */
function verdicts(exits) {
  const loop = new CrashLoop();
  return exits.map(([second, error], index) => loop.isHopeless(index + 1, error, second * 1000));
}
const each = (error, ...seconds) => seconds.map((second) => [second, error]);

test('three exits with one error are hopeless, whatever numbers it holds', () => {
  expect(verdicts([0, 10, 30].map((second) => [second, `pid ${second}: bad flag`]))).toEqual([false, false, true]);
});

test('a unit that exits quickly gets twenty seconds', () => {
  expect(verdicts(each('bad flag', 0, 2, 4, 18, 20))).toEqual([false, false, false, false, true]);
});

test('another error starts the count over', () => {
  expect(verdicts([...each('one', 0, 10), ...each('other', 30, 70)])).not.toContain(true);
});

test('one exit that is seen again and again is not a loop', () => {
  const loop = new CrashLoop();
  expect([0, 30, 60, 90].map((second) => loop.isHopeless(1, 'bad flag', second * 1000))).not.toContain(true);
});

test.each([
  'dial tcp 127.0.0.1:6443: connect: connection refused',
  'error creating storage factory: context deadline exceeded',
  'leaderelection lost',
  'discovery failed: cannot fetch cluster info from peer urls',
  'UnauthorizedOperation: You are not authorized to perform this operation',
])('a component that only waits is left to the deadline: %s', (error) => {
  expect(verdicts(each(error, 0, 10, 30, 70))).not.toContain(true);
});

test.each([
  ['I1225 starting\nE1225 10:00:00.1 1 run.go:72] "command failed" err="no such file"\n', 'no such file"'],
  ['Error: unknown flag: --nope\nUsage:\n  kubelet [flags]\n', 'Error: unknown flag: --nope'],
  [
    '{"level":"fatal","ts":"now","caller":"x.go:1","msg":"discovery failed","error":"bad URL"}\n',
    'discovery failed: bad URL',
  ],
  ['time="now" level=info msg=starting\ncontainerd: failed to load TOML\n', 'containerd: failed to load TOML'],
  ['I1225 serving\n', undefined],
])('the fatal error is found in %j', (log, error) => {
  expect(fatalErrorIn(log)).toBe(error);
});

test('a controller that gives up on a slow API server only waits, although its wrapper has the last word', () => {
  const cause = 'failed to wait for apiserver being healthy: timed out waiting for the condition';
  const error = lastWordsIn(
    `E1225 18:59:14.733051      11 controllermanager.go:245] "Error building controller context" err="${cause}"\n` +
      '2026/12/25 18:59:14 running command: exit status 1\n',
  );
  expect(error).toBe(`"Error building controller context" err="${cause}"`);
  expect(verdicts(each(error, 0, 20, 50, 100))).not.toContain(true);
});
