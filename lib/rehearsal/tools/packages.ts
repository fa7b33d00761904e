/** Real programs, from Debian and conda-forge. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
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

/** What guests boot. It also carries the two servers that the rehearsal itself runs. */
export function guestSystem(): Promise<string> {
  const extras = ['containerd', 'runc', 'etcd-server', 'etcd-client', 'containernetworking-plugins'];
  return debianSystem('trixie', [...GUEST, 'haproxy', 'docker-registry'], extras);
}

/** A Debian system in `root/`, and in `extras/` the files of packages that are unpacked but not installed in it. */
export function debianSystem(suite: string, installed: string[], extras: string[] = []): Promise<string> {
  return cached(`debian-${suite}`, [installed, extras], async (draft) => {
    const download = `--customize-hook=mkdir "$1/debs" && chroot "$1" sh -c 'cd /debs && apt-get download ${extras.join(' ')}'`;
    const root = join(draft, 'root');
    await run([
      'mmdebstrap',
      '--variant=apt',
      `--include=${installed.join(',')}`,
      ...(extras.length > 0 ? [download] : []),
      suite,
      root,
    ]);
    if (extras.length === 0) return;
    for (const deb of readdirSync(join(root, 'debs')))
      await run(['dpkg-deb', '--extract', join(root, 'debs', deb), join(draft, 'extras')]);
    await run(['rm', '-r', join(root, 'debs')]);
  });
}
