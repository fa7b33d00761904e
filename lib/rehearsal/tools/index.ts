/** The real programs that a rehearsal runs. They are fetched once, outside the seal, and cached. */
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createAuthority, type KeyPair } from '../../pki/certificates';
import { AUTHENTICATOR_IMAGE } from '../../plan/components/authenticator';
import type { ClusterOptions } from '../../spec/options';
import { sha256OfFile } from '../../store/digest';
import { run } from '../processes';
import { DOWNLOADS_HOST, REGISTRY_HOST } from '../site';
import { cached } from './cache';
import { type ImageRecipe, packFiles, writeImages } from './container-images';
import { condaPrograms, guestSystem, kubernetesPrograms, prepareHost } from './packages';

export const KUBERNETES_VERSION = '1.34.3';

const LIBRARIES = 'usr/lib/x86_64-linux-gnu';

export interface Tools {
  /** A root file system with systemd and cloud-init, and nothing of Kubernetes. */
  readonly root: string;
  /** The folder of kubectl and the other Kubernetes programs. */
  readonly kubernetes: string;
  readonly minio: string;
  readonly haproxy: string[];
  readonly registry: string[];
  readonly registryStorage: string;
  readonly downloads: string;
  /** It signs the mocks' certificate, and guests trust it. */
  readonly authority: KeyPair;
  /** The settings that point a cluster at these programs, in place of upstream's. */
  readonly options: Pick<ClusterOptions, 'kubernetesVersion' | 'artifacts' | 'etcd' | 'cloudController'>;
}

export async function installTools(): Promise<Tools> {
  await prepareHost();
  const debian = await guestSystem();
  const kubernetes = await kubernetesPrograms(KUBERNETES_VERSION);
  const others = await condaPrograms('servers', ['aws-iam-authenticator', 'minio-server']);
  const [root, extras] = [join(debian, 'root'), join(debian, 'extras')];
  // Debian's programs are linked against the guest's libraries, which may be newer than this machine's.
  const loader = [join(root, LIBRARIES, 'ld-linux-x86-64.so.2'), '--library-path', join(root, LIBRARIES)];

  const site = await cached('authority', [], async (draft) => {
    const authority = await createAuthority('kubeseed rehearsal');
    writeFileSync(join(draft, 'ca.crt'), authority.certificate);
    writeFileSync(join(draft, 'ca.key'), authority.key, { mode: 0o600 });
  });
  const read = (folder: string, name: string) => readFileSync(join(folder, name), 'utf8');

  const etcdVersion = /\d+\.\d+\.\d+/.exec(await run([...loader, join(extras, 'usr/bin/etcd'), '--version']))?.[0];
  const recipes = imageRecipes({ root, extras, kubernetes, others, certificate: join(site, 'ca.crt') });
  const downloads = await cached('downloads', [debian, kubernetes, process.version], (draft) =>
    packDownloads(draft, extras, kubernetes),
  );
  return {
    root,
    kubernetes,
    minio: join(others, 'minio'),
    haproxy: [...loader, join(root, 'usr/sbin/haproxy')],
    registry: [...loader, join(root, 'usr/bin/docker-registry')],
    registryStorage: await cached('images', recipes, (draft) => writeImages(draft, recipes)),
    downloads,
    authority: { certificate: read(site, 'ca.crt'), key: read(site, 'ca.key') },
    options: {
      kubernetesVersion: KUBERNETES_VERSION,
      etcd: { version: etcdVersion },
      // No build of it is to be had.
      cloudController: { enabled: false },
      artifacts: { ...(JSON.parse(read(downloads, 'artifacts.json')) as object), imageRegistry: REGISTRY_HOST },
    },
  };
}

/** Files in the shape of upstream's downloads, and the `artifacts` option that names them. */
async function packDownloads(folder: string, extras: string, kubernetes: string): Promise<void> {
  const within = (from: string, names: string[]) =>
    Object.fromEntries(names.map((name) => [`bin/${name}`, join(extras, from, name)]));
  for (const name of ['kubelet', 'kubectl']) copyFileSync(join(kubernetes, name), join(folder, name));
  copyFileSync(join(extras, 'usr/sbin/runc'), join(folder, 'runc'));
  await packFiles(within('usr/bin', ['etcd', 'etcdctl', 'etcdutl']), join(folder, 'etcd.tar.gz'));
  await packFiles(within('usr/bin', ['containerd', 'containerd-shim-runc-v2', 'ctr']), join(folder, 'containerd.tar'));
  await packFiles(within('usr/lib/cni', readdirSync(join(extras, 'usr/lib/cni'))), join(folder, 'cniPlugins.tar'));
  await packFiles({ 'bin/node': process.execPath }, join(folder, 'node.tar'));

  const artifacts: Record<string, object> = {};
  for (const file of readdirSync(folder)) {
    artifacts[file.replace(/\..*/, '')] = {
      url: `https://${DOWNLOADS_HOST}/${file}`,
      sha256: await sha256OfFile(join(folder, file)),
    };
  }
  writeFileSync(join(folder, 'artifacts.json'), JSON.stringify(artifacts));
}

function imageRecipes(
  from: Record<'root' | 'extras' | 'kubernetes' | 'others' | 'certificate', string>,
): ImageRecipe[] {
  const base = {
    'lib64/ld-linux-x86-64.so.2': join(from.root, LIBRARIES, 'ld-linux-x86-64.so.2'),
    [`${LIBRARIES}/libc.so.6`]: join(from.root, LIBRARIES, 'libc.so.6'),
    'etc/ssl/certs/ca-certificates.crt': from.certificate,
  };
  const single = (name: string, program: string, ...args: string[]): ImageRecipe => ({
    name,
    files: { ...base, program },
    entrypoint: ['/program', ...args],
  });
  return [
    ...['kube-apiserver', 'kube-controller-manager', 'kube-scheduler'].map((name) => ({
      name: `${name}:v${KUBERNETES_VERSION}`,
      files: {
        ...base,
        'go-runner': join(from.kubernetes, 'kube-log-runner'),
        [`usr/local/bin/${name}`]: join(from.kubernetes, name),
      },
    })),
    // Only kubeadm runs etcd as a pod.
    { name: 'etcd:rehearsal', files: { ...base, 'usr/local/bin/etcd': join(from.extras, 'usr/bin/etcd') } },
    single('pause:3.10.1', join(from.root, 'usr/bin/sleep'), 'infinity'),
    single(AUTHENTICATOR_IMAGE.replace(/^.*?\//, ''), join(from.others, 'aws-iam-authenticator')),
  ];
}
