/** `failed` is a check that AWS did not answer, and `not-checked` one that the caller may not or we cannot make. */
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
