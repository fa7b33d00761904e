import type { Master } from '../../protocol/members';
import {
  type Departure,
  isOver,
  type Rollout,
  type RolloutSettings,
  type Slot,
  type Target,
} from '../../protocol/rollout';
import { PROTOCOL } from '../../protocol/version';
import { callOff } from './edits';

type WishedSlot = Pick<Slot, 'name' | 'address' | 'group' | 'to'> & {
  /** What its group launches today. A group that does not exist yet launches nothing. */
  readonly groupMachine?: string;
};

/** What a deploy asks for. */
export interface Wish {
  readonly isRollback: boolean;
  /** Whether this request only goes on waiting for the rollout that an earlier resource of the same deploy began. */
  readonly isContinuation: boolean;
  readonly settings: RolloutSettings;
  readonly slots: readonly WishedSlot[];
  /** The groups that the masters have had so far. A rollout that adds a master ends before its group exists. */
  readonly groups?: readonly Pick<Slot, 'name' | 'address' | 'group'>[];
}

/** The rollout that fulfils a wish. It is the previous one, if that is on its way there already. */
export function begin(previous: Rollout | undefined, wish: Wish, now: number): Rollout {
  if (previous && isUnderWay(previous, wish)) return previous;

  // A drain can be dropped. A switch or a termination may have begun, and has to end before another step does.
  const earlier = previous?.step && ['try', 'leave'].includes(previous.step.action) ? callOff(previous) : previous;
  const isNewCluster = !wish.slots.some(({ groupMachine }) => groupMachine);
  const isArrival = ({ groupMachine }: WishedSlot) => !isNewCluster && !groupMachine;
  const slots = wish.slots.filter((one) => !isArrival(one)).map((one) => slotFor(one, wish, earlier));
  const arrivals = wish.slots.filter(isArrival).map((one) => arrivalFor(one));
  const departures = earlier && !isNewCluster ? departuresOf(earlier, wish) : [];
  const revisions = [
    ...[...slots, ...departures].map(({ name, to }) => [name, earlier?.revisions[name] ?? to.revision] as const),
    ...arrivals.map(({ name, to }) => [name, to.revision] as const),
  ];
  const step = slots.some(({ name }) => name === earlier?.step?.slot) ? earlier?.step : undefined;

  return {
    protocol: PROTOCOL,
    revisions: Object.fromEntries(revisions),
    serial: (previous?.serial ?? 0) + 1,
    since: now,
    started: now,
    phase: isNewCluster ? 'finished' : 'checking',
    isRollback: wish.isRollback,
    settings: wish.settings,
    slots,
    arrivals,
    departures,
    hasResized: earlier?.hasResized === true || arrivals.length + departures.length > 0,
    step: step && { ...step, isInherited: true },
    notes: [],
  };
}

function arrivalFor({ name, address, group, to }: WishedSlot): Slot {
  return { name, address, group, from: to, to, machine: to.machine };
}

function slotFor({ groupMachine, ...wanted }: WishedSlot, { isRollback }: Wish, earlier?: Rollout): Slot {
  const known = earlier && findMaster(everyMasterOf(earlier), wanted);
  const departure = findMaster(earlier?.departures ?? [], wanted);
  const isReturning = departure && departure.state !== 'serving';
  const machine = groupMachine ?? wanted.to.machine;
  if (earlier && known && !isOver(earlier)) {
    const from = isRollback ? wanted.to : known.from;
    const { isSuspect } = known;
    return { ...wanted, from, machine: known.machine, isSuspect, isReturning: isReturning ?? known.isReturning };
  }
  const revision = earlier?.revisions[wanted.name] ?? wanted.to.revision;
  // A machine that no rollout has given the group is that of 0.1.0.
  const isPinned = known?.machine !== machine || (earlier?.phase === 'undone' && known.from.isPinned);
  return { ...wanted, from: isRollback ? wanted.to : { revision, machine, isPinned }, machine, isReturning };
}

/** The masters that the wish lacks, and that may have a member. Arrivals are launched only once a rollout has finished. */
function departuresOf({ phase, slots, arrivals = [], departures = [] }: Rollout, wish: Wish): Departure[] {
  const groupOf = (slot: Slot) => findMaster(wish.groups ?? [], slot)?.group ?? slot.group;
  const launched = [...slots, ...(phase === 'finished' ? arrivals : [])];
  return [
    ...launched.map((slot): Departure => ({ ...slot, group: groupOf(slot), state: 'serving' })),
    ...departures.filter(({ state }) => state !== 'removed'),
  ].filter((master) => !findMaster(wish.slots, master));
}

export function everyMasterOf({ slots, arrivals = [], departures = [] }: Rollout): Slot[] {
  return [...slots, ...arrivals, ...departures];
}

/** A slot that was deleted and is created again has another address, and is another master. */
export function findMaster<T extends Master>(masters: readonly T[], { name, address }: Master): T | undefined {
  return masters.find((one) => one.name === name && one.address === address);
}

function isUnderWay({ phase, isRollback, slots, arrivals = [] }: Rollout, wish: Wish): boolean {
  const masters = [...slots, ...arrivals];
  const leadsTo = (end: 'from' | 'to') =>
    masters.length === wish.slots.length &&
    wish.slots.every(({ name, to }) => masters.some((slot) => slot.name === name && isSame(slot[end], to)));
  if (wish.isRollback) return (isRollback || phase === 'back' || phase === 'undone') && leadsTo('from');
  return wish.isContinuation && !isRollback && leadsTo('to');
}

function isSame(a: Target, b: Target): boolean {
  return a.revision === b.revision && a.machine === b.machine;
}
