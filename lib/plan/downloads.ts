import { posix } from 'node:path';
import type { Content } from '../protocol/seed';
import { formatKey } from '../spec/findings';
import type { Architecture } from '../spec/values';
import type { NodeBuilder } from './node-builder';
import { type DownloadName, newestVersion, pinnedHash, pinnedVersions } from './pins';

const kubernetes = (name: string) => (version: string, arch: Architecture) =>
  `https://dl.k8s.io/release/v${version}/bin/linux/${arch}/${name}`;
const github = (repository: string, version: string, file: string) =>
  `https://github.com/${repository}/releases/download/v${version}/${file}`;

/** The address of each download, by its version and architecture. */
export const UPSTREAM = {
  kubelet: kubernetes('kubelet'),
  kubectl: kubernetes('kubectl'),
  etcd: (v, arch) => github('etcd-io/etcd', v, `etcd-v${v}-linux-${arch}.tar.gz`),
  containerd: (v, arch) => github('containerd/containerd', v, `containerd-${v}-linux-${arch}.tar.gz`),
  runc: (v, arch) => github('opencontainers/runc', v, `runc.${arch}`),
  cniPlugins: (v, arch) => github('containernetworking/plugins', v, `cni-plugins-linux-${arch}-v${v}.tgz`),
  ecrCredentialProvider: (v, arch) =>
    `https://artifacts.k8s.io/binaries/cloud-provider-aws/v${v}/linux/${arch}/ecr-credential-provider-linux-${arch}`,
  node: (v, arch) => `https://nodejs.org/dist/v${v}/node-v${v}-linux-${arch === 'amd64' ? 'x64' : arch}.tar.xz`,
  helm: (v, arch) => `https://get.helm.sh/helm-v${v}-linux-${arch}.tar.gz`,
} satisfies Record<DownloadName, (version: string, arch: Architecture) => string>;

/** Adds a download that is one executable, and gives back its path. */
export function addBinary(node: NodeBuilder, name: DownloadName, path: string, version = newestVersion(name)): string {
  return node.addFile(path, { kind: 'download', ...locate(node, name, version) }, { mode: '0755' });
}

/** Adds executables from an archive, in which each is found by its file name. */
export function addArchive(
  node: NodeBuilder,
  name: DownloadName,
  paths: string[],
  version = newestVersion(name),
): void {
  for (const path of paths) node.addFile(path, memberOf(node, name, posix.basename(path), version), { mode: '0755' });
}

export function memberOf(
  node: NodeBuilder,
  name: DownloadName,
  member: string,
  version = newestVersion(name),
): Content {
  return { kind: 'download', ...locate(node, name, version), member };
}

function locate({ spec, machine, findings, versionKey }: NodeBuilder, name: DownloadName, version: string) {
  const { architecture } = machine;
  const override = spec.artifacts[name];
  const given = (architecture === 'arm64' && override?.arm64) || override;
  const sha256 = given?.sha256.toLowerCase() ?? pinnedHash(name, version, architecture);
  const url = given?.url ?? UPSTREAM[name](version, architecture);

  if (!sha256) {
    findings.report(
      'artifact-unpinned',
      name === 'etcd' ? ['etcd', 'version'] : versionKey,
      `We know no hash for ${name} ${version}. Set ${formatKey(versionKey.length > 1 ? versionKey.slice(0, -1) : ['artifacts'])}.${name}.sha256 to that of ${url}, ` +
        `or use one of ${pinnedVersions(name).join(', ')}.`,
    );
  } else if (override && !override.arm64 && architecture !== spec.masters.architecture) {
    const message = `The cluster has amd64 and arm64 nodes, but one ${name} download. Add artifacts.${name}.arm64.`;
    findings.report('artifact-unpinned', ['artifacts', name], message);
  }
  // Without a hash there is a fatal finding, so the plan is only checked further, and never deployed.
  return { url, sha256: sha256 ?? '' };
}
