/**
 * A check has `failed` if AWS did not answer. It is `not-checked` if the caller lacks a right, or if the answer cannot
 * be known.
 */
export type Outcome = 'passed' | 'warning' | 'refused' | 'not-checked' | 'failed';

export interface Verdict {
  readonly outcome: Outcome;
  readonly message: string;
}

const verdict = (outcome: Outcome) => (message: string) => ({ outcome, message }) satisfies Verdict;

export const passed = verdict('passed');
export const warning = verdict('warning');
export const refused = verdict('refused');
export const notChecked = verdict('not-checked');
export const failed = verdict('failed');
