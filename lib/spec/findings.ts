import { closest, distance } from 'fastest-levenshtein';
import { type Code, CODES } from './codes';
import { shown } from './placeholders';

/** The path of an option, such as `['files', 2, 'mode']`. Empty for the cluster as a whole. */
export type Key = readonly (string | number)[];

export type Severity = 'error' | 'warning' | 'notice';

export interface Finding {
  readonly severity: Severity;
  readonly code: Code;
  /** The cause, and how to fix it. Never a file's content, which may be secret. */
  readonly message: string;
  readonly key: Key;
  /** `file:line:column`, where the key alone does not tell. */
  readonly at?: string;
}

export class Findings {
  private readonly found = new Map<string, Finding>();

  /** Each kind of node is planned and checked by itself, so one mistake can be reported again; it is kept once. */
  report(code: Code, key: Key, message: string, at?: string): void {
    const severity = CODES[code] === 'fatal' ? 'error' : CODES[code];
    this.found.set(JSON.stringify([code, key, message]), { severity, code, key, message: shown(message), at });
  }

  list(acknowledged: readonly string[] = []): Finding[] {
    return [...this.found.values()].filter(({ code }) => CODES[code] === 'fatal' || !acknowledged.includes(code));
  }
}

export function hasErrors(findings: readonly { readonly severity: Severity }[]): boolean {
  return findings.some((finding) => finding.severity === 'error');
}

export function formatKey(key: Key): string {
  return key.map((step, i) => (typeof step === 'number' ? `[${step}]` : i > 0 ? `.${step}` : step)).join('');
}

export function formatFinding({ severity, code, message }: Omit<Finding, 'key'>, at: string): string {
  return `${at} ${severity} ${code}\n  ${message}`;
}

/** The items of a list option, each with its key. */
export function keyed<T>(items: readonly T[] | undefined, ...key: Key): [T, Key][] {
  return (items ?? []).map((item, index) => [item, [...key, index]]);
}

/** A sentence naming the candidate that was probably meant, or nothing if none is near. */
export function closestTo(given: string, candidates: readonly string[], prefix = ''): string {
  if (candidates.length === 0) return '';
  const best = candidates.find((one) => one.toLowerCase() === given.toLowerCase()) ?? closest(given, candidates);
  const near = distance(given.toLowerCase(), best.toLowerCase()) <= Math.max(2, given.length / 3);
  return near ? ` Closest: ${prefix}${best}.` : '';
}
