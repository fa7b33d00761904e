/** All that one program is told, by flags, a file's fields and variables alike, so that one rule judges all three. */
import { splitList } from '../../plan/flags';
import type { Code } from '../../spec/codes';
import type { Findings, Key } from '../../spec/findings';
import { parseAmount, parseBoolean, parseFloating, parseInteger, parseSeconds } from '../notations';
import type { Release } from '../releases';
import { identityOf } from './identities';

export interface Setting {
  /** A flag's name, or a field's dotted path. */
  readonly name: string;
  readonly source: 'flag' | 'field' | 'variable';
  /** As the user would look for it: `--max-pods`, `maxPods` or `ETCD_NAME`. */
  readonly spelling: string;
  /** Written as for a flag. Undefined if synth cannot know it, or it has been reported as of the wrong type. */
  readonly value?: string;
  /** The option that it comes from, if it is the user's. */
  readonly key?: Key;
}

/**
 * A program's settings, as the rules ask for them. Where a value is not known, a text or a switch is undefined, a list
 * is empty and a number is NaN. So a rule has to test for its fault, and not for what is right. It is then silent about
 * what it cannot know.
 */
export class Settings {
  private readonly winners = new Map<string, Setting>();

  constructor(
    readonly program: string,
    readonly release: Release,
    /** Each overrides those before it. */
    readonly all: readonly Setting[],
    private readonly findings: Findings,
    /** What to point at when none of the settings involved is the user's. */
    private readonly key: Key,
  ) {
    for (const setting of all) this.winners.set(identityOf(setting.name), setting);
  }

  given(name: string): Setting | undefined {
    return this.winners.get(identityOf(name));
  }

  /** Its value, or else the program's default. A field that has no flag has its default in `usual`. */
  text(name: string, usual = ''): string | undefined {
    const setting = this.given(name);
    return setting ? setting.value : (this.release.names.programs[this.program]?.defaults[name] ?? usual);
  }

  /** A number, or a duration in seconds. */
  number(name: string, usual = '0'): number {
    return numberIn(this.text(name, usual));
  }

  isOn(name: string, usual = 'false'): boolean | undefined {
    return parseBoolean(this.text(name, usual) ?? '');
  }

  /** Whether it has a value that is not empty, off or zero. */
  isSet(name: string): boolean {
    const text = this.given(name)?.value ?? '';
    const isAmount = this.release.names.programs[this.program]?.flags[name] === 'quantity';
    return text !== '' && parseBoolean(text) !== false && (isAmount ? parseAmount(text) : numberIn(text)) !== 0;
  }

  list(name: string): string[] {
    return splitList(this.text(name) ?? '');
  }

  pairs(name: string, separator = '='): Map<string, string> {
    return new Map(this.list(name).map((item) => splitPair(item, separator)));
  }

  /** Unlike other settings, the gates of a file and those of a flag add up. */
  gate(name: string): boolean | undefined {
    const settings = this.all.filter((one) => identityOf(one.name) === identityOf('feature-gates'));
    if (settings.some(({ value }) => value === undefined) || this.given('emulated-version')) return undefined;
    const given = new Map(settings.flatMap(({ value = '' }) => gatesIn(value)));
    const { names, run } = this.release;
    const { on, stage, locked } = names.gates?.[name] ?? {};
    if (locked) return on;
    // A release that was only read about may have turned on what was off.
    if (run !== this.release) return given.get(name) ?? (on === true && !given.has('AllBeta') ? true : undefined);
    return given.get(name) ?? (stage && given.get(stage === 'ALPHA' ? 'AllAlpha' : 'AllBeta')) ?? on;
  }

  /** Such as `--election-timeout (1000 by default)`. */
  describe(name: string, usual = ''): string {
    const { spelling = /[A-Z]/.test(name) ? name : `--${name}` } = this.given(name) ?? {};
    const text = this.text(name, usual);
    return text ? `${spelling} (${text}${this.given(name) ? '' : ' by default'})` : spelling;
  }

  subject({ source, spelling }: Setting): string {
    return `${this.program}${source === 'flag' ? '' : "'s"} ${spelling}`;
  }

  /**
   * Reports a fault. The message starts with the first of `names` and goes on with `rest`. Its place is the first of
   * those settings that the user has set.
   */
  report(code: Code, names: string | string[], rest: string): void {
    const [first = '', ...others] = [names].flat();
    const setting = this.given(first);
    const key = [first, ...others].map((name) => this.given(name)?.key).find(Boolean);
    this.say(code, key, `${setting ? this.subject(setting) : `${this.program} ${this.describe(first)}`} ${rest}.`);
  }

  conflict(names: string | string[], rest: string): void {
    this.report('flags-conflict', names, rest);
  }

  say(code: Code, key: Key | undefined, message: string): void {
    this.findings.report(code, key ?? this.key, message);
  }
}

export function numberIn(text = ''): number {
  return parseInteger(text) ?? parseFloating(text) ?? parseSeconds(text) ?? NaN;
}

export function splitPair(item: string, separator = '='): [name: string, value: string] {
  const [name = '', ...rest] = item.split(separator);
  return [name.trim(), rest.join(separator).trim()];
}

export function gatesIn(value: string): [string, boolean | undefined][] {
  const pairs = splitList(value).map((item) => splitPair(item.replace(/^kube:/, '')));
  return pairs.map(([name, on]) => [name, parseBoolean(on)]);
}
