import type { Rollout, Slot, Step } from './rollout';

const PHASES: Record<Rollout['phase'], string> = {
  checking: 'is checking the masters',
  trying: 'is taking a backup and trying the revision',
  forward: 'is under way',
  finished: 'has finished',
  back: 'is being undone',
  undone: 'was undone',
};

const ACTIONS: Record<Step['action'], string> = {
  try: 'is trying the revision',
  switch: 'is switching in place',
  leave: 'is draining',
  replace: 'is being replaced',
  remove: 'is removing the drained masters from etcd',
};

/** A rollout in sentences, for its function's log and for `kubeseed status`. */
export function progressOf(rollout: Rollout): string[] {
  const { phase, step, slots, failure, notes, isStalled, departures = [] } = rollout;
  const isMoving = phase === 'forward' || phase === 'back';
  const done = slots.filter((slot) => isDone(rollout, slot)).length;
  return [
    `The rollout ${PHASES[phase]}${isMoving ? `: ${done} of ${slots.length} masters are done` : ''}.`,
    ...departures.flatMap(({ name, state }) => (state === 'draining' ? `${name} is leaving the cluster.` : [])),
    ...(step ? [`${step.slot} ${ACTIONS[step.action]}.`] : []),
    ...(isStalled ? ['It waits for a master that is down, and goes on by itself once that is back.'] : []),
    ...(failure ? [failure] : []),
    ...notes,
  ];
}

function isDone({ phase, step, revisions }: Rollout, slot: Slot): boolean {
  const goal = phase === 'back' ? slot.from : slot.to;
  const isAssigned = slot.machine === goal.machine && revisions[slot.name] === goal.revision;
  return isAssigned && step?.slot !== slot.name && !slot.isSuspect;
}
