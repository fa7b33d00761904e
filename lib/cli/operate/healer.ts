import { type HealerState, MOST_REPLACEMENTS_A_DAY, pauseHealer as pause } from '../../store/healer';
import { Failure } from '../failure';
import { timeText } from '../table';
import type { Deployment } from './deployment';

export async function pauseHealer(deployment: Deployment, options: { for: number }): Promise<void> {
  const until = new Date(Date.now() + options.for * 1000);
  await pause(storeOfHealer(deployment), until);
  console.log(`The healer replaces no master until ${timeText(until.toISOString())}, or kubeseed healer resume.`);
}

export async function resumeHealer(deployment: Deployment): Promise<void> {
  await pause(storeOfHealer(deployment), new Date(0));
  console.log('The healer is not paused.');
}

function storeOfHealer({ record, store }: Deployment) {
  if (record.masters.length === 1) throw new Failure(`${record.name} has one master, and so no healer.`);
  return store;
}

export function healerText({ pausedUntil, replacements: { length } }: HealerState): string {
  const state = pausedUntil
    ? `paused until ${timeText(pausedUntil)}`
    : length >= MOST_REPLACEMENTS_A_DAY
      ? 'at its limit'
      : 'on';
  return `Healer: ${state}; ${length} of at most ${MOST_REPLACEMENTS_A_DAY} replacements in the last 24 hours`;
}
