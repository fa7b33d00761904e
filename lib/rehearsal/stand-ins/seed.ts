import { posix } from 'node:path';
import type { AgentConfig } from '../../protocol/agent-config';
import { documentOf, json, text, yaml } from '../../protocol/content';
import { isManifest, PATHS } from '../../protocol/conventions';
import type { Content, Seed, SeedFile } from '../../protocol/seed';
import { addressAt } from '../../spec/cidr';
import { type Mapping, selectStrings } from '../../spec/data';
import { headOf } from '../../spec/objects';
import type { Download } from '../../spec/options';
import { mapStrings } from '../../spec/placeholders';
import { REGISTRY_HOST } from '../site';
import { UNVERSIONED } from '../tools/image-recipes';
import { runnable } from './addons';
import { type Context, type Note, ownImage } from './context';

/** The option under `artifacts` that each executable comes from. */
const DOWNLOADS: [RegExp, string][] = [
  [/^\/opt\/cni\//, 'cniPlugins'],
  [/\/ecr-credential-provider$/, 'ecrCredentialProvider'],
  [/\/(containerd[^/]*|ctr)$/, 'containerd'],
  [/\/etcd[^/]*$/, 'etcd'],
];

const DEFAULT_RUNTIME = /(?<=^default_runtime_name = ")(?!runc").*(?=")/m;
const NO_PROXY = /localhost,127\.0\.0\.1,169\.254\.169\.254,\S*/g;

/** A seed with the rehearsal's programs in place of upstream's, and without what would need AWS or the internet. */
export function standInSeed(seed: Seed, context: Context): Seed {
  context.note(
    "Debian's containerd, runc and CNI plugins, conda-forge's Node.js, and a 2018 build of aws-iam-authenticator",
  );
  const images = standInImages(seed, context);
  const kept = seed.files.flatMap((file) => {
    const content = standIn(file, images, context);
    return content ? { ...file, content } : [];
  });
  const files = kept.flatMap((file) => (file.path === PATHS.agentConfig ? agentFiles(file, kept, context) : file));
  return mapStrings({ ...seed, files }, (one) =>
    [...images]
      .reduce((changed, [from, to]) => (changed === from ? to : changed.replaceAll(`"${from}"`, `"${to}"`)), one)
      .replace(' \\\n  --cloud-provider=external', '')
      // The proxy is out of reach.
      .replace(NO_PROXY, '*'),
  );
}

export function hasProxy(seed: Seed): boolean {
  return JSON.stringify(seed).search(NO_PROXY) >= 0;
}

/** Each image that has a stand-in, and that stand-in. */
function standInImages({ files }: Seed, { version }: Context): Map<string, string> {
  const images = new Map<string, string>();
  for (const { path, content } of files) {
    const name = posix.basename(path, '.yaml');
    const [image] = isManifest(path) ? selectStrings(documentOf(content), 'spec.containers.*.image') : [];
    if (image && /^kube-(apiserver|controller-manager|scheduler)$/.test(name))
      images.set(image, `${REGISTRY_HOST}/${name}:v${version}`);
    if (image && name === 'aws-iam-authenticator') images.set(image, ownImage(UNVERSIONED.authenticator));

    const [sandbox] = (content.kind === 'text' && /(?<=^\s*sandbox(_image)? = ").*(?=")/m.exec(content.text)) || [];
    if (sandbox) images.set(sandbox, ownImage(UNVERSIONED.pause));
  }
  return images;
}

/** Undefined for a file that is left out. */
function standIn(
  { path, content, live }: SeedFile,
  images: Map<string, string>,
  context: Context,
): Content | undefined {
  const { tools, version, note } = context;
  if (content.kind === 'download') {
    const name = DOWNLOADS.find(([pattern]) => pattern.test(path))?.[1] ?? posix.basename(path);
    return { ...content, ...(tools.optionsFor(version).artifacts as Record<string, Download>)[name] };
  }
  if (content.kind === 'image')
    return images.has(content.reference) ? { ...content, architecture: 'amd64' } : undefined;
  if (content.kind === 's3' || content.kind === 'secret') {
    const isEncryption = path === PATHS.encryption;
    note(`${isEncryption ? 'No encryption' : 'An empty file'} in place of ${path}, which comes from AWS`);
    return isEncryption ? NO_ENCRYPTION : text('');
  }
  if (
    isManifest(path) &&
    !selectStrings(documentOf(content), 'spec.containers.*.image').every((one) => images.has(one))
  ) {
    note(`No static pod ${posix.basename(path)}, whose image cannot be had here`);
    return undefined;
  }
  if (content.kind === 'text' && path === '/etc/containerd/config.toml' && DEFAULT_RUNTIME.test(content.text)) {
    note("runc in place of a drop-in's default runtime");
    return text(content.text.replace(DEFAULT_RUNTIME, 'runc'));
  }
  if (path === PATHS.objects && content.kind === 'yaml')
    return yaml(...content.documents.filter((one) => isServed(one, note)));
  return live === 'addons' && content.kind === 'yaml' ? yaml(...runnable(content.documents, context)) : content;
}

/** The admission policy's API is stable only in a later Kubernetes than the rehearsal has. */
function isServed(object: unknown, note: Note): boolean {
  const { apiVersion, kind } = headOf(object);
  const isTooNew = kind.startsWith('MutatingAdmissionPolicy') && apiVersion.endsWith('/v1');
  if (isTooNew) note("No admission policy for pods' IAM roles");
  return !isTooNew;
}

const NO_ENCRYPTION = yaml({
  apiVersion: 'apiserver.config.k8s.io/v1',
  kind: 'EncryptionConfiguration',
  resources: [{ resources: ['secrets'], providers: [{ identity: {} }] }],
});

/** The agent must not wait for what was left out. */
function agentFiles(file: SeedFile, kept: SeedFile[], { podCidr, hasFlannel, note }: Context): SeedFile[] {
  const config = (file.content.kind === 'json' ? file.content.value : {}) as AgentConfig;
  const has = (wanted: string) => kept.some(({ path }) => path === wanted);
  const content = json({
    ...config,
    images: config.images.filter(({ archive }) => has(archive)),
    controllers: config.controllers?.filter(({ name }) => has(`${PATHS.manifests}/${name}.yaml`)),
  });
  if (hasFlannel) return [{ ...file, content }];

  note('A bridge on each node in place of the pod network');
  const bridge = json(bridgeNetwork(`${addressAt(podCidr, 0)}/24`));
  return [
    { ...file, content },
    { ...file, path: '/etc/cni/net.d/10-bridge.conflist', content: bridge },
  ];
}

/** A bridge network for the pods. They reach ClusterIPs through it, but not each other across nodes. */
export function bridgeNetwork(subnet: string): Mapping {
  const ipam = { type: 'host-local', subnet };
  const plugins = [{ type: 'bridge', bridge: 'cni0', isDefaultGateway: true, ipMasq: true, ipam }];
  return { cniVersion: '1.0.0', name: 'bridge', plugins };
}
