import { progressOf } from '../../../lib/protocol/progress';
import { Simulation } from './simulation';

const FLAG = { revision: 'new', machine: 'old' };
const MACHINE = { revision: 'old', machine: 'new' };
const ALL_OLD = Array(3).fill('old on old');

const badOn =
  (slot) =>
  ({ name }, { revision, machine }) =>
    name === slot && [revision, machine].includes('new');
const run = (options) => new Simulation(options).request().runUntil();
const untilStep = (world, action, slot) =>
  world.runUntil(() => world.rollout.step?.action === action && world.rollout.step.slot === slot);

test("a new revision is tried once, and then taken in place, by etcd's leader last", () => {
  const world = run({ to: FLAG });
  expect(world).toMatchObject({ trials: 1, backup: { answer: { state: 'done' } }, rollout: { phase: 'finished' } });
  expect(world.touched).toEqual(['switch master-1', 'switch master-2', 'switch master-0']);
});

test('a master is replaced only after it has been out of the load balancer for the drain time', () => {
  const world = untilStep(new Simulation({ to: MACHINE, drainSeconds: 130 }).request(), 'leave', 'master-0');
  expect(world.rollout.step.heirs).toEqual(['master-1', 'master-2']);
  const [master] = world.masters;
  const left = world.runUntil(() => !master.isRegistered).now;
  expect(world.runUntil(() => !master.node).now - left).toBeGreaterThanOrEqual(130);
  expect(world.runUntil().masters.map(({ isRegistered }) => isRegistered)).toEqual([true, true, true]);
});

test('a deploy that changes nothing passes at once, without a backup, although a master is down', () => {
  const world = new Simulation({ to: { revision: 'old', machine: 'old' } });
  world.kill(world.masters[1], 3000);
  expect(world.request().runUntil()).toMatchObject({
    now: 5,
    touched: [],
    backup: undefined,
    rollout: { phase: 'finished' },
  });
});

test('a failed trial touches nothing, and a harmless deploy after it touches nothing either', () => {
  const world = run({ to: FLAG, trialFails: true });
  expect(world.rollout.failure).toBe('Refused; no master was touched. The trial on master-0 failed: its own words');
  world.rollBack().runUntil().request({ revision: 'old', machine: 'old' }).runUntil();
  expect(world).toMatchObject({ touched: [], state: ALL_OLD, rollout: { phase: 'finished' } });
});

test('a change is refused while a master is down, and nothing is armed', () => {
  const world = new Simulation({ to: MACHINE });
  world.sicken(world.masters[2], 3000);
  expect(world.request().runUntil().rollout.failure).toMatch(
    /master-2 is down, so a roll could cost quorum.*allowDegradedRoll/,
  );
  expect(world.masters.map(({ machine }) => machine)).toEqual(['old', 'old', 'old']);
  expect(world.touched).toEqual([]);
});

test('a change is refused if no backup can be taken', () => {
  const world = new Simulation({ to: FLAG }).request();
  world.runUntil(() => world.backup);
  Object.defineProperty(world.backup, 'answer', { get: () => ({ state: 'failed', detail: 'disk full' }), set() {} });
  expect(world.runUntil().rollout.failure).toMatch(/no master was touched. The backup failed: disk full/);
  expect(world.touched).toEqual([]);
});

test.each([
  [3, { allowDegraded: true }, ['switch master-2', 'switch master-1', 'switch master-0']],
  [1, {}, ['switch master-0']],
])('a repair of %d masters starts with the one that is down', (count, settings, order) => {
  const breaks = ({ name }, { revision }) => name === `master-${count - 1}` && revision === 'old';
  expect(run({ count, to: FLAG, breaks, ...settings })).toMatchObject({
    touched: order,
    rollout: { phase: 'finished' },
  });
});

test('a master that falls back is left alone, and only those that had changed are changed back', () => {
  const world = run({ to: FLAG, breaks: badOn('master-2') });
  expect(world.touched).toEqual(['switch master-1', 'switch master-2', 'switch master-1']);
  expect(world).toMatchObject({
    state: ALL_OLD,
    rollout: { failure: 'master-2 did not take the revision: its own words' },
  });
});

test('the way back starts with the master that did not boot', () => {
  const world = run({ to: MACHINE, breaks: badOn('master-2') });
  expect(world.touched).toEqual(['replace master-1', 'replace master-2', 'replace master-2', 'replace master-1']);
  expect(world).toMatchObject({
    state: ALL_OLD,
    violations: [],
    rollout: { failure: expect.stringMatching(/its own words/) },
  });
});

test('a group whose new machine does not boot is disarmed at once, although another master is down', () => {
  const world = new Simulation({ to: MACHINE, breaks: badOn('master-1') }).request();
  untilStep(world, 'replace', 'master-1').runUntil(() => world.masters[1].node?.machine === 'new');
  world.kill(world.masters[2], 500);
  world.runUntil(() => world.rollout.failure).tick();
  expect(world.masters[1].machine).toBe('old');
});

test('a cancelled deploy lets the switch that is under way end, and then changes that master back', () => {
  const world = untilStep(new Simulation({ to: FLAG }).request(), 'switch', 'master-1');
  const { id } = world.rollout.step;
  world.runUntil(() => world.masters[1].node.switching).rollBack();
  expect(world.rollout.step.id).toBe(id);
  expect(world.runUntil()).toMatchObject({ state: ALL_OLD, touched: ['switch master-1', 'switch master-1'] });
});

test('a drain is called off when another master dies, and the rollout goes on once that is back', () => {
  const world = untilStep(new Simulation({ to: MACHINE }).request(), 'leave', 'master-1');
  world.runUntil(() => !world.masters[1].isRegistered).kill(world.masters[2], 200);
  world.runUntil(() => world.masters[1].isRegistered && world.masters[1].machine === 'old');
  expect(world.touched).toEqual([]);
  expect(world.runUntil()).toMatchObject({ violations: [], rollout: { phase: 'finished' } });
});

test('a termination that was decided long ago waits for a master that has died since', () => {
  const world = untilStep(new Simulation({ to: MACHINE }).request(), 'replace', 'master-1');
  world.kill(world.masters[2], 200);
  for (let tick = 0; tick < 12; tick++) world.tick('dead');
  world.runUntil(() => world.masters[2].node);
  expect(world.touched).toEqual([]);
});

test('with a zone lost, the rollout says that it is stalled, and is undone when the zone is back', () => {
  const world = untilStep(new Simulation({ to: FLAG }).request(), 'switch', 'master-2');
  world.kill(world.masters[0], 4 * 3600);
  world.runUntil(() => world.rollout.isStalled);
  expect(progressOf(world.rollout).join(' ')).toMatch(
    /is being undone.*waits for a master that is down.*master-0 went down/,
  );
  expect(world.runUntil()).toMatchObject({ state: ALL_OLD, violations: [] });
});

test('a rollback of a rollout that had finished has no trial and no backup', () => {
  const world = run({ to: FLAG });
  const { backup } = world;
  expect(world.rollBack().runUntil()).toMatchObject({ state: ALL_OLD, trials: 1, backup });
});

test('masters of 0.1.0, which take no orders, are replaced one at a time and without a trial', () => {
  const world = run({ to: { revision: 'new', machine: 'new' }, isReleased: true });
  expect(world.touched).toEqual(['replace master-0', 'replace master-1', 'replace master-2']);
  expect(world).toMatchObject({
    violations: [],
    rollout: { phase: 'finished', notes: [expect.stringMatching(/no trial/)] },
  });
});
