/** The forms that a program's rules take, and the small rules that many settings share. */
import { splitList } from '../../plan/flags';
import { PORTS } from '../../protocol/conventions';
import type { ClusterSpec } from '../../spec/cluster-spec';
import { closestTo } from '../../spec/findings';
import type { NodeView } from '../node-view';
import { numberIn, type Settings } from './settings';

/** What is wrong with a value, as the rest of a sentence that starts with the setting's name. */
export type ValueRule = (value: string, settings: Settings) => string | false | undefined;

/** A rule between several settings, or between a setting and the node. */
export type Relation = (settings: Settings, context: { node: NodeView; spec: ClusterSpec }) => void;

/** A setting is named by its flag, or by its field if it has no flag. */
export interface Rules {
  readonly values?: Record<string, ValueRule>;
  /** The feature gate that each setting needs, once it is set. */
  readonly gates?: Record<string, string>;
  readonly relations?: Relation[];
}

export function takes(expected: string, test: RegExp | ((value: string) => unknown)): ValueRule {
  return (value) =>
    !(test instanceof RegExp ? test.test(value) : test(value)) && `takes ${expected}, not ${JSON.stringify(value)}`;
}

export function oneOf(...choices: string[]): ValueRule {
  return (value) => {
    if (choices.includes(value)) return undefined;
    const wayOut = closestTo(value, choices) || ` It takes ${choices.filter(Boolean).join(', ')}.`;
    return `does not take ${value || 'an empty value'}.${wayOut.slice(0, -1)}`;
  };
}

/** The bounds are numbers, or durations such as `1h`. */
export function between(least: number | string, most: number | string = Infinity): ValueRule {
  const [low, high] = [least, most].map((bound) => (typeof bound === 'string' ? numberIn(bound) : bound));
  return (value) =>
    (numberIn(value) < Number(low) || numberIn(value) > Number(high)) &&
    `takes ${least} ${most === Infinity ? 'or more' : `to ${most}`}, not ${value}`;
}

/** For a setting that zero turns off, or leaves at its default. */
export function zeroOr(rule: ValueRule): ValueRule {
  return (value, settings) => numberIn(value) !== 0 && rule(value, settings);
}

/** For a setting that the program reads only once another is set. */
export function usedWith(other: string, rule: ValueRule): ValueRule {
  return (value, settings) => settings.given(other) && rule(value, settings);
}

/** A comma-separated list. */
export function each(rule: ValueRule): ValueRule {
  return (value, settings) =>
    splitList(value)
      .map((item) => rule(item, settings))
      .find(Boolean);
}

export function allOf(...rules: ValueRule[]): ValueRule {
  return (value, settings) => rules.map((rule) => rule(value, settings)).find(Boolean);
}

export const noneTwice: ValueRule = (value) => {
  const twice = splitList(value).find((item, index, all) => all.indexOf(item) !== index);
  return twice && `has ${twice} twice. Keep one`;
};

export const port = between(0, 65_535);

/** The setting `name` is of no use, or stops the program, unless `other` is set too. */
export function needs(name: string, other: string): Relation {
  return (settings) => {
    if (settings.isSet(name) && settings.text(other) === '')
      settings.conflict(name, `needs ${settings.describe(other)}. Set both`);
  };
}

/** A setting that gives a port, or addresses with ports, to listen on. `own` is the one that we would give it. */
export function listens(name: string, own?: number): Relation {
  return (settings) => {
    const ports = settings.list(name).map((address) => Number(/\d+$/.exec(address)?.[0]));
    const taken = ports.find((one) => one !== own && one !== PORTS.vxlan && Object.values(PORTS).includes(one));
    if (taken) settings.report('port-conflict', name, `takes the port ${taken}, which a master needs. Choose another`);
  };
}

/** Refuses flags with which the program does one job and exits, instead of serving. */
export function oneOff(...names: string[]): Relation {
  return (settings) => {
    for (const name of names.filter((one) => settings.isSet(one)))
      settings.report('flag-value-invalid', name, 'makes it exit instead of serving. Remove it');
  };
}

export function excludes(name: string, others: RegExp): Relation {
  return (settings) => {
    const [first, second] = [settings.given(name), settings.all.find((one) => others.test(one.name))];
    if (!first || !second) return;
    const [subject, other] = first.key ? [first, second] : [second, first];
    settings.conflict(subject.name, `cannot be used together with ${other.spelling}. Remove it`);
  };
}
