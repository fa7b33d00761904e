/** The real programs that a rehearsal runs. They are fetched once, outside the seal, and cached. */
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createAuthority, type KeyPair } from '../../pki/certificates';
import { type ClusterOptions, type Download, PodNetwork } from '../../spec/options';
import { sha256OfFile } from '../../store/digest';
import { run } from '../processes';
import { DOWNLOADS_HOST, REGISTRY_HOST } from '../site';
import { cached } from './cache';
import { packFiles, writeImages } from './container-images';
import { condaPrograms, debianFiles, guestSystem, kubernetesPrograms, nodeProgram } from './packages';
import { imageRecipes, loaderOf } from './image-recipes';

/** The newest release that conda-forge has, and the one before it to upgrade from. */
export const KUBERNETES_VERSIONS = ['1.34.3', '1.33.4'] as const;

const HELM_VERSION = '4.2.0';

export interface Tools {
  /** A root file system with systemd and cloud-init, and nothing of Kubernetes. */
  readonly root: string;
  /** The folder of kubectl and the other Kubernetes programs. */
  readonly kubernetes: string;
  /** The Node.js of nodes and of Lambda. */
  readonly node: string;
  readonly minio: string;
  readonly coreDns: string;
  readonly nft: string[];
  readonly etcd: string[];
  readonly haproxy: string[];
  readonly registry: string[];
  readonly registryStorage: string;
  /** What the registry has, each as its repository and tag. */
  readonly images: string[];
  readonly downloads: string;
  /** For `artifacts.helm`. */
  readonly helm: Download;
  /** It signs the mocks' certificate, and guests trust it. */
  readonly authority: KeyPair;
  /** The settings that point a cluster at these programs, in place of upstream's. */
  readonly optionsFor: (version?: string) => Partial<ClusterOptions>;
}

export async function installTools(): Promise<Tools> {
  const root = join(await guestSystem(), 'root');
  const etcd = await debianFiles('trixie', ['etcd-server', 'etcd-client'], root);
  // Debian 13 has containerd 1.7. The next release keeps its name when it is no longer the testing suite.
  const runtime = await debianFiles('forky', ['containerd', 'runc', 'containernetworking-plugins'], root);
  const node = await nodeProgram();
  const coreDns = join(await condaPrograms('coredns', ['coredns']), 'coredns');
  const others = await condaPrograms('servers', ['aws-iam-authenticator', 'minio-server']);
  const helm = join(await condaPrograms('helm', [`kubernetes-helm=${HELM_VERSION}`]), 'helm');
  const kubernetes: Record<string, string> = {};
  for (const version of KUBERNETES_VERSIONS) kubernetes[version] = await kubernetesPrograms(version);

  const site = await cached('authority', [], async (draft) => {
    const authority = await createAuthority('kubeseed rehearsal');
    writeFileSync(join(draft, 'ca.crt'), authority.certificate);
    writeFileSync(join(draft, 'ca.key'), authority.key, { mode: 0o600 });
  });
  const read = (folder: string, name: string) => readFileSync(join(folder, name), 'utf8');

  const loader = loaderOf(root);
  const etcdProgram = join(etcd, 'usr/bin/etcd');
  const etcdVersion = /\d+\.\d+\.\d+/.exec(await run([...loader, etcdProgram, '--version']))?.[0];
  const certificate = join(site, 'ca.crt');
  const recipes = await imageRecipes({ root, etcd: etcdProgram, others, coreDns, certificate }, kubernetes);
  const sources = { root, etcd, runtime, node, helm };
  const downloads = await cached('downloads', [sources, kubernetes], (draft) =>
    packDownloads(draft, sources, kubernetes),
  );
  const { helm: helmArchive, ...artifacts } = JSON.parse(read(downloads, 'artifacts.json')) as Record<string, Download>;
  return {
    root,
    kubernetes: await kubernetesPrograms(KUBERNETES_VERSIONS[0]),
    etcd: [...loader, etcdProgram],
    node,
    coreDns,
    nft: [...loader, join(root, 'usr/sbin/nft')],
    minio: join(others, 'minio'),
    haproxy: [...loader, join(root, 'usr/sbin/haproxy')],
    registry: [...loader, join(root, 'usr/bin/docker-registry')],
    registryStorage: await cached('images', recipes, (draft) => writeImages(draft, recipes)),
    images: recipes.map(({ name }) => name).sort(),
    downloads,
    helm: helmArchive as Download,
    authority: { certificate: read(site, 'ca.crt'), key: read(site, 'ca.key') },
    optionsFor: (version = KUBERNETES_VERSIONS[0]) => ({
      kubernetesVersion: version,
      etcd: { version: etcdVersion },
      artifacts: {
        ...Object.fromEntries(Object.entries(artifacts).filter(([name]) => !name.includes('-'))),
        kubelet: artifacts[`kubelet-${version}`],
        kubectl: artifacts[`kubectl-${version}`],
        imageRegistry: REGISTRY_HOST,
      },
      // Neither Debian nor conda-forge packages the cloud controller.
      cloudController: { enabled: false },
      addons: {
        // These two have images here, but are only worth their time in a test that asks for them.
        podNetwork: PodNetwork.NONE,
        coreDns: { enabled: false },
        // The size of the connection table is a setting of the host's.
        kubeProxy: { flags: { 'conntrack-max-per-core': '0' } },
      },
    }),
  };
}

/** Files in the shape of upstream's downloads, and an index of their addresses and hashes. */
async function packDownloads(
  folder: string,
  { root, etcd, runtime, node, helm }: Record<'root' | 'etcd' | 'runtime' | 'node' | 'helm', string>,
  kubernetes: Record<string, string>,
): Promise<void> {
  const within = (from: string, names: string[]) =>
    Object.fromEntries(names.map((name) => [`bin/${name}`, join(from, name)]));
  for (const [version, programs] of Object.entries(kubernetes)) {
    for (const name of ['kubelet', 'kubectl']) copyFileSync(join(programs, name), join(folder, `${name}-${version}`));
  }
  // The runtime is built for a later Debian than the guests'. If they cannot load it, this says why.
  for (const path of ['usr/bin/containerd', 'usr/sbin/runc'])
    await run([...loaderOf(root), join(runtime, path), '--version']);
  copyFileSync(join(runtime, 'usr/sbin/runc'), join(folder, 'runc'));
  // Neither Debian nor conda-forge packages the credential provider. kubelet requires the file, but runs it only for an
  // image in ECR.
  copyFileSync(join(root, 'usr/bin/false'), join(folder, 'ecrCredentialProvider'));
  await packFiles(within(join(etcd, 'usr/bin'), ['etcd', 'etcdctl', 'etcdutl']), join(folder, 'etcd.tar.gz'));
  await packFiles(
    within(join(runtime, 'usr/bin'), ['containerd', 'containerd-shim-runc-v2', 'ctr']),
    join(folder, 'containerd.tar'),
  );
  const plugins = join(runtime, 'usr/lib/cni');
  await packFiles(within(plugins, readdirSync(plugins)), join(folder, 'cniPlugins.tar'));
  await packFiles({ 'bin/node': node }, join(folder, 'node.tar'));
  await packFiles({ 'linux-amd64/helm': helm }, join(folder, 'helm.tar'));

  const artifacts: Record<string, Download> = {};
  for (const file of readdirSync(folder)) {
    artifacts[file.replace(/\.tar.*/, '')] = {
      url: `https://${DOWNLOADS_HOST}/${file}`,
      sha256: await sha256OfFile(join(folder, file)),
    };
  }
  writeFileSync(join(folder, 'artifacts.json'), JSON.stringify(artifacts));
}
