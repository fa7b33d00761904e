import { type Findings, formatKey, type Key } from '../spec/findings';
import type { PlannedFlag } from './model';

/** What becomes of a user's value for a flag that we set. */
type Rule = 'replace' | 'append' | 'repeat' | 'refuse';

interface OurFlag {
  readonly values: readonly string[];
  readonly rule: Rule;
  readonly owner: string;
  /** What to do instead, for the message that refuses a user's value. */
  readonly advice?: string;
  /** The option that the value comes from. */
  readonly key?: Key;
}

/** Where mistakes are reported, and which feature is adding flags at the moment. */
export interface FlagContext {
  readonly findings: Findings;
  readonly owner: string;
}

/** A program's flags: ours, each with its merge rule, and the user's on top. */
export class Flags {
  private readonly ours = new Map<string, OurFlag>();
  private readonly theirs = new Map<string, Required<PlannedFlag>>();

  constructor(
    private readonly program: string,
    private readonly context: FlagContext,
  ) {}

  /** Flags that the boot depends on. The user cannot give them another value. */
  fix(flags: Record<string, string | number | boolean>, advice = 'The boot depends on it, so remove the flag.'): this {
    return this.add(flags, 'refuse', advice);
  }

  /** Flags that the user can replace. */
  suggest(flags: Record<string, string | number | boolean>): this {
    return this.add(flags, 'replace');
  }

  /**
   * A flag that an option stands for. If the user has set the option, its key is given and the flag cannot be set as
   * well. Otherwise the value is a default that the user can replace.
   */
  option(name: string, value: string, key?: Key | ''): this {
    if (!key) return this.suggest({ [name]: value });
    return this.add({ [name]: value }, 'refuse', `${formatKey(key)} sets it already, so drop one of the two.`, key);
  }

  /** Comma-separated lists that the user can add to. */
  list(flags: Record<string, string[]>, key?: Key): this {
    return this.add(flags, 'append', undefined, key);
  }

  /** Flags that are repeated for each value. The user's values come after ours. */
  repeat(flags: Record<string, string[]>): this {
    return this.add(flags, 'repeat');
  }

  /** Flags that must stay unset. */
  forbid(names: readonly string[], advice: string): this {
    return this.add(Object.fromEntries(names.map((name) => [name, []])), 'refuse', advice);
  }

  /** Takes the user's flags, spelled with or without dashes. Each replaces what an earlier call gave for it. */
  accept(flags: Record<string, string> | undefined, parent: Key): this {
    const below = new Set(this.theirs.values());
    for (const [spelling, given] of Object.entries(flags ?? {})) {
      const name = spelling.trim().replace(/^-+/, '').replaceAll('_', '-');
      const key = [...parent, spelling];
      const earlier = this.theirs.get(name);
      if (earlier && !below.has(earlier)) {
        const message = `${this.program} --${name} is also set as ${formatKey(earlier.key)}. Keep one of the two.`;
        this.context.findings.report('flag-duplicate', key, message);
      }
      this.theirs.set(name, { name, value: given, key });
    }
    return this;
  }

  /** The user's flags. */
  get given(): Required<PlannedFlag>[] {
    return [...this.theirs.values()];
  }

  /** Moves the user's list from an old flag to its successor. */
  migrate(from: string, to: string): void {
    const old = this.theirs.get(from);
    if (!old) return;
    const value = mergeLists(this.theirs.get(to)?.value ?? '', old.value);
    this.theirs.delete(from);
    this.theirs.set(to, { name: to, value, key: old.key });
    this.context.findings.report(
      'flag-migrated',
      old.key,
      `${this.program} --${from} is passed as --${to}. Rename it.`,
    );
  }

  /** All flags, merged and sorted by name. */
  resolve(): PlannedFlag[] {
    const names = new Set([...this.ours.keys(), ...this.theirs.keys()]);
    return [...names].sort().flatMap((name) => this.merge(name));
  }

  private merge(name: string): PlannedFlag[] {
    const theirs = this.theirs.get(name);
    const { values = [], rule = 'replace', advice, key } = this.ours.get(name) ?? {};
    const ours = (rule === 'append' ? [values.join(',')] : values)
      .filter(Boolean)
      .map((value) => ({ name, value, key }));
    if (!theirs) return ours;

    switch (rule) {
      case 'replace':
        return [theirs];
      case 'append':
        return [{ ...theirs, value: mergeLists(values.join(','), theirs.value) }];
      case 'repeat':
        return [
          ...ours,
          ...splitList(theirs.value).flatMap((value) => (values.includes(value) ? [] : { ...theirs, value })),
        ];
      case 'refuse':
        if (!values.includes(theirs.value)) {
          const message = `${this.program} --${name} cannot be ${values.length > 0 ? 'changed' : 'set'}. ${advice}`;
          this.context.findings.report('flag-refused', theirs.key, message);
        }
        return ours;
    }
  }

  private add(
    flags: Record<string, string | number | boolean | string[]>,
    rule: Rule,
    advice?: string,
    key?: Key,
  ): this {
    const { owner } = this.context;
    for (const [name, value] of Object.entries(flags)) {
      const earlier = this.ours.get(name);
      if (earlier) throw new Error(`${this.program} --${name} is set by both ${earlier.owner} and ${owner}`);
      this.ours.set(name, { values: [value].flat().map(String), rule, owner, advice, key });
    }
    return this;
  }
}

export function splitList(list: string): string[] {
  return list.split(',').flatMap((item) => item.trim() || []);
}

/**
 * Merges two comma-separated lists. The user's order is kept, since it has a meaning for some flags. Each item of ours
 * that the user lacks goes after the item of ours that precedes it. A label or a taint appears once, with the user's
 * value.
 */
function mergeLists(ours: string, theirs: string): string {
  const nameOf = (item: string) => item.replace(/^([\w./-]+)=[^:]*/, '$1');
  const merged = [...new Map(splitList(theirs).map((item) => [nameOf(item), item])).values()];
  let place = 0;
  for (const item of splitList(ours)) {
    const found = merged.findIndex((one) => nameOf(one) === nameOf(item));
    if (found < 0) merged.splice(place, 0, item);
    place = (found < 0 ? place : found) + 1;
  }
  return merged.join(',');
}

export function formatFlag({ name, value }: PlannedFlag): string {
  return `--${name}=${value}`;
}
