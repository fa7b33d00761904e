/** Decides when the step that is under way has ended, and how. */
import { type Rollout, type Slot, type Step, type StepAnswer, switchSeconds } from '../../protocol/rollout';
import { assign, callOff, note, suspect, turnBack, withSlot } from './edits';
import { followRemoval } from './shrink';
import { ALLOWANCE_SECONDS, GRACE_SECONDS, type Situation } from './situation';

export function followStep(situation: Situation, step: Step): Rollout | undefined {
  const slot = situation.slotOf(step);
  const { report } = situation.master(slot);
  const answer = report?.answer?.step === step.id ? report.answer : undefined;
  if (step.action === 'remove') return followRemoval(situation, step, answer);
  const follow = { try: followTrial, switch: followSwitch, leave: followDrain, replace: followReplacement };
  return follow[step.action](situation, step, slot, answer);
}

function followTrial(situation: Situation, step: Step, slot: Slot, answer?: StepAnswer): Rollout | undefined {
  const ended = callOff(situation.rollout);
  const refuse = (reason: string) => turnBack(ended, `Refused; no master was touched. ${reason}`);
  if (answer?.state === 'done') return note(ended, answer.detail);
  if (answer) return refuse(`The trial on ${slot.name} failed: ${answer.detail}`);
  const isLost = situation.master(slot).instance?.id !== step.instance || situation.seconds > ALLOWANCE_SECONDS;
  return isLost ? refuse(`${slot.name} did not finish the trial. Deploy again.`) : undefined;
}

function followSwitch(situation: Situation, step: Step, slot: Slot, answer?: StepAnswer): Rollout | undefined {
  const { rollout } = situation;
  // If the instance is gone, its successor boots the step's revision, and is judged as any replacement is.
  if (situation.master(slot).instance?.id !== step.instance)
    return { ...rollout, step: { ...step, action: 'replace' } };

  switch (answer?.state) {
    case 'declined':
      return callOff(rollout);
    case 'failed':
    case 'broken': {
      const back = failed(callOff(rollout), step, `${slot.name} did not take the revision: ${answer.detail}`);
      // On the way back there is no other revision to settle for.
      const needsNewInstance = situation.isGoingBack || (answer.state === 'broken' && !slot.wasDown);
      return needsNewInstance ? suspect(back, slot) : back;
    }
    case 'done':
      if (situation.isHealthy(slot) || step.isInherited) return succeeded(rollout, slot);
  }
  const { drainSeconds } = rollout.settings;
  if (situation.seconds <= 2 * switchSeconds(rollout.settings) + drainSeconds + ALLOWANCE_SECONDS) return undefined;
  const cause = situation.master(slot).report?.problem ?? 'it has gone silent, or fails the health check';
  return suspect(failed({ ...rollout, step: undefined }, step, `${slot.name} is not healthy: ${cause}`), slot);
}

function followDrain(situation: Situation, step: Step, slot: Slot, answer?: StepAnswer): Rollout | undefined {
  const { rollout, view } = situation;
  const { instance, registeredIn, report, groupMachine } = situation.master(slot);
  const replace: Rollout = { ...rollout, step: { ...step, action: 'replace' } };
  if (instance?.id !== step.instance) return replace;
  if (situation.awaitsReports) return undefined;
  if (answer?.state === 'declined' || !situation.isFreeToTouch(slot)) return callOff(rollout);

  if (step.left === undefined) {
    const isOut = registeredIn.length === 0 && groupMachine === step.target.machine;
    if (isOut) return { ...rollout, step: { ...step, left: view.now } };
    if (situation.seconds <= GRACE_SECONDS) return undefined;
    const back = failed(
      callOff(rollout),
      step,
      `${slot.name} cannot be replaced: ${view.trouble ?? 'AWS is too slow'}`,
    );
    return { ...back, isStalled: situation.isGoingBack };
  }
  // The agent of 0.1.0 takes no orders, and hands etcd's leadership over as it shuts down.
  const wait = rollout.settings.drainSeconds + (report && !answer ? GRACE_SECONDS : 0);
  return view.now - step.left >= wait * 1000 ? replace : undefined;
}

function followReplacement(situation: Situation, step: Step, slot: Slot): Rollout | undefined {
  const { rollout, view, isGoingBack } = situation;
  const { instance, boot } = situation.master(slot);
  const ended = { ...rollout, step: undefined };
  const isNew = instance !== undefined && instance.id !== step.instance;
  if (step.isInherited && (isNew || !instance)) return suspect(ended, slot);
  // This instance was launched before its group was pointed at the new machine.
  if (isNew && instance.machine !== step.target.machine) return withSlot(ended, slot.name, { isSuspect: true });

  const cleared = { ...slot, isSuspect: false };
  if (isNew && boot?.isReady && !situation.awaitsReports && situation.isHealthy(cleared))
    return succeeded(rollout, slot);
  const failure = isNew ? boot?.failure : undefined;
  if (!failure && situation.seconds <= patienceFor(rollout)) return undefined;
  // The master was down when the rollout began, so being down again counts as undone.
  if (isGoingBack && slot.wasDown && isNew) return succeeded(rollout, slot);

  const stall = isNew
    ? 'its successor is not healthy'
    : instance
      ? 'another master is down'
      : 'its group launches nothing';
  const back = failed(ended, step, `${slot.name} could not be replaced: ${failure ?? view.trouble ?? stall}`);
  // The group is set back at once, so that one which keeps trying launches the old machine.
  const disarmed = step.isInherited ? back : assign(back, slot.name, slot.from);
  return suspect({ ...disarmed, isStalled: rollout.isStalled || (isGoingBack && !failure) }, slot);
}

/** The old instance may be held by its lifecycle hook first. */
function patienceFor({ settings }: Rollout): number {
  return settings.drainSeconds + settings.bootSeconds + ALLOWANCE_SECONDS;
}

function succeeded(rollout: Rollout, { name }: Slot): Rollout {
  return withSlot({ ...rollout, step: undefined }, name, { isSuspect: false });
}

function failed(rollout: Rollout, { isInherited }: Step, failure: string): Rollout {
  return isInherited ? rollout : turnBack(rollout, failure);
}
