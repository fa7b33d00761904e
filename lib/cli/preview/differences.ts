import { isDeepStrictEqual } from 'node:util';
import type { Change } from './model';

export interface Difference<T> {
  readonly action: Change['action'];
  readonly name: string;
  readonly from?: T;
  readonly to?: T;
}

type Entries<T> = Iterable<readonly [string, T]>;

/** In the order of the names. */
export function differences<T>(before: Entries<T>, after: Entries<T>): Difference<T>[] {
  const [old, next] = [new Map(before), new Map(after)];
  return [...new Set([...old.keys(), ...next.keys()])].sort().flatMap((name) => {
    const [from, to] = [old.get(name), next.get(name)];
    return isDeepStrictEqual(from, to) ? [] : { action: actionOf(from, to), name, from, to };
  });
}

export function actionOf(from: unknown, to: unknown): Change['action'] {
  return from === undefined ? 'added' : to === undefined ? 'removed' : 'changed';
}

/** Numbers the repeats of a name, so that none hides another. */
export function numbered<T>(entries: Entries<T>): [string, T][] {
  const counts = new Map<string, number>();
  return [...entries].map(([name, value]) => {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return [count > 1 ? `${name} #${count}` : name, value];
  });
}
