/** Takes masters out of the cluster: all of them drain, and then a master that stays removes their members. */
import type { Departure, Rollout, Step, StepAnswer } from '../../protocol/rollout';
import { note, turnBack } from './edits';
import { ALLOWANCE_SECONDS, GRACE_SECONDS, REPORT_SECONDS, type Situation } from './situation';

export function withDepartures(rollout: Rollout, from: Departure['state'], to: Departure['state']): Rollout {
  return {
    ...rollout,
    departures: rollout.departures?.map((one) => (one.state === from ? { ...one, state: to } : one)),
  };
}

/**
 * Whether the departing masters have drained. One that reports says so itself. One that has never booted, or is down,
 * is only given the time.
 */
export function haveDrained({ rollout, view, seconds, departing }: Situation): boolean {
  const { drainSeconds } = rollout.settings;
  if (seconds > drainSeconds + GRACE_SECONDS) return true;
  return departing.every(({ name }) => {
    const { report, registeredIn = [] } = view.departures?.[name] ?? {};
    const isListening = report && report.seen >= rollout.serial;
    return registeredIn.length === 0 && (isListening ? report.hasRetired : seconds > drainSeconds + REPORT_SECONDS);
  });
}

export function followRemoval(situation: Situation, step: Step, answer?: StepAnswer): Rollout | undefined {
  const ended = { ...situation.rollout, step: undefined };
  const isLost = situation.master(situation.slotOf(step)).instance?.id !== step.instance;
  if (!answer && !isLost && situation.seconds <= ALLOWANCE_SECONDS) return undefined;
  if (step.isInherited) return ended;
  if (answer?.state === 'done') return withDepartures(ended, 'draining', 'removed');

  const names = situation.departing.map(({ name }) => name).join(' and ');
  const failure = `${names} could not be removed from etcd: ${answer?.detail ?? `${step.slot} did not answer`}.`;
  // A rollback has no other state to settle for, so it keeps trying.
  return ended.isRollback ? { ...note(ended, failure), failure } : turnBack(ended, failure);
}
