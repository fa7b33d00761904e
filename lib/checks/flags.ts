import type { PlannedFlag } from '../plan/model';
import type { ClusterSpec } from '../spec/cluster-spec';
import type { Code } from '../spec/codes';
import { closestTo } from '../spec/findings';
import { isDeployTime } from '../spec/placeholders';
import { flagConflicts } from './flag-conflicts';
import { type Reference, referenceFor } from './flag-tables';
import { valueFault } from './flag-values';
import { splitList } from '../plan/flags';
import type { NodeView } from './node-view';

type Fault = [code: Code, message: string];

/** Each flag exists in the chosen release, has a value of its type, and goes with the others. */
export function checkFlags({ consumers, findings }: NodeView, spec: ClusterSpec): void {
  for (const { name: program, flags: all, file, container } of consumers.filter(({ isOurs }) => isOurs)) {
    // The log wrapper's own flags come before the executable, with one dash.
    const flags = all.filter(({ name }) => !container || container.words.some((word) => word.startsWith(`--${name}=`)));
    const reference = referenceFor(program, spec);

    for (const flag of flags) {
      const key = flag.key ?? file.origin.key;
      const faults = reference ? flagFaults(program, flag, reference) : [];
      for (const [code, message] of faults) findings.report(code, key, message);
      const doubt = flag.key && faults.length === 0 && doubtAbout(program, flag, reference);
      if (doubt) findings.report('not-checked', key, doubt);
    }
    for (const { flag, message } of flagConflicts(program, flags)) {
      findings.report('flags-conflict', flag.key ?? file.origin.key, `${program} --${flag.name} ${message}.`);
    }
  }
}

function doubtAbout(program: string, { name, value, key }: PlannedFlag, reference?: Reference): string | undefined {
  // An option that stands for a flag is ours to get right.
  if (key?.[1] !== 'flags') return undefined;
  if (!reference) return `${program} --${name} is not checked: we have no table of that program's flags.`;
  if (isDeployTime(value)) return `The value of ${program} --${name} is only known at deploy.`;
  if (reference.release === reference.tableRelease) return undefined;
  return `${program} --${name} is right for ${reference.tableRelease}. We have no table for ${reference.release}.`;
}

function flagFaults(program: string, { name, value }: PlannedFlag, reference: Reference): Fault[] {
  const { table } = reference;
  const { flags = {}, removed = [] } = table.programs[program] ?? {};
  const subject = `${program} --${name}`;
  const type = Object.hasOwn(flags, name) ? flags[name] : undefined;
  if (!type) return [absence(subject, name, Object.keys(flags), removed, reference, '--')];
  if (isDeployTime(value) || value.includes('$(') || value.includes('${KUBESEED_')) return [];

  const fault = valueFault(program, name, type, value, table);
  if (fault) return [['flag-value-invalid', `${subject} ${fault}.`]];
  if (name === 'feature-gates' && table.gates)
    return splitList(value).flatMap((gate) => gateFaults(subject, gate, reference));
  if (!name.endsWith('able-admission-plugins')) return [];
  const { plugins = [], removedPlugins = [] } = table;
  return splitList(value)
    .filter((plugin) => !plugins.includes(plugin))
    .map((plugin) =>
      absence(`The admission plugin ${plugin} in ${subject}`, plugin, plugins, removedPlugins, reference),
    );
}

function gateFaults(subject: string, setting: string, reference: Reference): Fault[] {
  const { gates = {}, removedGates = [] } = reference.table;
  const [name = '', value = ''] = setting.replace(/^kube:/, '').split(/\s*=\s*/);
  const gate = `The feature gate ${name} in ${subject}`;
  if (name === 'AllAlpha' || name === 'AllBeta') return [];
  if (!Object.hasOwn(gates, name)) return [absence(gate, name, Object.keys(gates), removedGates, reference)];

  const locked = gates[name];
  if (typeof locked !== 'boolean' || locked === /^(1|t|true)$/i.test(value)) return [];
  return [['flag-value-invalid', `${gate} is locked to ${locked} in ${reference.tableRelease}. Remove it.`]];
}

/** What to say of a name that the table does not have. A newer release than the table's may have added it. */
function absence(
  subject: string,
  name: string,
  known: string[],
  removed: string[],
  reference: Reference,
  prefix = '',
): Fault {
  const { release, tableRelease } = reference;
  if (removed.includes(name))
    return ['flag-removed', `${subject} was removed, and ${release} does not start with it. Remove it.`];
  const closest = closestTo(name, known, prefix);
  return release === tableRelease
    ? ['flag-unknown', `${subject} does not exist in ${release}.${closest || ' Remove it.'}`]
    : [
        'flag-unverified',
        `${subject} does not exist in ${tableRelease}, and we have no table for ${release}.${closest || ' Check that it is new.'}`,
      ];
}
