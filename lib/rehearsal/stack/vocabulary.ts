/** How a provider says what it does with each property. A property that it does not name is unknown. */
import { isMapping } from '../../spec/data';
import { isIntrinsic } from './intrinsics';

/** Gives back the part of a value that is known, and reports the path of all that it leaves out. */
type Filter = (value: unknown, path: string, report: (path: string) => void) => unknown;

/** The fields of an object, or of each object in a list. */
export interface Vocabulary {
  readonly [name: string]: Filter | Vocabulary;
}

/** The rehearsal acts on it, and on everything in it. */
export const used: Filter = (value) => value;

/** The rehearsal ignores it. The reason, which is for the reader, says why that cannot change how a rehearsal ends. */
export const harmless: (reason: string) => Filter = () => used;

/** The rehearsal does not read it, and behaves as AWS does with these values. */
export function only(...values: unknown[]): Filter {
  return (value, path, report) => {
    if (values.includes(value)) return value;
    report(`${path}: ${JSON.stringify(value)}`);
    return undefined;
  };
}

/** A list of `Key` and `Value`, in which each key is a setting of its own. */
export function settings(vocabulary: Vocabulary): Filter {
  return (list, path, report) => {
    const pairs = (list as { Key: string; Value: unknown }[]).map(({ Key, Value }) => [Key, Value]);
    const known = knownPart(Object.fromEntries(pairs), vocabulary, report, path) as object;
    return Object.entries(known).map(([Key, Value]: [string, unknown]) => ({ Key, Value }));
  };
}

export const labels = harmless('No mock looks this resource up by its tags, and no policy asks for them.');
export const description = harmless('Only people read it.');

export function knownPart(value: unknown, vocabulary: Vocabulary, report: (path: string) => void, path = ''): unknown {
  if (Array.isArray(value)) return value.map((item) => knownPart(item, vocabulary, report, path));
  if (!isMapping(value) || isIntrinsic(value)) return value;

  const fields = Object.entries(value).flatMap(([name, inner]) => {
    const [rule, at] = [vocabulary[name], path ? `${path}.${name}` : name];
    if (inner === undefined) return [];
    if (!rule) {
      report(at);
      return [];
    }
    const known = typeof rule === 'function' ? rule(inner, at, report) : knownPart(inner, rule, report, at);
    return known === undefined ? [] : [[name, known] as const];
  });
  return Object.fromEntries(fields);
}
