/** Writes `assets/flags/` by asking the real binaries. It needs what the boot tests need. */
import { execFile, spawn } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { FlagTable, FlagType } from '../lib/checks/flag-tables';
import { run, stop, until } from '../lib/rehearsal/processes';
import { runSealed } from '../lib/rehearsal/seal';
import { KUBERNETES_VERSIONS } from '../lib/rehearsal/tools';
import { guestSystem, kubernetesPrograms } from '../lib/rehearsal/tools/packages';
import { FORMER_FLAGS, FORMER_GATES, FORMER_PLUGINS } from './former-names';
import { prepareHost } from './host';

const VERSIONS = KUBERNETES_VERSIONS.toReversed();
const PROGRAMS = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'kubelet'];
const OUT = 'assets/flags';

const TYPES: [RegExp, FlagType][] = [
  [/^$/, 'bool'],
  [/^(u?int\d*|Level)$/, 'int'],
  [/^float/, 'float'],
  [/^duration$/, 'duration'],
  [/^ip$/, 'ip'],
  [/^portRange$/, 'port-range'],
  [/^mapStringBool$/, 'switches'],
];

/** All that a command prints, however it ends. */
function ask(program: string, ...args: string[]): Promise<string> {
  return new Promise((resolve) => execFile(program, args, { timeout: 20_000 }, (_, out, err) => resolve(out + err)));
}

function flagsInHelp(help: string): Record<string, FlagType> {
  const rows = [...help.matchAll(/^ {2,6}(?:-\w, )?--([\w.-]+)(?: (\S+))?(?: {2,}|$)/gm)];
  return Object.fromEntries(
    rows.map(([, name = '', type = '']) => [name, TYPES.find(([is]) => is.test(type))?.[1] ?? 'text']),
  );
}

/** A flag's type, from how the program refuses nonsense for it. Undefined if it has no such flag. */
async function probe(program: string, name: string): Promise<FlagType | undefined> {
  const [complaint = ''] =
    (await ask(program, `--${name}=nonsense`, '--no-such-flag')).match(/^.*(invalid|unknown flag|not defined).*$/m) ??
    [];
  if (new RegExp(`(unknown flag|not defined): --?${name}("|$)`).test(complaint)) return undefined;
  if (/ParseBool|invalid boolean/.test(complaint)) return 'bool';
  if (complaint.includes('invalid duration')) return 'duration';
  if (/Parse(Int|Uint)/.test(complaint)) return 'int';
  if (!complaint.includes('parse error')) return 'text';
  // Go's own flag package says no more than that.
  const takes = async (value: string) =>
    !(await ask(program, `--${name}=${value}`, '--no-such-flag')).includes('parse error');
  return (await takes('1s')) ? 'duration' : (await takes('0.5')) ? 'float' : 'int';
}

/** Help hides deprecated flags that still work, so each other name that we know of is tried as well. */
async function programTable(program: string, listed: Record<string, FlagType>, candidates: string[]) {
  const flags = { ...listed };
  const removed: string[] = [];
  for (const name of new Set(candidates.filter((one) => !(one in listed)))) {
    const type = await probe(program, name);
    if (type) flags[name] = type;
    else removed.push(name);
  }
  return { flags: Object.fromEntries(Object.entries(flags).sort()), removed: removed.sort() };
}

/** Help hides the gates that are stable or deprecated. A running component's metrics list them all. */
async function featureGates(scheduler: string): Promise<Record<string, boolean | null>> {
  const offline = ['--master=http://127.0.0.1:1', '--authentication-skip-lookup'];
  const server = spawn(scheduler, [...offline, '--authorization-always-allow-paths=/metrics'], { stdio: 'ignore' });
  const metrics = await until('metrics', () => run(['curl', '-fsk', 'https://127.0.0.1:10259/metrics']), 30).finally(
    () => stop(server),
  );

  const gates: Record<string, boolean | null> = {};
  for (const [, name = '', enabled] of metrics.matchAll(/^kubernetes_feature_enabled\{name="(\w+)".*\} (\d)/gm)) {
    const opposite = `--feature-gates=${name}=${enabled === '0'}`;
    const answer = await ask(scheduler, ...offline, opposite, '--secure-port=0', '--write-config-to=/dev/null');
    gates[name] = answer.includes('feature is locked') ? enabled === '1' : null;
  }
  return gates;
}

function namesAfter(help: string, lead: RegExp): string[] {
  return [...help.matchAll(new RegExp(`${lead.source} ([\\w, ]+)\\.`, 'g'))].flatMap(([, list = '']) =>
    list.split(', '),
  );
}

function write(name: string, table: FlagTable): void {
  mkdirSync(OUT, { recursive: true });
  writeFileSync(join(OUT, `${name}.json`), `${JSON.stringify(table, null, 1)}\n`);
}

async function writeKubernetesTables(): Promise<void> {
  let previous: FlagTable | undefined;
  for (const version of VERSIONS) {
    const folder = await kubernetesPrograms(version);
    const programs: FlagTable['programs'] = {};
    for (const name of PROGRAMS) {
      const earlier = [...(FORMER_FLAGS[name] ?? []), ...Object.keys(previous?.programs[name]?.flags ?? {})];
      programs[name] = await programTable(
        join(folder, name),
        flagsInHelp(await ask(join(folder, name), '--help')),
        earlier,
      );
    }

    const help = await ask(join(folder, 'kube-apiserver'), '--help');
    const plugins = [...new Set(namesAfter(help, /list of admission plugins:/))];
    const gates = await featureGates(join(folder, 'kube-scheduler'));
    previous = {
      programs,
      plugins,
      removedPlugins: [...new Set([...FORMER_PLUGINS, ...(previous?.plugins ?? [])])].filter(
        (one) => !plugins.includes(one),
      ),
      gates,
      removedGates: [...new Set([...FORMER_GATES, ...Object.keys(previous?.gates ?? {})])].filter(
        (one) => !(one in gates),
      ),
      ciphers: namesAfter(help, /(?:Preferred|Insecure) values:/),
    };
    write(`kubernetes-${version.replace(/\.\d+$/, '')}`, previous);
  }
}

async function writeEtcdTable(): Promise<void> {
  const etcd = join(await guestSystem(), 'extras/usr/bin/etcd');
  const named = [...(await ask(etcd, '--help')).matchAll(/^ +--([\w-]+)/gm)].flatMap(([, name]) => name ?? []);
  const { flags } = await programTable(etcd, {}, [...named, ...(FORMER_FLAGS.etcd ?? [])]);
  write(`etcd-${/\d+\.\d+/.exec(await ask(etcd, '--version'))?.[0]}`, { programs: { etcd: { flags, removed: [] } } });
}

async function main(): Promise<void> {
  if (process.argv.includes('--sealed')) {
    await run(['ip', 'link', 'set', 'lo', 'up']);
    await Promise.all([writeKubernetesTables(), writeEtcdTable()]);
    return;
  }
  await prepareHost();
  await guestSystem();
  for (const version of VERSIONS) await kubernetesPrograms(version);
  process.exitCode = await runSealed([process.execPath, ...process.execArgv, __filename, '--sealed']);
}

void main();
