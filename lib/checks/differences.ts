import { isDeepStrictEqual } from 'node:util';
import type { PlannedFile } from '../plan/model';
import type { GroupPlan } from '../plan/plan-cluster';
import { preview } from '../protocol/content';
import { isAgentsOwn, PATHS } from '../protocol/conventions';
import { placeholdersIn, shown } from '../spec/placeholders';

export interface GroupDifference {
  /** How running nodes take the change. Live files need neither. */
  readonly way?: 'in place' | 'replaced';
  /** Each of these is a line that starts with `+`, `-` or `~`. */
  readonly settings: string[];
  readonly flags: string[];
  readonly files: { readonly sign: string; readonly path: string; readonly live: boolean }[];
}

/** How one group of nodes differs between two plans. */
export function compareGroups(before: GroupPlan, after: GroupPlan): GroupDifference {
  const files = differences(filesOf(before), filesOf(after)).map(({ sign, name, from, to }) => ({
    sign,
    path: name,
    live: Boolean((to ?? from)?.live),
  }));
  const describe = ({ sign, name, from, to }: Difference<string>) =>
    shown(`${sign} ${name}: ${[from, to].filter((value) => value !== undefined).join(' -> ')}`);
  const launch = differences(launchSettingsOf(before), launchSettingsOf(after));
  const units = differences(unitsOf(before), unitsOf(after));
  const paths = [
    ...files.filter(({ live }) => !live).map(({ path }) => path),
    ...units.map(({ name }) => `${PATHS.units}/${name}`),
  ];
  // It is in the user data. It is not shown, because a URL can hold a password.
  const isNewMachine = launch.length > 0 || before.spec.proxy?.url !== after.spec.proxy?.url;
  const isInPlace = (path: string) => after.kind === 'masters' || (after.kind === 'workers' && isAgentsOwn(path));
  return {
    way: isNewMachine || !paths.every(isInPlace) ? 'replaced' : paths.length > 0 ? 'in place' : undefined,
    settings: [...launch, ...units, ...differences(sizeOf(before), sizeOf(after))].map(describe),
    flags: differences(flagsOf(before), flagsOf(after)).map(describe),
    files,
  };
}

interface Difference<T> {
  readonly sign: string;
  readonly name: string;
  readonly from?: T;
  readonly to?: T;
}

function differences<T>(before: Map<string, T>, after: Map<string, T>): Difference<T>[] {
  return [...new Set([...before.keys(), ...after.keys()])].sort().flatMap((name) => {
    const [from, to] = [before.get(name), after.get(name)];
    return isDeepStrictEqual(from, to)
      ? []
      : { sign: from === undefined ? '+' : to === undefined ? '-' : '~', name, from, to };
  });
}

function filesOf({ files, leaves }: GroupPlan) {
  const essence = ({ content, mode, uid, gid, live }: PlannedFile) => {
    // A download is the same whichever address it comes from, and a certificate is what it is issued for.
    const bytes = content.kind === 'download' ? Buffer.from(content.sha256) : preview(content);
    const issued = live
      ? placeholdersIn(JSON.stringify(content)).filter(({ kind }) => kind === 'leaf-certificate')
      : [];
    return { bytes, mode, uid, gid, live, leaves: issued.map(({ name }) => leaves[name]) };
  };
  return new Map(files.map((file) => [file.path, essence(file)]));
}

function flagsOf({ programs }: GroupPlan): Map<string, string> {
  const flags = new Map<string, string>();
  for (const program of programs) {
    for (const { name, value } of program.flags) {
      const id = `${program.name} --${name}`;
      flags.set(id, flags.has(id) ? `${flags.get(id)} ${value}` : value);
    }
  }
  return flags;
}

function launchSettingsOf({ machine, spec }: GroupPlan): Map<string, string> {
  const { instanceType, image, rootVolumeGiB } = machine;
  const settings = {
    instanceType,
    image,
    rootVolumeGiB,
    spot: 'spot' in machine && machine.spot === true,
    bootTimeout: `${spec.seconds.bootTimeout}s`,
  };
  return new Map(Object.entries(settings).map(([name, value]) => [name, String(value)]));
}

function unitsOf({ units }: GroupPlan): Map<string, string> {
  return new Map(units.map((unit) => [unit, 'started']));
}

function sizeOf({ machine }: GroupPlan): Map<string, string> {
  return new Map(
    Object.entries(machine).flatMap(([name, value]) =>
      ['min', 'max', 'count'].includes(name) ? [[name, String(value)]] : [],
    ),
  );
}
