/** The disks that the boot benchmark compares, each made from a master that has booted. */
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Instance } from '../lib/rehearsal/aws/ec2';
import { run, until } from '../lib/rehearsal/processes';
import type { Rehearsal } from '../lib/rehearsal/rehearsal';
import { REGISTRY_HOST } from '../lib/rehearsal/site';
import { parseRevision } from '../lib/store/index-format';
import { folders } from '../lib/store/keys';

const CONTAINERD = ['/etc/containerd/config.toml', '/etc/systemd/system/containerd.service'];

export interface Disks {
  /** Binaries and images, the images already imported. It has kubeadm and its etcd image too. */
  readonly baked: string;
  /** Every file of the seed on top of that. */
  readonly loaded: string;
  readonly units: string[];
}

/** It ends the master. */
export async function bakeDisks(rehearsal: Rehearsal, master: Instance): Promise<Disks> {
  const { guest } = master;
  const { ec2, folder, image, tools } = rehearsal;
  const layer = async (name: string, from: Instance, paths: string[]) => {
    const to = join(folder, name);
    await run(['mkdir', '-p', to]);
    await run(['cp', '-a', '--parents', ...paths.map((path) => `.${path}`), to], { cwd: from.guest.path('/') });
    return to;
  };

  const indexes = await guest.run('find', '/var/lib/kubeseed/cache', '-type', 'f', '-exec', 'cat', '{}', '+');
  const downloads = [...parseRevision(indexes)].filter(([, { key }]) => key.startsWith(folders.artifacts));
  const small = [...indexes.matchAll(/^(?:file|inline)(?: \S+){4} (.*)$/gm)]
    .map(([, path = '']) => path)
    .filter((path) => !downloads.some(([one]) => one === path));

  const programs = await layer('programs', master, [...downloads.map(([path]) => path), ...CONTAINERD]);
  copyFileSync(join(tools.kubernetes, 'kubeadm'), join(programs, 'usr/local/bin/kubeadm'));
  const files = await layer('files', master, small);
  copyFileSync(guest.path('/run/kubeseed/node.env'), join(files, 'node.env'));
  await ec2.terminate(master);

  // In a guest of its own, so that containerd remembers no container.
  const baker = await ec2.launch({ ...master, imageId: ec2.registerImage([programs, ...image]), userData: '' });
  await until('containerd', () => baker.guest.run('systemctl', 'start', 'containerd').then(() => true));
  const ctr = (...args: string[]) => baker.guest.run('ctr', '--namespace=k8s.io', 'images', ...args);
  for (const [path] of downloads) if (path.endsWith('.tar')) await ctr('import', '--local', path);
  await ctr('pull', `${REGISTRY_HOST}/etcd:rehearsal`);
  await baker.guest.run('systemctl', 'stop', 'containerd');
  const imported = await layer('imported', baker, ['/var/lib/containerd']);
  await ec2.terminate(baker);

  return {
    baked: ec2.registerImage([imported, programs, ...image]),
    loaded: ec2.registerImage([files, imported, programs, ...image]),
    units: indexes.match(/(?<=^start ).*/gm) ?? [],
  };
}
