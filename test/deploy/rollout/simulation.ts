/**
 * Masters, Auto Scaling and a load balancer as a model in which time is a number. The rollout's real decisions drive
 * it, and a seeded generator breaks things. A revision or a machine is called `old` or `new`.
 */
import { actionsFor } from '../../../lib/deploy/rollout/actions';
import { begin } from '../../../lib/deploy/rollout/begin';
import { decide } from '../../../lib/deploy/rollout/decide';
import { isOver } from '../../../lib/protocol/rollout';

const TICK = 5;
/** How long the load balancer takes to notice that a master is down. */
const CHECK_SECONDS = 10;
const SETTINGS = {
  architecture: 'amd64',
  targetGroups: ['api'],
  drainSeconds: 30,
  bootSeconds: 120,
  allowDegraded: false,
};

export class Simulation {
  now = 0;
  /** What the rollout did to serving or empty slots, in order. */
  touched = [];
  /** Each time that it took a master down while another was. */
  violations = [];
  trials = 0;
  backup = undefined;
  late = [];
  serial = 0;

  /** `breaks(master, node)` says whether a node cannot become healthy on what it runs. */
  constructor({ count = 3, to, isReleased = false, breaks = () => false, trialFails = false, ...settings }) {
    Object.assign(this, { to, breaks, trialFails, isReleased, settings: { ...SETTINGS, ...settings } });
    this.masters = Array.from({ length: count }, (_, index) => ({
      name: `master-${index}`,
      machine: 'old',
      isRegistered: true,
    }));
    if (!isReleased) this.request({ revision: 'old', machine: 'old' }, { isNew: true });
    for (const master of this.masters) Object.assign(this.launch(master), { bootsAt: 0, upSince: -60 });
    this.leader = this.masters[0];
    this.runNodes();
  }

  request(to = this.to, { isRollback = false, isNew = false } = {}) {
    const slots = this.masters.map(({ name, machine }) => ({
      name,
      address: name,
      group: name,
      to,
      groupMachine: isNew ? undefined : machine,
    }));
    this.rollout = begin(
      this.rollout,
      { isRollback, isContinuation: false, settings: this.settings, slots },
      this.now * 1000,
    );
    return this;
  }

  rollBack() {
    return this.request({ revision: 'old', machine: 'old' }, { isRollback: true });
  }

  /** What each master runs, as `revision on machine`. */
  get state() {
    return this.masters.map(({ node }) => `${node?.revision} on ${node?.machine}`);
  }

  isUp({ node }) {
    return node?.upSince !== undefined;
  }

  launch(master) {
    const isPinned = this.isReleased && master.machine === 'old';
    const revision = isPinned ? 'old' : this.rollout.revisions[master.name];
    return (master.node = {
      id: `i-${this.serial++}`,
      machine: master.machine,
      revision,
      isSilent: isPinned,
      bootsAt: this.now + 40,
    });
  }

  /** The instance is gone, and its group launches another after a while. */
  kill(master, seconds = 20) {
    this.takeDown(master);
    Object.assign(master, { node: undefined, launchesAt: this.now + seconds });
  }

  /** Its API server is down for a while, on an instance that stays. */
  sicken(master, seconds) {
    this.takeDown(master);
    if (master.node) master.node.sickUntil = this.now + seconds;
  }

  takeDown(master) {
    if (this.isUp(master)) master.downSince = this.now;
    if (master.node) master.node.upSince = undefined;
  }

  touch(master, how, toleratedSeconds) {
    this.touched.push(`${how} ${master.name}`);
    if (!this.isUp(master)) return;
    const isKnown = (other) => other.isDownByRollout || this.now - other.downSince >= toleratedSeconds;
    const down = this.masters.filter((other) => other !== master && !this.isUp(other) && isKnown(other));
    if (down.length > 0) this.violations.push(`${how} ${master.name} at ${this.now} s, while ${down[0].name} is down`);
    master.isDownByRollout = true;
  }

