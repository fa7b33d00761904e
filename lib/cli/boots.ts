import type { BootRecord } from '../store/records';

/** Each step with the second at which it ended. */
export function timeline({ steps, outcome }: BootRecord): string {
  // A node that is ready writes its record while it signals.
  const told = steps.filter(({ ended }) => ended !== undefined || outcome !== 'ready');
  return told.map(({ name, ended }) => `${name} ${ended === undefined ? '(unfinished)' : `${ended}s`}`).join(', ');
}

export function failureLines({ instance, failure }: BootRecord): string[] {
  if (!failure) return [];
  return [`${instance} failed at step ${failure.step}: ${failure.reason}`, ...failure.log.map((line) => `  | ${line}`)];
}
