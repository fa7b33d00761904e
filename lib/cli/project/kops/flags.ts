/** kops has a field for each flag of a component. Most are the flag's name in camel case. */
import { splitList } from '../../../plan/flags';
import type { Section } from './draft';
import type { Setting } from './setting';
import type { Target } from './target';

export interface Component {
  readonly program: string;
  /** The key of its options in `cluster.yaml`. */
  readonly key: string;
}

/** The fields whose flag has another name, as kops's own types tag them. */
const RENAMED = new Map<string, string>(
  Object.entries({
    logLevel: 'v',
    logFormat: 'logging-format',
    enableProfiling: 'profiling',
    auditLogMaxBackups: 'audit-log-maxbackup',
    appendAdmissionPlugins: 'enable-admission-plugins',
    admissionControl: 'enable-admission-plugins',
    experimentalClusterSigningDuration: 'cluster-signing-duration',
    leaderElectRenewDeadlineDuration: 'leader-elect-renew-deadline',
    imageGCHighThresholdPercent: 'image-gc-high-threshold',
    imageGCLowThresholdPercent: 'image-gc-low-threshold',
    kubeconfigPath: 'kubeconfig',
    registryPullQPS: 'registry-qps',
    taints: 'register-with-taints',
    volumePluginDirectory: 'volume-plugin-dir',
  }),
);

/** One item of a flag's comma-separated value, or the whole value. */
interface Part {
  readonly flag: string;
  readonly text: string;
  readonly source: Setting;
}

/** Carries over each field that stands for a flag. `spelledAs` is the program whose table of flags to use. */
export function importFlags(
  fields: Setting[],
  { program, key }: Component,
  section: Section,
  target: Target,
  spelledAs = program,
): void {
  const parts = fields.filter((field) => !field.isAccountedFor).flatMap((field) => partsOf(field, spelledAs, target));
  const wanted = parts.filter((part) => !leaveIfRemoved(part, target) && !leaveIfOurs(part, program, target));
  const flags = Object.fromEntries(
    wanted.map(({ flag }) => [
      flag,
      [...new Set(wanted.filter((one) => one.flag === flag).map(({ text }) => text))].join(','),
    ]),
  );
  if (wanted.length === 0) return;

  const options = key.split('.').reduceRight<Record<string, unknown>>((inner, name) => ({ [name]: inner }), { flags });
  const refusals = target.errorsOf(options).filter(({ code }) => code === 'flag-refused');
  for (const { flag, source } of wanted) {
    const refusal = refusals.find((one) => one.key.at(-1) === flag);
    if (refusal) source.leave('not supported', refusal.message);
    else section.setEntry(`${key}.flags`, flag, flags[flag], source);
  }
}

function partsOf(field: Setting, program: string, { release }: Target): Part[] {
  const { flags = {}, removed = [] } = release.names.programs[program] ?? {};
  const letters = (name: string) => name.replaceAll('-', '').toLowerCase();
  const isNamed = (flag: string) => letters(flag) === letters(RENAMED.get(field.name) ?? field.name);
  const flag = Object.keys(flags).find(isNamed);
  if (!flag) {
    const old = removed.find(isNamed);
    if (old) field.leave('obsolete', `${release.name} has no --${old}.`);
    return [];
  }
  const part = (source: Setting, prefix = '') =>
    source.spelled === undefined ? [] : [{ flag, text: prefix + source.spelled, source }];
  return [
    ...part(field),
    ...field.items.flatMap((item) => part(item)),
    ...field.fields.flatMap((entry) => part(entry, `${entry.name}=`)),
  ];
}

function leaveIfRemoved({ flag, text, source }: Part, { release, isUpgrade }: Target): boolean {
  const { gates = {}, removedGates = [], plugins = [], removedPlugins = [] } = release.names;
  const name = text.replace(/=.*/, '');
  // An older cluster has run with the name, so one that the release lacks is no slip of the pen.
  const isGone = (known: string[], removed: string[]) => removed.includes(name) || (isUpgrade && !known.includes(name));
  const isRemoved =
    flag === 'feature-gates'
      ? isGone([...Object.keys(gates), 'AllAlpha', 'AllBeta'], removedGates)
      : flag.endsWith('able-admission-plugins') && isGone(plugins, removedPlugins);
  if (isRemoved) source.leave('obsolete', `${release.name} has no ${name}.`);
  return isRemoved;
}

function leaveIfOurs({ flag, text, source }: Part, program: string, target: Target): boolean {
  const ours = target.ourFlag(program, flag);
  const isOurs = ours === text || (flag === 'enable-admission-plugins' && splitList(ours ?? '').includes(text));
  if (isOurs) source.leave('already the default', `${program} has it in --${flag}.`);
  return isOurs;
}
