import type { Changes, Gate, Names, ProgramFlags } from './tables';

/** The names of a release, from those of the release before it. */
export function changed(names: Names, { flags = {}, gates = {}, plugins = {} }: Changes): Names {
  const programs = Object.entries(names.programs).map(([program, before]): [string, ProgramFlags | undefined] => {
    const { added, removed = [] } = flags[program] ?? {};
    return [
      program,
      before && {
        ...before,
        flags: without({ ...before.flags, ...added }, removed),
        removed: [...before.removed, ...removed],
      },
    ];
  });
  const added = (gates.added ?? []).map((name): [string, Gate] => [name, {}]);
  const locked = Object.entries(gates.locked ?? {}).map(([name, on]): [string, Gate] => [name, { on, locked: true }]);
  return {
    ...names,
    programs: Object.fromEntries(programs),
    gates: names.gates && without({ ...names.gates, ...Object.fromEntries([...added, ...locked]) }, gates.removed),
    removedGates: [...(names.removedGates ?? []), ...(gates.removed ?? [])],
    plugins: [...(names.plugins ?? []), ...(plugins.added ?? [])].filter((one) => !plugins.removed?.includes(one)),
    removedPlugins: [...(names.removedPlugins ?? []), ...(plugins.removed ?? [])],
  };
}

function without<T>(record: Record<string, T>, names: readonly string[] = []): Record<string, T> {
  return Object.fromEntries(Object.entries(record).filter(([name]) => !names.includes(name)));
}
