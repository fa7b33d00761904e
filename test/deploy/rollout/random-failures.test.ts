import fc from 'fast-check';
import { isOver } from '../../../lib/protocol/rollout';
import { Simulation } from './simulation';

const upTo = (max) => fc.integer({ min: 0, max });

const MISHAP = fc.record({
  at: upTo(80),
  kind: fc.constantFrom('kill', 'sicken', 'silence', 'dead', 'refused', 'twice', 'cancel'),
  master: upTo(4),
  seconds: fc.constantFrom(10, 60, 200, 900),
});

const SCENARIO = fc.record({
  count: fc.constantFrom(1, 3, 3, 3, 5),
  change: fc.constantFrom('revision', 'machine', 'both', 'release'),
  /** The master on which the change does not work, if there is such a one. */
  bad: upTo(7),
  fallbackFails: fc.boolean(),
  leader: upTo(4),
  mishaps: fc.array(MISHAP, { maxLength: 6, size: 'max' }),
});

function play({ count, change, bad, fallbackFails, leader, mishaps }) {
  const to = { revision: change === 'machine' ? 'old' : 'new', machine: change === 'revision' ? 'old' : 'new' };
  const breaks = ({ name }, { revision, machine }) => name === `master-${bad}` && [revision, machine].includes('new');
  const world = new Simulation({ count, to, breaks, isReleased: change === 'release' });
  Object.assign(world, { fallbackFails, leader: world.masters[leader % count] });
  world.request();

  let driver = { until: 0 };
  for (let tick = 0; tick <= 80 || world.now < driver.until; tick++) {
    for (const { kind, seconds, ...mishap } of mishaps.filter(({ at }) => at === tick)) {
      const master = world.masters[mishap.master % count];
      if (kind === 'kill' || kind === 'sicken') world[kind](master, seconds);
      else if (kind === 'silence') Object.assign(master.node?.switching ? {} : (master.node ?? {}), { isSilent: true });
      else if (kind !== 'cancel') driver = { kind, until: world.now + seconds };
      // The template of 0.1.0 has no rollout to roll back to.
      else if (change !== 'release') world.rollBack();
    }
    world.tick(world.now < driver.until ? driver.kind : undefined);
  }
  world.runUntil(() => isOver(world.rollout) && world.masters.every(({ node }) => node));
  return { world, to };
}

test('whatever fails, the rollout never takes a second master down, and ends in the old state or the new', () => {
  const endings = { finished: 0, undone: 0 };
  const property = fc.property(SCENARIO, (scenario) => {
    const { world, to } = play(scenario);
    const { phase, revisions, slots } = world.rollout;
    const goal = phase === 'finished' ? to : { revision: 'old', machine: 'old' };
    endings[phase]++;

    expect(world.violations).toEqual([]);
    expect(world.state).toEqual(Array(scenario.count).fill(`${goal.revision} on ${goal.machine}`));
    // Nothing stays armed: a later replacement gets the same.
    expect(slots.map(({ machine }) => machine)).toEqual(Array(scenario.count).fill(goal.machine));
    if (scenario.change !== 'release' || phase === 'finished')
      expect(Object.values(revisions)).toEqual(Array(scenario.count).fill(goal.revision));
    if (scenario.bad < scenario.count) expect(phase).toBe('undone');
    else if (scenario.mishaps.every(({ kind }) => kind === 'twice')) expect(phase).toBe('finished');
  });
  fc.assert(property, { seed: 11, numRuns: 3000 });
  expect(Math.min(endings.finished, endings.undone)).toBeGreaterThan(500);
}, 120_000);
