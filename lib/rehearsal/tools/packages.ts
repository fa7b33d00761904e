/** Real programs, from Debian and conda-forge. */
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { PATHS } from '../../protocol/conventions';
import { required } from '../../required';
import { run } from '../processes';
import { cached } from './cache';

const MICROMAMBA = ['micromamba', 'create', '--yes', '--override-channels', '--channel=conda-forge'];

/** The `bin` folder of some conda-forge packages. The folder has moved, so a script's first line is of no use. */
export async function condaPrograms(
  name: string,
  packages: string[],
  { withDependencies = false } = {},
): Promise<string> {
  const folder = await cached(name, packages, (draft) =>
    run([...MICROMAMBA, ...(withDependencies ? [] : ['--no-deps']), `--prefix=${join(draft, 'env')}`, ...packages]),
  );
  return join(folder, 'env', 'bin');
}

export function kubernetesPrograms(version: string): Promise<string> {
  const packages = ['server', 'node', 'client'].map((part) => `kubernetes-${part}=${version}`);
  return condaPrograms(`kubernetes-${version}`, packages);
}

export const GUEST = [
  'systemd',
  'systemd-sysv',
  'dbus',
  'cloud-init',
  'curl',
  'ca-certificates',
  'iptables',
  'e2fsprogs',
  'procps',
];

/** The program of Node.js 24, which nodes and Lambda run. */
export async function nodeProgram(): Promise<string> {
  return join(await condaPrograms('node', ['nodejs=24'], { withDependencies: true }), 'node');
}

/** What guests boot. It also carries the programs that the rehearsal itself runs, and those of its images. */
export async function guestSystem(): Promise<string> {
  const installed = [...GUEST, 'haproxy', 'docker-registry', 'nftables', 'iproute2', 'jq'];
  const node = await nodeProgram();
  return cached('guest', [installed, node], async (draft) => {
    await bootstrap('trixie', installed, join(draft, 'root'));
    // Unlike upstream's, conda-forge's Node.js has libraries of its own. It looks for them in ../lib.
    const libraries = join(draft, 'root', dirname(PATHS.agentRuntime), '..', 'lib');
    mkdirSync(libraries, { recursive: true });
    for (const library of (await run(['ldd', node])).match(/(?<==> )\S+/g) ?? []) {
      if (library.startsWith(dirname(node))) copyFileSync(library, join(libraries, basename(library)));
    }
  });
}

/** A Debian system, in `root/`. */
export function debianSystem(suite: string, installed: string[]): Promise<string> {
  return cached(`debian-${suite}`, installed, (draft) => bootstrap(suite, installed, join(draft, 'root')));
}

function bootstrap(suite: string, installed: string[], root: string): Promise<string> {
  return run(['mmdebstrap', '--variant=apt', `--include=${installed.join(',')}`, suite, root]);
}

/**
 * The files of some Debian packages, in whichever version the suite has today, and without their dependencies.
 * `root` is a Debian system, whose mirror and keys are used. This machine's own package lists are left alone.
 */
export function debianFiles(suite: string, packages: string[], root: string): Promise<string> {
  return cached(`files-${suite}`, packages, async (draft) => {
    const apt = join(draft, 'apt');
    mkdirSync(join(apt, 'lists', 'partial'), { recursive: true });
    const keys = join(root, 'usr/share/keyrings/debian-archive-keyring.gpg');
    const sources = readFileSync(join(root, 'etc/apt/sources.list'), 'utf8');
    const mirror = required(/^deb (?:\[.*\] )?(\S+)/m.exec(sources)?.[1], "The Debian system's mirror");
    writeFileSync(join(apt, 'sources.list'), `deb [signed-by=${keys}] ${mirror} ${suite} main\n`);
    const options = [
      `Dir::Etc::SourceList=${join(apt, 'sources.list')}`,
      'Dir::Etc::SourceParts=-',
      `Dir::State::Lists=${join(apt, 'lists')}`,
      'Dir::State::Status=/dev/null',
      `Dir::Cache=${apt}`,
      // apt's own user cannot read root's home.
      'APT::Sandbox::User=root',
    ].flatMap((option) => ['--option', option]);
    await run(['apt-get', ...options, '--error-on=any', 'update']);
    await run(['apt-get', ...options, 'download', ...packages], { cwd: apt });
    for (const deb of readdirSync(apt).filter((name) => name.endsWith('.deb')))
      await run(['dpkg-deb', '--extract', join(apt, deb), draft]);
    rmSync(apt, { recursive: true });
  });
}
