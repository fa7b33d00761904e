/** Tells an exit that is the revision's fault from one that is the trial's. */
import { lastWordsIn } from '../last-words';
import type { Program } from './programs';
import type { Outcome, Result } from './protocol';

export interface Verdict {
  /** The first program that refuses the revision, and its own words. */
  readonly failure?: string;
  /** The programs that the trial can say nothing of, each with the reason. */
  readonly unjudged: string[];
}

/** A trial has no network, no AWS, limited memory, and nothing of what other services keep in /run. */
const CUT_OFF = new RegExp(
  [
    /network is unreachable|no route to host|no such host|connection refused|cannot assign requested address/,
    /i\/o timeout|deadline exceeded|timed out waiting|leader ?election lost/,
    /169\.254\.169\.254|ec2 ?imds|ec2 ?metadata|instance metadata|metadata service/,
    /signal: killed|no space left on device|\/run\/\S+ (connect: )?no such file/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'i',
);
/** A unit has fewer rights in a trial than on the node. A pod has the same. */
const POWERLESS = /operation not permitted|read-only file system/i;

export function resultOfExit({ kind }: Pick<Program, 'kind'>, log: string, signal: string | null): Result {
  if (signal === 'SIGKILL') return { state: 'unjudged', why: 'it was killed, probably for want of memory' };
  const words = lastWordsIn(log);
  // The whole log is searched, because the last words are cut short, and a chain of errors has its cause at the end.
  const lines = log.replace(/\n\s+/g, ' ').split('\n');
  const whole = lines.findLast((line) => line.includes(words)) ?? words;
  return CUT_OFF.test(whole) || (kind === 'unit' && POWERLESS.test(whole))
    ? { state: 'unjudged', why: `it needs something that a trial is cut off from: ${words}` }
    : { state: 'exited', why: words };
}

/**
 * Judges a trial. `control` is how the running revision fares in a trial of its own. That revision is known to work, so
 * an exit there is caused by the trial.
 */
export function verdictOn(outcomes: readonly Outcome[], control: readonly Outcome[]): Verdict {
  const failures: string[] = [];
  const unjudged: string[] = [];
  for (const outcome of outcomes) {
    if (outcome.state === 'healthy') continue;
    const { name, state, why } = outcome;
    const before = control.find((one) => one.name === name);
    if (state === 'unjudged') unjudged.push(`${name}: ${why}`);
    else if (before?.state === 'exited' && gist(before.why) === gist(why)) {
      unjudged.push(`${name}: the running revision fails a trial in the same way: ${why}`);
    } else failures.push(`${name}: ${why}`);
  }
  return failures.length > 0 ? { failure: failures[0], unjudged } : { unjudged };
}

/** An error without its numbers, since times, ports and process IDs differ from one exit to the next. */
function gist(words: string): string {
  return words.replace(/\d+/g, '');
}
