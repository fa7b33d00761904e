/** Checks one program's settings against its release's tables, and then against its rules. */
import type { ClusterSpec } from '../../spec/cluster-spec';
import type { Key } from '../../spec/findings';
import type { NodeView } from '../node-view';
import type { Release } from '../releases';
import { identityOf } from './identities';
import { nameFaults } from './names';
import type { Rules, ValueRule } from './rule';
import { numberIn, type Setting, Settings } from './settings';
import { TYPES } from './types';

export interface Program {
  readonly name: string;
  readonly release: Release;
  readonly rules: readonly Rules[];
  readonly given: readonly Setting[];
  /** The option that configures it. */
  readonly key: Key;
}

export function judge({ name, release, rules, given, key }: Program, node: NodeView, spec: ClusterSpec): void {
  const view = (all: readonly Setting[]) => new Settings(name, release, all, node.findings, key);
  const asGiven = view(given);
  const valueRules = rules.flatMap(({ values = {} }) => Object.entries(values));
  const own = new Map(valueRules.map(([setting, rule]) => [identityOf(setting), rule]));

  // A value that is wrong by itself is reported once, and is unknown to the rules between values.
  const settings = view(
    given.map((one) => (isSound(asGiven, one, own.get(identityOf(one.name))) ? one : { ...one, value: undefined })),
  );
  reportOverridden(settings);
  for (const [setting, gate] of rules.flatMap(({ gates = {} }) => Object.entries(gates))) {
    if (settings.isSet(setting) && settings.gate(gate) === false)
      settings.conflict([setting, 'feature-gates'], `needs the feature gate ${gate}. Turn it on in --feature-gates`);
  }
  for (const relation of rules.flatMap(({ relations = [] }) => relations)) relation(settings, { node, spec });
}

function reportOverridden(settings: Settings): void {
  for (const field of settings.all.filter(({ source, key }) => source === 'field' && key)) {
    const winner = settings.given(field.name);
    const addsUp = identityOf(field.name) === identityOf('feature-gates');
    if (winner?.source !== 'flag' || winner.key || winner.value === field.value || addsUp) continue;
    const message = `${settings.subject(field)} has no effect where we pass ${winner.spelling}, which overrides it.`;
    settings.say('input-ignored', field.key, `${message} Remove it, or give it as that flag.`);
  }
}

/** Reports what is wrong with a setting by itself, or why that cannot be known. */
function isSound(settings: Settings, setting: Setting, rule?: ValueRule): boolean {
  const { key, value } = setting;
  const faults = nameFaults(settings, setting);
  const fault = faults.length === 0 && value !== undefined && valueFault(settings, setting, value, rule);
  if (fault) faults.push(['flag-value-invalid', `${settings.subject(setting)} ${fault}.`]);
  for (const [code, message] of faults) settings.say(code, key, message);

  const doubt = faults.length === 0 && key?.at(-2) === 'flags' && doubtAbout(settings, setting);
  if (doubt) settings.say('not-checked', key, doubt);
  return faults.length === 0;
}

function valueFault(settings: Settings, setting: Setting, value: string, rule?: ValueRule): ReturnType<ValueRule> {
  const { program, release } = settings;
  const { name, source } = setting;
  // A field's type is judged with its file.
  const type =
    source === 'field' ? 'text' : name === 'feature-gates' ? 'switches' : release.names.programs[program]?.flags[name];
  const wrongType = TYPES[type ?? 'text'](value, settings);
  // The program judges only the value that wins.
  if (wrongType || (source === 'field' && settings.given(name) !== setting)) return wrongType;

  const bound = release.bounds[program]?.[name];
  const isOutside = bound === 'positive' ? numberIn(value) <= 0 : bound && numberIn(value) < 0;
  return (
    rule?.(value, settings) ||
    (isOutside && `takes ${bound === 'positive' ? 'more than 0' : '0 or more'}, not ${value}`)
  );
}

function doubtAbout(settings: Settings, setting: Setting): string | undefined {
  const { basis, name, tabled } = settings.release;
  if (setting.value === undefined) return `The value of ${settings.subject(setting)} is only known at deploy.`;
  return basis === 'none'
    ? `${settings.subject(setting)} is right for ${tabled.name}. We have no table for ${name}.`
    : undefined;
}
