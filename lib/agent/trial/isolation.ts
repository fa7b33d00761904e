/** Turns fresh namespaces into a copy of the node that has the revision's files, and no way to the node itself. */
import { chmodSync, chownSync, copyFileSync, existsSync, mkdirSync, mkdtempSync } from 'node:fs';
import { readFileSync, realpathSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { PATHS } from '../../protocol/conventions';
import { fact, run, RUN_FOLDER } from '../node';
import { bind, mount, mountNew } from './mounts';
import { SCRATCH, type Spec, type TrialFile } from './protocol';

const MEMORY = `${SCRATCH}/memory`;
const ROOT = `${MEMORY}/root`;
/** Where the node's root is for as long as files are taken from it. */
const NODE = '/.node';
const KUBELET_FOLDER = '/var/lib/kubelet';
const EMPTIED = ['/run', '/tmp', '/var/log', PATHS.etcdVolume, KUBELET_FOLDER, '/var/lib/containerd'];
const DEVICES = ['null', 'zero', 'full', 'random', 'urandom'];
const LARGE_BYTES = 2 ** 20;

export async function isolate({ files, absent }: Spec): Promise<void> {
  // Links are resolved now, because an absolute link leads elsewhere once the root has changed.
  const resolved = files.map((file) => ({ ...file, source: realpathSync(file.source) }));
  await Promise.all([raiseLoopback(), changeRoot()]);

  // Nothing is written before this point, when a link such as /var/run would still have led to the node's own files.
  await Promise.all(EMPTIED.map((path) => mountNew('tmpfs', path, 'mode=755')));
  mkdirSync(RUN_FOLDER);
  await bind(NODE + SCRATCH, SCRATCH, 'rw');
  for (const path of absent) rmSync(path, { recursive: true, force: true });
  for (const file of resolved) await place(file);
  // kubelet would make its folder a shared mount itself, and has no right to in a trial. The mount is new, so nothing
  // of the node's is shared.
  await mount('--make-shared', KUBELET_FOLDER);
  await holdKubeletBack();
  await run('umount', '--no-mtab', '--lazy', NODE);
}

/** Gives a pod's root the same harmless view of the kernel that the trial has. */
export async function mountKernel(root: string): Promise<void> {
  await Promise.all([
    // All of it is read-only, so that no setting of the kernel's can change.
    mountNew('proc', `${root}/proc`, 'ro'),
    mountNew('sysfs', `${root}/sys`, 'ro'),
    bind('/dev', `${root}/dev`, 'ro'),
  ]);
}

async function raiseLoopback(): Promise<void> {
  await run('ip', 'link', 'set', 'lo', 'up');
  await run('ip', 'address', 'add', `${fact('ADDRESS')}/32`, 'dev', 'lo');
}

/**
 * Changes the root to an overlay of the node's. An overlay shows neither what is mounted below its lower layer, such as
 * etcd's volume, nor working sockets.
 */
async function changeRoot(): Promise<void> {
  await mountNew('tmpfs', MEMORY, 'mode=755');
  for (const folder of ['upper', 'work']) mkdirSync(`${MEMORY}/${folder}`);
  await mountNew('overlay', ROOT, `lowerdir=/,upperdir=${MEMORY}/upper,workdir=${MEMORY}/work,nodev`);
  await mountNew('proc', `${ROOT}/proc`, 'ro');
  await mountNew('sysfs', `${ROOT}/sys`, 'ro');
  // kubelet reads the cgroups before it serves. There is one mount of them, or with version 1 many.
  for (const path of new Set(readFileSync('/proc/self/mounts', 'utf8').match(/(?<= )\/sys\/fs\/cgroup\S*/g))) {
    await bind(path, ROOT + path, 'ro');
  }
  await mountNew('tmpfs', `${ROOT}/dev`, 'mode=755');
  await run('cp', '--archive', ...DEVICES.map((name) => `/dev/${name}`), `${ROOT}/dev`);
  // kubelet insists on opening the kernel's log.
  await run('cp', '--archive', '/dev/null', `${ROOT}/dev/kmsg`);
  mkdirSync(ROOT + NODE);
  await run('pivot_root', ROOT, ROOT + NODE);
  process.chdir('/');
}

async function place(file: TrialFile): Promise<void> {
  const { path, mode, uid, gid } = file;
  const source = NODE + file.source;
  const held = statSync(source);
  if (held.size < LARGE_BYTES) return copy(source, path, file);
  if ((held.mode & 0o7777) === parseInt(mode, 8) && held.uid === uid && held.gid === gid) {
    if (file.source !== path || !existsSync(path)) await bind(source, path, 'ro');
    return;
  }
  // The file is copied first, because a bind mount has the mode of its source, and the node's file is not ours to
  // change.
  const own = `${mkdtempSync(`${SCRATCH}/file-`)}/copy`;
  copy(source, own, file);
  await bind(own, path, 'ro');
}

function copy(source: string, path: string, { mode, uid, gid }: TrialFile): void {
  mkdirSync(dirname(path), { recursive: true });
  rmSync(path, { force: true });
  copyFileSync(source, path);
  chownSync(path, uid, gid);
  chmodSync(path, mode);
}

/**
 * Moments after it begins to serve, kubelet sets up cgroups, and here it would exit for want of the right to. Just
 * before that it reads this setting, so a pipe in its place keeps it waiting, with its configuration checked.
 */
async function holdKubeletBack(): Promise<void> {
  const pipe = `${RUN_FOLDER}/never-written`;
  await run('mkfifo', pipe);
  await bind(pipe, '/proc/sys/kernel/panic_on_oops', 'ro');
}
