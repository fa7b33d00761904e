import { existsSync, readFileSync } from 'node:fs';
import { missingControllers } from '../machine/cgroups';
import { run } from '../processes';

/** Each program that a rehearsal runs on this machine, and Debian's package of it. */
const HOST_PACKAGES = {
  mmdebstrap: 'mmdebstrap',
  'dpkg-deb': 'dpkg',
  ip: 'iproute2',
  script: 'bsdutils',
  losetup: 'mount',
  unshare: 'util-linux',
};

const works = (...command: string[]) =>
  run(command).then(
    () => true,
    () => false,
  );
const isInstalled = (program: string) => works('/bin/sh', '-c', 'command -v "$0"', program);

export async function missingPackages(): Promise<string[]> {
  const missing = Object.entries(HOST_PACKAGES).map(async ([program, name]) =>
    (await isInstalled(program)) ? [] : name,
  );
  const keyring = existsSync('/usr/share/keyrings/debian-archive-keyring.gpg') ? [] : ['debian-archive-keyring'];
  return [...(await Promise.all(missing)).flat(), ...keyring];
}

/** What this machine lacks in order to boot nodes, each with its way out. */
export async function hostProblems(): Promise<string[]> {
  if (process.platform !== 'linux' || process.arch !== 'x64')
    return [`Linux on amd64. This is ${process.platform} on ${process.arch}; use a virtual machine.`];

  const isRoot = process.getuid?.() === 0;
  const packages = await missingPackages();
  const canSeal =
    !isRoot || packages.length > 0 || (await works('unshare', '--net', '--mount', '--pid', '--fork', 'true'));
  const hasOverlays = readFileSync('/proc/filesystems', 'utf8').includes('\toverlay\n');
  const controllers = missingControllers().join(', ');
  return [
    !isRoot && 'Root, for namespaces and loop devices. Use sudo, and keep your PATH.',
    packages.length > 0 && `Some programs. Run: apt-get install ${packages.join(' ')}`,
    !(await isInstalled('micromamba')) && 'micromamba on the PATH, to fetch Kubernetes from conda-forge.',
    !canSeal && 'The right to make namespaces. A container has to be privileged.',
    !existsSync('/dev/loop-control') && 'Loop devices, for the etcd volumes. Run: modprobe loop',
    controllers !== '' && `The cgroup controllers ${controllers}, enabled in /sys/fs/cgroup/cgroup.subtree_control.`,
    !hasOverlays && 'Overlay file systems. Run: modprobe overlay',
  ].filter((problem) => problem !== false);
}
