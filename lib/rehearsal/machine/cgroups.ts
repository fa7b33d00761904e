import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { until } from '../processes';

const isUnified = () => existsSync('/sys/fs/cgroup/cgroup.controllers');
const hasSystemd = () => existsSync('/run/systemd/system');

/**
 * The prefix for a command whose guests need every cgroup controller. With cgroups v2, systemd delegates most
 * controllers only on request.
 */
export function delegation(): string[] {
  return isUnified() && hasSystemd() ? ['systemd-run', '--quiet', '--scope', '--property=Delegate=yes'] : [];
}

/** The controllers that kubelet needs and that a guest would not get. */
export function missingControllers(): string[] {
  if (!isUnified()) return [];
  const offered = readFileSync(`/sys/fs/cgroup/cgroup.${hasSystemd() ? 'controllers' : 'subtree_control'}`, 'utf8');
  return ['cpu', 'cpuset', 'memory', 'pids'].filter((name) => !offered.split(/\s/).includes(name));
}

/** The folder below which a workspace's guests live, in each of the machine's hierarchies. */
function parents(workspace: string): string[] {
  return readFileSync('/proc/self/cgroup', 'utf8')
    .trim()
    .split('\n')
    .flatMap((row) => {
      const [, controllers = '', own = ''] = row.split(':');
      const unified = isUnified() ? '' : 'unified';
      const mount = join('/sys/fs/cgroup', controllers ? controllers.replace('name=', '') : unified);
      // In v2, a cgroup that has processes cannot hand controllers to children, so the guests go below the root.
      return existsSync(mount) ? join(mount, controllers ? own : '', basename(workspace)) : [];
    });
}

/** Makes a guest's cgroup in every hierarchy, and gives back their folders. */
export function createCgroups(workspace: string, name: string): string[] {
  return parents(workspace).map((parent) => {
    for (const folder of [parent, join(parent, name)]) {
      mkdirSync(folder, { recursive: true });
      // A v1 cpuset starts with no CPU and no memory.
      for (const file of ['cpuset.cpus', 'cpuset.mems'].filter(
        (one) => existsSync(join(folder, '..', 'tasks')) && existsSync(join(folder, one)),
      )) {
        writeFileSync(join(folder, file), readFileSync(join(folder, '..', file)));
      }
    }
    const available = join(parent, 'cgroup.controllers');
    if (existsSync(available))
      writeFileSync(join(parent, 'cgroup.subtree_control'), readFileSync(available, 'utf8').replace(/\w+/g, '+$&'));
    return join(parent, name);
  });
}

export async function removeCgroups(workspace: string): Promise<void> {
  // A killed process takes a moment to leave its cgroup.
  const removeAll = () => {
    parents(workspace).filter(existsSync).forEach(removeTree);
    return true;
  };
  await until('the guests to be gone', removeAll, 30);
}

function removeTree(folder: string): void {
  for (const entry of readdirSync(folder, { withFileTypes: true }))
    if (entry.isDirectory()) removeTree(join(folder, entry.name));
  rmdirSync(folder);
}
