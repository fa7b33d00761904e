/** A program's flags, with their types and defaults. */
import type { FlagType, ProgramFlags } from '../../lib/checks/releases/tables';
import { ask } from './ask';

const TYPES: [RegExp, FlagType][] = [
  [/^$/, 'bool'],
  [/^(int32|Level)$/, 'int32'],
  [/^int(64)?$/, 'int'],
  [/^uint\d*$/, 'uint'],
  [/^float/, 'float'],
  [/^duration$/, 'duration'],
  [/^quantity$/, 'quantity'],
  [/^ip$/, 'ip'],
  [/^portRange$/, 'port-range'],
  [/^mapStringBool$/, 'switches'],
];

/** Help hides deprecated flags that still work, so each of the `candidates` that it lacks is tried as well. */
export async function kubernetesFlags(program: string, candidates: string[]): Promise<ProgramFlags> {
  const table: ProgramFlags = { flags: {}, defaults: {}, removed: [] };
  for (const entry of (await ask(program, '--help'))
    .split(/^ {2,6}(?:-\w, )?--(?=[\w.-]+(?: \S+)?(?: {2,}|$))/m)
    .slice(1)) {
    const [, name = '', type = ''] = /^([\w.-]+)(?: (\S+))?/.exec(entry) ?? [];
    // Where a flag's description quotes a word, help shows that word in place of the type.
    const other = /^[A-Z]/.test(type) && (await probe(program, name));
    table.flags[name] = TYPES.find(([pattern]) => pattern.test(type))?.[1] ?? (other || 'text');
    const [, usual] = /\(default ["[]?(.*?)["\]]?\)(?: \(DEPRECATED.*)?$/m.exec(entry) ?? [];
    if (usual) table.defaults[name] = usual;
  }
  return withProbed(program, table, candidates);
}

/** etcd's help is written by hand, and gives no types. */
export async function etcdFlags(program: string, candidates: string[]): Promise<ProgramFlags> {
  const rows = [...(await ask(program, '--help')).matchAll(/^ +--([\w-]+)(?: '?([\w.]+)'?$)?/gm)];
  const defaults = Object.fromEntries(rows.flatMap(([, name = '', usual]) => (usual ? [[name, usual]] : [])));
  const names = [...rows.flatMap(([, name]) => name ?? []), ...candidates];
  return { ...(await withProbed(program, { flags: {}, defaults, removed: [] }, names)), removed: [] };
}

async function withProbed(program: string, table: ProgramFlags, candidates: string[]): Promise<ProgramFlags> {
  const [flags, removed] = [{ ...table.flags }, [] as string[]];
  for (const name of new Set(candidates.filter((one) => !(one in flags)))) {
    const type = await probe(program, name);
    if (type) flags[name] = type;
    else removed.push(name);
  }
  return { ...table, flags: Object.fromEntries(Object.entries(flags).sort()), removed: removed.sort() };
}

/** A flag's type, from how the program refuses nonsense for it. Undefined if it has no such flag. */
async function probe(program: string, name: string): Promise<FlagType | undefined> {
  const complaintAbout = async (value: string) =>
    /^.*(invalid|unknown flag|not defined).*$/m.exec(await ask(program, `--${name}=${value}`, '--no-such-flag'))?.[0] ??
    '';
  const complaint = await complaintAbout('nonsense');
  if (new RegExp(`(unknown flag|not defined): --?${name}("|$)`).test(complaint)) return undefined;
  if (/ParseBool|invalid boolean/.test(complaint)) return 'bool';
  if (complaint.includes('invalid duration')) return 'duration';
  if (complaint.includes('ParseUint')) return 'uint';
  if (complaint.includes('ParseInt')) return 'int';
  if (!complaint.includes('parse error')) return 'text';

  // Go's own flag package says no more than that.
  const samples: [string, FlagType][] = [
    ['1s', 'duration'],
    ['0.5', 'float'],
    ['-1', 'int'],
  ];
  for (const [value, type] of samples) if (!(await complaintAbout(value)).includes('parse error')) return type;
  return 'uint';
}
