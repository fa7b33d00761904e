import { begin } from '../../../lib/deploy/rollout/begin';
import { progressOf } from '../../../lib/protocol/progress';
import { admittedMasters, unremoved } from '../../../lib/protocol/rollout';
import { Simulation } from './simulation';

const OLD = { revision: 'old', machine: 'old' };
const namesOf = (masters) => masters.map(({ name }) => name);

/** The model, with masters that come and go. */
class Resizing extends Simulation {
  refusesRemoval = false;

  resize(count, { to = OLD, isRollback = false, isContinuation = false } = {}) {
    const slots = Array.from({ length: count }, (_, index) => {
      const [name, master] = [`master-${index}`, this.masters[index]];
      return { name, address: name, group: master ? name : '', to, groupMachine: master?.machine };
    });
    const groups = this.masters.map(({ name }) => ({ name, address: name, group: name }));
    const wish = { isRollback, isContinuation, settings: this.settings, slots, groups };
    this.rollout = begin(this.rollout, wish, this.now * 1000);
    return this;
  }

  /** What CloudFormation does after the rollout. */
  launchArrivals() {
    for (const { name } of this.rollout.arrivals) {
      this.masters.push({ name, machine: 'old', isRegistered: true });
      this.launch(this.masters.at(-1));
    }
    return this.runUntil(() => Object.values(this.view().masters).every(({ passesChecks }) => passesChecks));
  }

  follow(master) {
    const [{ node }, { step, departures = [], since }] = [master, this.rollout];
    if (departures.some(({ name, state }) => name === master.name && state !== 'serving')) {
      node.isBroken ||= this.now * 1000 - since >= this.settings.drainSeconds * 1000;
      node.hasRetired = node.isBroken;
    } else if (node.hasRetired) {
      Object.assign(node, { hasRetired: false, isBroken: false, sickUntil: this.now + 60 });
    }
    if (step?.action !== 'remove') return super.follow(master);
    if (step.instance !== node.id || node.answer?.step === step.id) return;
    node.answer = { step: step.id, state: this.refusesRemoval ? 'failed' : 'done', detail: 'its own words' };
    if (!this.refusesRemoval) this.touched.push(`remove ${namesOf(unremoved(this.rollout))}`);
  }

  view() {
    const view = super.view();
    const departures = this.masters.map(({ name, node }) => {
      const { registeredIn, report } = view.masters[name];
      return [name, { registeredIn, report: report && { ...report, hasRetired: node.hasRetired } }];
    });
    return { ...view, departures: Object.fromEntries(departures) };
  }
}

describe('a growth', () => {
  test('takes a backup, touches no master, and assigns and admits the new ones', () => {
    const world = new Resizing({ count: 1 }).resize(3).runUntil();
    expect(world).toMatchObject({ touched: [], backup: { answer: { state: 'done' } } });
    expect(world.rollout).toMatchObject({ phase: 'finished', hasResized: true, revisions: { 'master-2': 'old' } });
    expect(namesOf(admittedMasters(world.rollout))).toEqual(['master-0', 'master-1', 'master-2']);
  });

  test('is the same rollout for the later resources of its deploy', () => {
    const world = new Resizing({ count: 1 }).resize(3).runUntil();
    const { rollout } = world;
    expect(world.resize(3, { isContinuation: true }).rollout).toBe(rollout);
  });

  test('is refused while a master is down, and its rollback has nothing to remove', () => {
    const world = new Resizing({ count: 3 });
    world.sicken(world.masters[1], 3000);
    expect(world.resize(5).runUntil().rollout.failure).toMatch(/master-1 is down/);
    expect(world.resize(3, { isRollback: true }).runUntil().rollout).toMatchObject({ departures: [], arrivals: [] });
  });

  test('leaves new masters that a later change takes in place', () => {
    const world = new Resizing({ count: 1 }).resize(3).runUntil().launchArrivals();
    world.resize(3, { to: { revision: 'new', machine: 'old' } }).runUntil();
    expect(world.touched).toEqual(['switch master-1', 'switch master-2', 'switch master-0']);
    expect(world.rollout.hasResized).toBe(true);
  });

  test('is rolled back by removing the new masters, also one that has never reported', () => {
    const world = new Resizing({ count: 1 }).resize(3).runUntil().launchArrivals();
    world.kill(world.masters[2], Infinity);
    world.resize(1, { isRollback: true }).runUntil();
    expect(world).toMatchObject({ touched: ['remove master-1,master-2'], rollout: { phase: 'undone' } });
    expect(namesOf(admittedMasters(world.rollout))).toEqual(['master-0']);
  });

  test('has a rollback that keeps trying until their members are removed', () => {
    const world = new Resizing({ count: 1 }).resize(3).runUntil().launchArrivals();
    world.refusesRemoval = true;
    world.resize(1, { isRollback: true }).runUntil(() => world.now > 3000);
    expect([world.rollout.phase, unremoved(world.rollout).length]).toEqual(['back', 2]);
    world.refusesRemoval = false;
    expect(unremoved(world.runUntil().rollout)).toEqual([]);
  });
});

describe('a shrinking', () => {
  test('removes members only after their masters have been out of the load balancer for the drain time', () => {
    const world = new Resizing({ count: 5, drainSeconds: 130 }).resize(3);
    const left = world.runUntil(() => world.masters.slice(3).every(({ isRegistered }) => !isRegistered)).now;
    expect(progressOf(world.rollout)).toContain('master-4 is leaving the cluster.');
    expect(world.runUntil(() => world.touched.length > 0).now - left).toBeGreaterThanOrEqual(125);
    expect(world.runUntil()).toMatchObject({ touched: ['remove master-3,master-4'], rollout: { phase: 'finished' } });
  });

  test('comes before any change of the masters that stay, and does not wait for one that is down and goes', () => {
    const world = new Resizing({ count: 5 });
    world.kill(world.masters[4], Infinity);
    world.resize(3, { to: { revision: 'new', machine: 'old' } }).runUntil();
    expect(world.touched).toEqual([
      'remove master-3,master-4',
      'switch master-1',
      'switch master-2',
      'switch master-0',
    ]);
  });

  test('is refused while a master that stays is down, and drains none', () => {
    const world = new Resizing({ count: 5 });
    world.sicken(world.masters[1], 3000);
    expect(world.resize(3).runUntil().rollout.failure).toMatch(/master-1 is down/);
    expect(world.masters.map(({ isRegistered }) => isRegistered)).toEqual(Array(5).fill(true));
  });

  test('that etcd refuses fails the deploy in its words', () => {
    const world = Object.assign(new Resizing({ count: 3 }), { refusesRemoval: true });
    expect(world.resize(1).runUntil().rollout).toMatchObject({
      phase: 'undone',
      failure: 'master-1 and master-2 could not be removed from etcd: its own words.',
    });
  });

  test('has a rollback that ends only once the masters are back, also if the last deploy had added them', () => {
    const world = new Resizing({ count: 1 }).resize(3).runUntil().launchArrivals().resize(1).runUntil();
    expect(world.rollout.departures.map(({ group }) => group)).toEqual(['master-1', 'master-2']);
    world.resize(3, { isRollback: true }).runUntil();
    expect(world.masters.map((master) => world.isUp(master))).toEqual([true, true, true]);
    expect(world.touched).toEqual(['remove master-1,master-2']);
  });
});
