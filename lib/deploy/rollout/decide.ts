/** A rollout's next state, as a pure function of its record and of what is seen of the masters. */
import type { Rollout, Slot, Step } from '../../protocol/rollout';
import { actionsFor } from './actions';
import { assign, note, suspect, turnBack } from './edits';
import { followStep } from './follow-step';
import { haveDrained, withDepartures } from './shrink';
import { Situation, type View } from './situation';

const BACKUP_SECONDS = 600;
const REPAIR_BACKUP_SECONDS = 60;
const WAY_OUT = 'Wait for it to heal, or set masters.allowDegradedRoll if this deploy is the repair.';

/** Undefined while there is nothing to do but wait. */
export function decide(rollout: Rollout, view: View): Rollout | undefined {
  const next = nextState(new Situation(rollout, view));
  return next && { ...next, serial: rollout.serial + 1, since: view.now };
}

function nextState(situation: Situation): Rollout | undefined {
  const { phase, step, arrivals = [] } = situation.rollout;
  if (step) return followStep(situation, step);
  switch (phase) {
    case 'checking':
      return situation.isDone && arrivals.length === 0 ? finish(situation) : check(situation);
    case 'trying':
      return awaitBackup(situation);
    case 'forward':
    case 'back':
      if (situation.departing.length > 0) return shrink(situation);
      return situation.isDone ? finish(situation) : advance(situation);
    case 'finished':
    case 'undone':
      return undefined;
  }
}

function finish(situation: Situation): Rollout | undefined {
  const { rollout, view, isGoingBack, isOutOfPatience } = situation;
  // The rollout cannot end while an action is due, since nobody would update a group or register a master afterwards.
  if (actionsFor(rollout, view).length > 0 && !isOutOfPatience) return undefined;
  return { ...rollout, phase: isGoingBack ? 'undone' : 'finished', isStalled: undefined };
}

function check(situation: Situation): Rollout | undefined {
  if (situation.awaitsReports) return undefined;
  const { rollout, view } = situation;
  const slots = rollout.slots.map((slot) => ({ ...slot, wasDown: !situation.isHealthy(slot) && !slot.isReturning }));
  if (rollout.isRollback) return { ...rollout, slots, phase: 'back' };

  const down = slots.filter(({ wasDown }) => wasDown).map(({ address }) => address);
  // A single master has no quorum to lose.
  const allowDegraded = rollout.settings.allowDegraded || (slots.length === 1 && down.length === 1);
  if (down.length > 0 && !allowDegraded)
    return refuse(rollout, `The master at ${down.join(' and ')} is down, so a roll could cost quorum.`);

  const settings = { ...rollout.settings, allowDegraded };
  return beginTrial(situation, { ...rollout, slots, settings, phase: 'trying', earlierBackup: view.backup?.order });
}

function refuse(rollout: Rollout, reason: string): Rollout {
  return turnBack(rollout, `Refused; no master was touched. ${reason} ${WAY_OUT}`);
}

function beginTrial(situation: Situation, rollout: Rollout): Rollout {
  const changing = situation.rollout.slots.filter(
    (slot) => situation.master(slot).report?.revision !== slot.to.revision,
  );
  if (changing.length === 0) return rollout;
  const able = changing.filter((one) => situation.currentReport(one)?.architecture === rollout.settings.architecture);
  const slot = able.find((one) => situation.isHealthy(one)) ?? able[0];
  if (!slot)
    return note(rollout, 'There was no trial, because no master runs an agent that can hold one for this machine.');
  return { ...rollout, step: stepFor(situation, slot, 'try') };
}

function awaitBackup({ rollout, view }: Situation): Rollout | undefined {
  const answer = view.backup?.order === rollout.earlierBackup ? undefined : view.backup?.answer;
  if (answer?.state === 'done') return { ...rollout, phase: 'forward' };

  const isRepair = rollout.settings.allowDegraded;
  const patience = isRepair ? REPAIR_BACKUP_SECONDS : BACKUP_SECONDS;
  if (!answer && view.now - rollout.since < patience * 1000) return undefined;
  const cause = answer ? `The backup failed: ${answer.detail}.` : `No master took a backup in ${patience} s.`;
  // A repair goes on without a backup, because it may be what brings etcd back.
  return isRepair ? { ...note(rollout, cause), phase: 'forward' } : refuse(rollout, cause);
}

