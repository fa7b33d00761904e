/** The few ways in which a rollout's record changes. Each gives back a new record. */
import type { Rollout, Slot, Target } from '../../protocol/rollout';

/** A master that three new instances have not cured will not be cured by a fourth. */
const MOST_SUSPICIONS = 3;

export function withSlot(rollout: Rollout, name: string, change: Partial<Slot>): Rollout {
  return { ...rollout, slots: rollout.slots.map((slot) => (slot.name === name ? { ...slot, ...change } : slot)) };
}

/** From now on, a new instance in this slot is of that machine and boots that revision. */
export function assign(rollout: Rollout, name: string, { revision, machine }: Target): Rollout {
  return withSlot({ ...rollout, revisions: { ...rollout.revisions, [name]: revision } }, name, { machine });
}

/** Ends a step that has left its master as it was. */
export function callOff({ step, ...rollout }: Rollout): Rollout {
  return step ? assign(rollout, step.slot, step.before) : rollout;
}

/** The first failure is the one that the deploy reports. */
export function turnBack(rollout: Rollout, failure: string): Rollout {
  return { ...rollout, phase: 'back', failure: rollout.failure ?? failure };
}

export function suspect(rollout: Rollout, { name, suspicions = 0 }: Slot): Rollout {
  if (suspicions >= MOST_SUSPICIONS) return { ...withSlot(rollout, name, { isSuspect: false }), isStalled: true };
  return withSlot(rollout, name, { isSuspect: true, suspicions: suspicions + 1 });
}

export function note(rollout: Rollout, text: string): Rollout {
  return text && !rollout.notes.includes(text) ? { ...rollout, notes: [...rollout.notes, text] } : rollout;
}
