/** Checks that each flag, feature gate and admission plugin is one that the release has. */
import { splitList } from '../../plan/flags';
import type { Code } from '../../spec/codes';
import { closestTo } from '../../spec/findings';
import type { Release } from '../releases';
import { identityOf } from './identities';
import { gatesIn, type Setting, type Settings } from './settings';

type Fault = [code: Code, message: string];

/** The names that a release has and had of one sort. */
interface Vocabulary {
  readonly known: readonly string[];
  readonly removed?: readonly string[];
  /** The removed names, as the newest release whose programs were run knows them. */
  readonly removedInRun?: readonly string[];
  readonly prefix?: string;
}

export function nameFaults(settings: Settings, setting: Setting): Fault[] {
  const { program, release } = settings;
  const { name, source, value = '' } = setting;
  const subject = settings.subject(setting);
  const { flags = {}, removed } = release.names.programs[program] ?? {};

  if (source !== 'field' && !Object.hasOwn(flags, name)) {
    const known = Object.keys(flags);
    if (source === 'variable')
      return [['input-ignored', `${subject} is for no flag of ${release.name}.${closestTo(name, known, '--')}`]];
    const removedInRun = release.run.names.programs[program]?.removed;
    return [absence(subject, name, { known, removed, removedInRun, prefix: '--' }, release)];
  }
  if (identityOf(name) === identityOf('feature-gates') && release.names.gates)
    return gatesIn(value).flatMap(([gate, on]) =>
      gateFaults(`The feature gate ${gate} in ${subject}`, gate, on, settings),
    );
  if (!name.endsWith('able-admission-plugins')) return [];

  const { plugins: known = [], removedPlugins } = release.names;
  const vocabulary = { known, removed: removedPlugins, removedInRun: release.run.names.removedPlugins };
  return splitList(value)
    .filter((plugin) => !known.includes(plugin))
    .map((plugin) => absence(`The admission plugin ${plugin} in ${subject}`, plugin, vocabulary, release));
}

function gateFaults(subject: string, name: string, on: boolean | undefined, settings: Settings): Fault[] {
  const { release } = settings;
  const { gates = {}, removedGates: removed } = release.names;
  if (name === 'AllAlpha' || name === 'AllBeta' || on === undefined) return [];
  const gate = Object.hasOwn(gates, name) ? gates[name] : undefined;
  if (!gate) {
    const vocabulary = { known: Object.keys(gates), removed, removedInRun: release.run.names.removedGates };
    return [absence(subject, name, vocabulary, release)];
  }
  // A program that emulates an earlier release has that release's locks.
  if (!gate.locked || gate.on === on || settings.given('emulated-version')) return [];
  const basis = release.run.names.gates?.[name]?.locked ? '' : basisOf(release);
  return [['flag-value-invalid', `${subject} is locked to ${gate.on} in ${release.tabled.name}. Remove it.${basis}`]];
}

/** What to say of a name that the table does not have. */
export function absence(subject: string, name: string, vocabulary: Vocabulary, release: Release): Fault {
  const { known, removed, removedInRun, prefix } = vocabulary;
  if (removed?.includes(name)) {
    const basis = removedInRun?.includes(name) ? '' : basisOf(release);
    return ['flag-removed', `${subject} was removed, and ${release.name} does not start with it. Remove it.${basis}`];
  }
  const closest = closestTo(name, known, prefix);
  if (release.basis !== 'none')
    return [
      'flag-unknown',
      `${subject} does not exist in ${release.name}.${closest || ' Remove it.'}${basisOf(release)}`,
    ];
  const cause = `does not exist in ${release.tabled.name}, and we have no table for ${release.name}`;
  return ['flag-unverified', `${subject} ${cause}.${closest || ' Check that it is new.'}`];
}

/** A sentence for a finding that rests on a table which no program has confirmed. */
export function basisOf({ tabled, run }: Release): string {
  if (tabled === run) return '';
  return ` What changed from ${run.name} to ${tabled.name} was read and not run; acknowledge this if you know better.`;
}