  runNodes() {
    for (const master of this.masters) {
      if (!master.node && this.now >= master.launchesAt) this.launch(master);
      const { node } = master;
      if (!node || this.now < node.bootsAt) continue;
      if (!node.isSilent) this.follow(master);
      const isWell = !node.switching && !node.isBroken && !(this.now < node.sickUntil) && !this.breaks(master, node);
      if (isWell) [node.upSince, node.hasBooted, master.isDownByRollout] = [node.upSince ?? this.now, true, false];
      else this.takeDown(master);
      if (node.isSilent) continue;
      const { id: instance, revision, answer } = node;
      const [problem, isLeader] = [isWell ? undefined : 'unwell', master === this.leader];
      node.report = { instance, revision, answer, problem, isLeader, architecture: 'amd64', seen: this.rollout.serial };
    }
    if (this.backup && this.masters.some((one) => this.isUp(one)))
      this.backup.answer = { state: 'done', detail: 'backup' };
  }

  follow(master) {
    const [{ node }, { step }] = [master, this.rollout];
    const answer = ({ id }, state, detail = '') => (node.answer = { step: id, state, detail });
    if (node.switching) {
      if (this.now < node.switching.until) return;
      const { order } = node.switching;
      const fails = this.breaks(master, { ...node, revision: order.target.revision });
      if (!fails) node.revision = order.target.revision;
      node.isBroken = fails && this.fallbackFails;
      node.switching = undefined;
      return answer(
        order,
        !fails ? 'done' : node.isBroken || this.breaks(master, node) ? 'broken' : 'failed',
        'its own words',
      );
    }
    if (step?.instance !== node.id || node.answer?.step === step.id || step.action === 'replace') return;
    if (step.action === 'try')
      return ++this.trials && answer(step, this.trialFails ? 'failed' : 'done', this.trialFails ? 'its own words' : '');
    if (step.action === 'leave' && !(this.now * 1000 - step.left >= this.settings.drainSeconds * 1000)) return;
    if (this.masters.some((other) => step.needs.includes(other.name) && !this.isUp(other)))
      return answer(step, 'declined');
    if (step.action === 'leave') return answer(step, 'done');
    this.touch(master, 'switch', 0);
    node.switching = { order: step, until: this.now + 15 };
  }

  view() {
    const viewOf = (master) => {
      const { node, machine, isRegistered, downSince } = master;
      // While it switches, a peer answers its checks.
      const passes =
        node?.switching || this.now - node?.upSince >= CHECK_SECONDS || this.now - downSince < CHECK_SECONDS;
      const hasFailed = node && !node.hasBooted && this.now > node.bootsAt + 30 && this.breaks(master, node);
      return {
        instance: node && { id: node.id, machine: node.machine },
        groupMachine: machine,
        registeredIn: isRegistered ? ['api'] : [],
        passesChecks: Boolean(
          isRegistered && passes && (this.isUp(master) || !master.isDownByRollout || node?.switching),
        ),
        report: node?.report,
        boot: node && { isReady: node.hasBooted, failure: hasFailed ? 'its own words' : undefined },
      };
    };
    return {
      now: this.now * 1000,
      backup: this.backup,
      masters: Object.fromEntries(this.masters.map((one) => [one.name, viewOf(one)])),
    };
  }

  perform(action) {
    const master = this.masters.find(
      ({ name, node }) => [action.group, action.address].includes(name) || (node && node.id === action.instance),
    );
    if (action.type === 'back-up') this.backup = { order: `order-${this.serial++}` };
    else if (action.type === 'arm') master.machine = action.machine;
    else if (action.type !== 'terminate') master.isRegistered = action.type === 'register';
    else if (master) {
      // An action may arrive a tick late, and rests on what the load balancer had noticed by then.
      this.touch(master, 'replace', CHECK_SECONDS + 2 * TICK);
      this.kill(master);
    }
  }

  /** `mishap` is what befalls the driver in this tick: it is `dead`, its calls are `refused`, or it runs `twice`. */
  tick(mishap = undefined) {
    this.now += TICK;
    this.runNodes();
    for (const action of this.late.splice(0)) this.perform(action);
    if (mishap === 'dead') return;
    const view = this.view();
    const next = decide(this.rollout, view);
    // Through JSON, as the store has it.
    if (next) return void (this.rollout = JSON.parse(JSON.stringify(next)));
    const actions = mishap === 'refused' ? [] : actionsFor(this.rollout, view);
    for (const action of actions) this.perform(action);
    if (mishap === 'twice') this.late.push(...actions);
  }

  runUntil(isThere = () => isOver(this.rollout), seconds = 6 * 3600) {
    for (const end = this.now + seconds; !isThere(); this.tick())
      if (this.now > end) throw new Error(`It does not end: ${JSON.stringify(this.rollout)}`);
    return this;
  }
}
