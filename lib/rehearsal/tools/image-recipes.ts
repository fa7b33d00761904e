import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { readAsset } from '../../spec/assets';
import { run } from '../processes';
import type { ImageRecipe } from './container-images';

const LIBRARIES = 'usr/lib/x86_64-linux-gnu';

/** The repositories that have one image each, which the registry serves under whichever tag the plan has. */
export const UNVERSIONED = {
  pause: 'pause',
  authenticator: 'eks-distro/kubernetes-sigs/aws-iam-authenticator',
  coreDns: 'coredns/coredns',
  flannel: 'flannel-io/flannel',
  flannelPlugin: 'flannel-io/flannel-cni-plugin',
};
export const OWN_TAG = 'rehearsal';

/**
 * Upstream's authenticator survives a SIGTERM, and the rehearsal's older build does not, so this wrapper ignores the
 * signal. It respells `--config`, so that whatever looks for the authenticator by that argument finds only the wrapper.
 */
const IGNORE_SIGTERM = 'trap "" TERM; /authenticator "${@/#--config=/-c=}"; exit';

/** Runs a program against a root file system's own libraries, which may be newer than this machine's. */
export function loaderOf(root: string): string[] {
  return [join(root, LIBRARIES, 'ld-linux-x86-64.so.2'), '--library-path', join(root, LIBRARIES)];
}

/** Images of the real programs, under their upstream names. `kubernetes` has a folder for each version. */
export async function imageRecipes(
  from: Record<'root' | 'etcd' | 'others' | 'coreDns' | 'certificate', string>,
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
    {
      name: `${UNVERSIONED.pause}:${OWN_TAG}`,
      files: { ...base, ...(await withLibraries('usr/bin/dash')) },
      // As a container's first process, sleep alone would ignore SIGTERM, and hold up a node's shutdown.
      entrypoint: ['dash', '-c', 'trap "exit 0" TERM INT; sleep infinity & wait'],
    },
    {
      name: `${UNVERSIONED.coreDns}:${OWN_TAG}`,
      files: { ...base, coredns: from.coreDns },
      // As upstream's image does, it gives its user by name, which runAsNonRoot alone does not accept.
      texts: { 'etc/passwd': 'nonroot:x:65532:65532::/:/sbin/nologin\n', 'etc/group': 'nonroot:x:65532:\n' },
      user: 'nonroot:nonroot',
      entrypoint: ['/coredns'],
    },
    {
      name: `${UNVERSIONED.flannel}:${OWN_TAG}`,
      files: {
        ...base,
        ...iptables,
        ...(await withLibraries(
          'usr/sbin/bridge',
          ...['bash', 'cp', 'curl', 'ip', 'jq'].map((name) => `usr/bin/${name}`),
        )),
      },
      texts: { 'opt/bin/flanneld': readAsset('rehearsal/flanneld.sh') },
    },
    {
      name: `${UNVERSIONED.flannelPlugin}:${OWN_TAG}`,
      files: { ...base, ...(await withLibraries('usr/bin/cp')) },
      texts: { flannel: readAsset('rehearsal/flannel-plugin.sh') },
    },
    {
      name: `${UNVERSIONED.authenticator}:${OWN_TAG}`,
      files: {
        ...base,
        ...(await withLibraries('usr/bin/bash')),
        authenticator: join(from.others, 'aws-iam-authenticator'),
      },
      entrypoint: ['bash', '-c', IGNORE_SIGTERM, 'wrapper'],
    },
    // For kubeadm, which runs etcd as a pod, and for tests' own pods.
    { name: `etcd:${OWN_TAG}`, files: { ...base, 'usr/local/bin/etcd': from.etcd } },
    { name: `toolbox:${OWN_TAG}`, files: { ...base, ...(await withLibraries('usr/bin/bash', 'usr/bin/curl')) } },
  ];
}
