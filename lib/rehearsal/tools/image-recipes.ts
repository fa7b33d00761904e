import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { AUTHENTICATOR_IMAGE } from '../../plan/components/authenticator';
import { run } from '../processes';
import type { ImageRecipe } from './container-images';

const LIBRARIES = 'usr/lib/x86_64-linux-gnu';

/** Runs a program against a root file system's own libraries, which may be newer than this machine's. */
export function loaderOf(root: string): string[] {
  return [join(root, LIBRARIES, 'ld-linux-x86-64.so.2'), '--library-path', join(root, LIBRARIES)];
}

/** Images of the real programs, under their upstream names. `kubernetes` has a folder for each version. */
export async function imageRecipes(
  from: Record<'root' | 'extras' | 'others' | 'certificate', string>,
  kubernetes: Record<string, string>,
): Promise<ImageRecipe[]> {
  const { root } = from;
  const withLibraries = async (...paths: string[]) => {
    const lists = await Promise.all(paths.map((path) => run([...loaderOf(root), '--list', join(root, path)])));
    const libraries = lists.join('').match(/(?<==> )\S+/g) ?? [];
    const all = [...paths, ...libraries.map((library) => `${LIBRARIES}/${basename(library)}`)];
    return Object.fromEntries(all.map((path) => [path, join(root, path)]));
  };
  const base = {
    'lib64/ld-linux-x86-64.so.2': join(root, LIBRARIES, 'ld-linux-x86-64.so.2'),
    'etc/ssl/certs/ca-certificates.crt': from.certificate,
    ...(await withLibraries('usr/bin/sleep')),
  };

  const multi = 'usr/sbin/xtables-nft-multi';
  const commands = ['iptables', 'ip6tables'].flatMap((name) => [name, `${name}-save`, `${name}-restore`]);
  const extensions = readdirSync(join(root, LIBRARIES, 'xtables')).map((name) => `${LIBRARIES}/xtables/${name}`);
  const iptables = {
    ...(await withLibraries(multi, `${LIBRARIES}/xtables/libxt_statistic.so`)),
    ...Object.fromEntries([
      ...extensions.map((path) => [path, join(root, path)] as const),
      ...commands.map((name) => [`usr/sbin/${name}`, join(root, multi)] as const),
    ]),
  };

  return [
    ...Object.entries(kubernetes).flatMap(([version, programs]) =>
      ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'kube-proxy'].map((name) => ({
        name: `${name}:v${version}`,
        files: {
          ...base,
          ...(name === 'kube-proxy' && iptables),
          'go-runner': join(programs, 'kube-log-runner'),
          [`usr/local/bin/${name}`]: join(programs, name),
        },
      })),
    ),
    { name: 'pause:3.10.1', files: base, entrypoint: ['sleep', 'infinity'] },
    {
      name: AUTHENTICATOR_IMAGE.replace(/^.*?\//, ''),
      files: { ...base, authenticator: join(from.others, 'aws-iam-authenticator') },
      entrypoint: ['/authenticator'],
    },
    // For kubeadm, which runs etcd as a pod, and for tests' own pods.
    { name: 'etcd:rehearsal', files: { ...base, 'usr/local/bin/etcd': join(from.extras, 'usr/bin/etcd') } },
    { name: 'toolbox:rehearsal', files: { ...base, ...(await withLibraries('usr/bin/bash', 'usr/bin/curl')) } },
  ];
}
