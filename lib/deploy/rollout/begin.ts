import { isOver, type Rollout, type RolloutSettings, type Slot, type Target } from '../../protocol/rollout';
import { PROTOCOL } from '../../protocol/version';
import { callOff } from './edits';

/** What a deploy asks for. */
export interface Wish {
  readonly isRollback: boolean;
  /** It goes on waiting for the rollout that an earlier resource of the same deploy began. */
  readonly isContinuation: boolean;
  readonly settings: RolloutSettings;
  readonly slots: readonly (Pick<Slot, 'name' | 'address' | 'group' | 'to'> & {
    /** What its group launches today. A group that does not exist yet launches nothing. */
    readonly groupMachine?: string;
  })[];
}

/** The rollout that fulfils a wish. It is the previous one, if that is on its way there already. */
export function begin(previous: Rollout | undefined, wish: Wish, now: number): Rollout {
  if (previous && isUnderWay(previous, wish)) return previous;

  // A drain can be dropped. A switch or a termination may have begun, and has to end before another step does.
  const earlier = previous?.step && ['try', 'leave'].includes(previous.step.action) ? callOff(previous) : previous;
  const slots = wish.slots.map(({ groupMachine, ...wanted }): Slot => {
    const known = earlier?.slots.find(({ name }) => name === wanted.name);
    const machine = groupMachine ?? wanted.to.machine;
    if (earlier && known && !isOver(earlier)) {
      const from = wish.isRollback ? wanted.to : known.from;
      return { ...wanted, from, machine: known.machine, isSuspect: known.isSuspect };
    }
    const revision = earlier?.revisions[wanted.name] ?? wanted.to.revision;
    // A machine that no rollout has given the group is that of 0.1.0.
    const isPinned = known?.machine !== machine || (earlier?.phase === 'undone' && known.from.isPinned);
    return { ...wanted, from: wish.isRollback ? wanted.to : { revision, machine, isPinned }, machine };
  });

  return {
    protocol: PROTOCOL,
    revisions: Object.fromEntries(slots.map(({ name, to }) => [name, earlier?.revisions[name] ?? to.revision])),
    serial: (previous?.serial ?? 0) + 1,
    since: now,
    started: now,
    phase: wish.slots.some(({ groupMachine }) => groupMachine) ? 'checking' : 'finished',
    isRollback: wish.isRollback,
    settings: wish.settings,
    slots,
    step: earlier?.step && { ...earlier.step, isInherited: true },
    notes: [],
  };
}

function isUnderWay({ phase, isRollback, slots }: Rollout, wish: Wish): boolean {
  const leadsTo = (end: 'from' | 'to') =>
    wish.slots.every(({ name, to }) => slots.some((slot) => slot.name === name && isSame(slot[end], to)));
  if (wish.isRollback) return (isRollback || phase === 'back' || phase === 'undone') && leadsTo('from');
  return wish.isContinuation && !isRollback && leadsTo('to');
}

function isSame(a: Target, b: Target): boolean {
  return a.revision === b.revision && a.machine === b.machine;
}
