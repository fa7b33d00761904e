/** A rollout's record together with what is seen of the masters. It answers the questions that the decisions ask. */
import {
  type Departure,
  type FollowerReport,
  type Rollout,
  type Slot,
  type Step,
  type Target,
  unremoved,
} from '../../protocol/rollout';
import type { Answer } from '../../store/records';

export interface MasterView {
  /** The slot's instance. One that is being terminated does not count. */
  readonly instance?: { readonly id: string; readonly machine: string };
  /** What its group would launch. */
  readonly groupMachine: string;
  /** The target groups that its address is in, and whether the internal one finds it healthy. */
  readonly registeredIn: readonly string[];
  readonly passesChecks: boolean;
  /** The instance's own report and boot record. Only a replacement's boot is looked up. */
  readonly report?: FollowerReport;
  readonly boot?: { readonly isReady: boolean; readonly failure?: string };
}

export interface View {
  readonly now: number;
  readonly masters: Readonly<Record<string, MasterView>>;
  /** Only these two are known of a departure, which may never have had a group. */
  readonly departures?: Readonly<Record<string, Pick<MasterView, 'registeredIn' | 'report'>>>;
  /** The latest backup order, and its answer. */
  readonly backup?: { readonly order: string; readonly answer?: Answer };
  /** Why AWS refused the last action, if it did. */
  readonly trouble?: string;
}

/** A running master reports within a few seconds of a change. */
export const REPORT_SECONDS = 20;
/** From a launch to the first line of user data, or for a download. */
export const ALLOWANCE_SECONDS = 600;
/** Extra time for a right of this very deploy to take hold, and for a drained master to say so. */
export const GRACE_SECONDS = 150;

export class Situation {
  constructor(
    readonly rollout: Rollout,
    readonly view: View,
  ) {}

  /** How long ago the rollout last changed. */
  get seconds(): number {
    return (this.view.now - this.rollout.since) / 1000;
  }

  get isGoingBack(): boolean {
    return this.rollout.isRollback || ['back', 'undone'].includes(this.rollout.phase);
  }

  /** A master would have come back by now, if it were going to. */
  get isOutOfPatience(): boolean {
    return this.seconds > this.rollout.settings.bootSeconds + ALLOWANCE_SECONDS;
  }

  /** A master that takes orders has yet to report on the rollout as it is now. */
  get awaitsReports(): boolean {
    const isBehind = (slot: Slot) => {
      const { instance } = this.master(slot);
      const takesOrders = instance && !(slot.from.isPinned && instance.machine === slot.from.machine);
      return takesOrders && !this.currentReport(slot);
    };
    return this.seconds < REPORT_SECONDS && this.rollout.slots.some(isBehind);
  }

  get pending(): Slot[] {
    return this.rollout.slots.filter((slot) => this.isPending(slot));
  }

  /** The masters that are still to be taken out. A rollout that has turned back leaves them to CloudFormation's rollback. */
  get departing(): Departure[] {
    return this.isGoingBack && !this.rollout.isRollback ? [] : unremoved(this.rollout);
  }

  get isDone(): boolean {
    return this.pending.length === 0 && this.departing.length === 0;
  }

  slotOf({ slot: name }: Step): Slot {
    const slot = this.rollout.slots.find((one) => one.name === name);
    if (!slot) throw new Error(`The rollout has no slot ${name}`);
    return slot;
  }

  master({ name }: Slot): MasterView {
    const master = this.view.masters[name];
    if (!master) throw new Error(`Nothing is known of ${name}`);
    return master;
  }

  goal(slot: Slot): Target {
    return this.isGoingBack ? slot.from : slot.to;
  }

  assigned({ name, machine }: Slot): Target {
    const revision = this.rollout.revisions[name];
    if (!revision) throw new Error(`${name} is assigned no revision`);
    return { revision, machine };
  }

  currentReport(slot: Slot): FollowerReport | undefined {
    const { report } = this.master(slot);
    return report && report.seen >= this.rollout.serial ? report : undefined;
  }

  /**
   * Whether a master is healthy. While it hands its traffic over, the load balancer's checks say nothing about it, so
   * its own report counts too.
   */
  isHealthy(slot: Slot): boolean {
    const [{ instance, passesChecks }, report] = [this.master(slot), this.currentReport(slot)];
    return instance !== undefined && passesChecks && (report ? !report.problem : !slot.isSuspect);
  }

  isPending(slot: Slot): boolean {
    const [{ instance, report }, goal, assigned] = [this.master(slot), this.goal(slot), this.assigned(slot)];
    if ((slot.isSuspect || slot.isReturning) && !this.isHealthy(slot)) return true;
    if ([assigned.machine, instance?.machine ?? goal.machine].some((one) => one !== goal.machine)) return true;
    return (
      !goal.isPinned && [assigned.revision, report?.revision ?? goal.revision].some((one) => one !== goal.revision)
    );
  }

  /**
   * The masters that have to be healthy before this one is touched. A repair cannot wait for those that it found down.
   */
  neededFor(slot: Slot): Slot[] {
    const isExcused = ({ wasDown, isReturning }: Slot) =>
      (isReturning && slot.isReturning && !this.isHealthy(slot)) ||
      (this.rollout.settings.allowDegraded && wasDown && (slot.wasDown || this.isGoingBack));
    return this.rollout.slots.filter((other) => other.name !== slot.name && !isExcused(other));
  }

  isFreeToTouch(slot: Slot): boolean {
    return this.neededFor(slot).every((other) => this.isHealthy(other));
  }

  /** Whether the slot can be changed without a new instance. */
  canSwitch(slot: Slot): boolean {
    const [{ instance }, goal] = [this.master(slot), this.goal(slot)];
    return instance?.machine === goal.machine && !goal.isPinned && !slot.isSuspect && Boolean(this.currentReport(slot));
  }
}