/**
 * Removes the masters that the deploy no longer has. That comes before any other change, so that quorum never depends
 * on a master which is about to go.
 */
function shrink(situation: Situation): Rollout | undefined {
  const { rollout, departing } = situation;
  if (departing.some(({ state }) => state === 'serving')) return withDepartures(rollout, 'serving', 'draining');
  if (situation.awaitsReports || !haveDrained(situation)) return undefined;
  const slot = rollout.slots.find((one) => situation.isHealthy(one) && situation.currentReport(one));
  if (slot) return { ...rollout, step: stepFor(situation, slot, 'remove') };
  if (!situation.isOutOfPatience) return undefined;
  const failure = `No master is healthy enough to remove ${departing.map(({ name }) => name).join(' and ')} from etcd.`;
  return { ...turnBack(rollout, failure), isStalled: rollout.isRollback };
}

function advance(situation: Situation): Rollout | undefined {
  if (situation.awaitsReports) return undefined;
  const { rollout } = situation;
  // A master that has gone down by itself is left to come back by itself.
  const isDue = (slot: Slot) => situation.isHealthy(slot) || slot.wasDown || slot.isSuspect;
  const slot = inOrder(situation).find((one) => isDue(one) && situation.isFreeToTouch(one));
  if (!slot) return situation.isOutOfPatience ? unblock(situation) : undefined;

  const isServing = situation.master(slot).passesChecks && rollout.slots.length > 1;
  return beginStep(situation, slot, situation.canSwitch(slot) ? 'switch' : isServing ? 'leave' : 'replace');
}

/** Masters that are down come first, and etcd's leader late, so that its leadership moves once at most. */
function inOrder(situation: Situation): Slot[] {
  const rank = (slot: Slot) => {
    if (!situation.isHealthy(slot)) return 0;
    // When a repair is undone, the master that it repaired is going to be down again.
    if (slot.wasDown && situation.isGoingBack) return 3;
    return situation.master(slot).report?.isLeader ? 2 : 1;
  };
  return situation.pending.toSorted((a, b) => rank(a) - rank(b));
}

/**
 * Replaces a master that has stayed down for longer than a boot takes. The healer stands aside during a rollout, so
 * this does its job.
 */
function unblock(situation: Situation): Rollout {
  const { rollout, isGoingBack } = situation;
  const down = rollout.slots.filter((slot) => !situation.isHealthy(slot));
  const names = down.map(({ name }) => name).join(' and ');
  const failure = `${names} went down during the rollout and has not come back, so no other master was touched.`;
  const turned = { ...turnBack(rollout, failure), isStalled: isGoingBack };

  const [ours] = down.filter(({ isSuspect }) => isSuspect);
  if (ours && isGoingBack) {
    // The master is down already, and the others may be waiting for it.
    const step = { ...stepFor(situation, ours, 'replace'), needs: [] };
    return { ...assign(turned, ours.name, step.target), step };
  }
  const voters = (slots: readonly Slot[]) => slots.filter(({ isReturning }) => !isReturning).length;
  const othersHoldQuorum = voters(down) * 2 < voters(rollout.slots);
  return othersHoldQuorum ? down.reduce(suspect, turned) : turned;
}

function beginStep(situation: Situation, slot: Slot, action: Step['action']): Rollout {
  const step = stepFor(situation, slot, action);
  return { ...assign(situation.rollout, slot.name, step.target), step };
}

function stepFor(situation: Situation, slot: Slot, action: Step['action']): Step {
  const { rollout } = situation;
  return {
    id: rollout.serial + 1,
    action,
    slot: slot.name,
    instance: situation.master(slot).instance?.id,
    target: situation.goal(slot),
    before: situation.assigned(slot),
    needs: situation.neededFor(slot).map(({ name }) => name),
    heirs: rollout.slots.filter((one) => !situation.isPending(one)).map(({ name }) => name),
  };
}
