/**
 * The building blocks with which we restate Kubernetes's validation. A path is dotted, `*` stands for each item of a
 * list, and `a|b` for both fields. A rule skips what is absent or of the wrong type, since the object's shape judges
 * that.
 */
import { isMapping, type Mapping, selectWithKeys } from '../../spec/data';
import type { Key } from '../../spec/findings';
import { isDeployTime } from '../../spec/placeholders';

export interface Fault {
  readonly at: Key;
  /** The rest of a sentence that starts with the place, without its full stop. It quotes nothing but names. */
  readonly message: string;
  /** Kubernetes takes the object, which then does not work as meant. */
  readonly isDoubt?: boolean;
}

export type Rule = (value: unknown) => Fault[];

/** What a text must be like. */
export type Form = readonly [test: (text: string) => boolean, expected: string];

export function all(...rules: Rule[]): Rule {
  return (value) => rules.flatMap((rule) => rule(value));
}

/** A list's item that is null, as a lone dash leaves it, is decoded as an empty one. */
export function at(path: string, ...rules: Rule[]): Rule {
  const [valuesOf, rule] = [finder(path), all(...rules)];
  return (root) =>
    valuesOf(root).flatMap(([value, key]) =>
      rule(value ?? {}).map((fault) => ({ ...fault, at: [...key, ...fault.at] })),
    );
}

/** A rule of a mapping's own. It gives a message, or something falsy if all is well. */
export function rule(judge: (mapping: Mapping) => string | false | undefined): Rule {
  return (value) => faultOf(isMapping(value) && judge(value));
}

/** Rules that depend on the mapping that they judge. */
export function given(choose: (mapping: Mapping) => Rule | false): Rule {
  return (value) => {
    const chosen = isMapping(value) && choose(value);
    return chosen ? chosen(value) : [];
  };
}

export function doubt(inner: Rule): Rule {
  return (value) => inner(value).map((fault) => ({ ...fault, isDoubt: true }));
}

/** Whether a field is set. To Go, an empty text or list is the same as a field that was left out. */
export function isSet(value: unknown): boolean {
  return value != null && value !== '' && !(Array.isArray(value) && value.length === 0);
}

export function needs(...fields: string[]): Rule {
  return all(...fields.map((field) => rule((mapping) => !isSet(mapping[field]) && `needs ${field}. Add it`)));
}

/** The object has a spec, which keeps these rules. */
export function spec(...rules: Rule[]): Rule {
  return all(needs('spec'), at('spec', ...rules));
}

export function forbids(path: string, reason: string): Rule {
  return at(path, (value) => faultOf(isSet(value) && `cannot be set ${reason}. Remove it`));
}

export function atMostOne(...fields: string[]): Rule {
  return rule((mapping) => {
    const set = fields.filter((field) => isSet(mapping[field]));
    return set.length > 1 && `has ${set.join(' and ')}. Keep one`;
  });
}

export function exactlyOne(...fields: string[]): Rule {
  const none = rule((one) => !fields.some((field) => isSet(one[field])) && `needs one of ${fields.join(', ')}. Add it`);
  return all(none, atMostOne(...fields));
}

export function text(path: string, form: Form): Rule {
  return at(path, (value) => faultOf(value !== '' && misfit(value, form)));
}

export function oneOf(path: string, ...words: string[]): Rule {
  return text(path, [(word) => words.includes(word), words.length > 1 ? `one of ${words.join(', ')}` : words.join()]);
}

export function between(path: string, least: number, most = Infinity): Rule {
  const message = most === Infinity ? `must be ${least} or more` : `must be from ${least} to ${most}`;
  return at(path, (value) => faultOf(typeof value === 'number' && (value < least || value > most) && message));
}

/** A mapping of the user's own keys, such as labels. */
export function entries(path: string, keys: Form, values?: Form): Rule {
  return at(path, (mapping) =>
    Object.entries(isMapping(mapping) ? mapping : {}).flatMap(([key, value]) => {
      const wrongKey = misfit(key, keys);
      return faultOf(wrongKey ? `has a key that ${wrongKey}` : values && misfit(value, values), [key]);
    }),
  );
}

/** No two of the mappings at a path have the same identity, which is a field or is computed. */
export function unique(path: string, field: string, identity = (one: Mapping): unknown => one[field]): Rule {
  const valuesOf = finder(path);
  return (root) => {
    const seen = new Set<unknown>();
    return valuesOf(root).flatMap(([value, key]) => {
      const id = isMapping(value) ? identity(value) : undefined;
      const isRepeated = isSet(id) && seen.has(id);
      seen.add(id);
      return faultOf(isRepeated && `has the ${field} of an earlier one. Change or remove one of them`, key);
    });
  };
}

export function faultOf(message: string | false | undefined, at: Key = []): Fault[] {
  return message ? [{ at, message }] : [];
}

function misfit(value: unknown, [test, expected]: Form): string | false {
  return typeof value === 'string' && !test(value) && !isDeployTime(value) && `must be ${expected}`;
}

function finder(path: string): (root: unknown) => [unknown, Key][] {
  const paths = path
    .split('.')
    .reduce<string[]>(
      (starts, step) => starts.flatMap((start) => step.split('|').map((one) => `${start}.${one}`)),
      [''],
    );
  return (root) => paths.flatMap((one) => selectWithKeys(root, one.slice(1)));
}
