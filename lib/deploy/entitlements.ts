/** Which secrets each kind of node may get. The rule is the handler's own, so nothing in a seed can widen it. */
import { posix } from 'node:path';
import { isInline } from '../protocol/content';
import { isKeySet } from '../protocol/key-files';
import type { Content, Leaf, Seed, SeedFile } from '../protocol/seed';
import { type Placeholder, placeholdersIn, spell, standsForSecret } from '../spec/placeholders';
import { parseS3Uri } from '../spec/values';
import { folders, readableBy } from '../store/keys';

interface Entitlement {
  /** Each as `kind:name`. A final `*` stands for any rest. */
  readonly secrets: readonly string[];
  /** What may be signed for them, each as `authority:usage`. */
  readonly leaves: readonly string[];
}

const API_SERVER_SECRETS = [
  'signing-key:service-account',
  'secret:encryption/*',
  'secret:static-tokens/*',
  'secret:static-tokens.*',
];
const API_SERVER_LEAVES = ['cluster:server', 'cluster:client', 'etcd:client', 'front-proxy:client'];
const JOIN_TOKENS = ['token-secret:worker-join', 'token-secret:worker-join.*'];

const ENTITLEMENTS: Partial<Record<string, Entitlement>> = {
  masters: {
    secrets: [...API_SERVER_SECRETS, 'authority-key:cluster', ...JOIN_TOKENS],
    leaves: [...API_SERVER_LEAVES, 'etcd:server'],
  },
  apiServers: { secrets: API_SERVER_SECRETS, leaves: API_SERVER_LEAVES },
  workers: { secrets: JOIN_TOKENS, leaves: [] },
  // Nothing but an add-on's own webhook configuration trusts this authority.
  addons: { secrets: [], leaves: ['webhooks:server'] },
  nodes: { secrets: [], leaves: ['authenticator:server'] },
};

const FOLDERS_WITH_SECRETS = [folders.private, folders.nodes, folders.backups];

/** Throws if a seed asks for a secret or a certificate that its nodes may not have, or puts one where others see it. */
export function expectEntitled({ kind, group, files, leaves }: Seed): void {
  const entitlement = ENTITLEMENTS[kind] ?? { secrets: [], leaves: [] };
  const isOwnFolder = group === undefined || (kind === 'workers' && /^[a-z0-9-]+$/.test(group));
  const faults = [
    ...(isOwnFolder ? [] : ['Only a group of workers has a folder of its own, and under a plain name.']),
    ...files.flatMap((file) => fileFaults(file, entitlement)),
    ...Object.entries(leaves).flatMap(([name, leaf]) => leafFaults(name, leaf, entitlement)),
  ];
  if (faults.length === 0) return;
  const wayOut = 'If that is spelled out in a file of yours, synthesize again: it then arrives as text.';
  throw new Error(`The seed for ${kind} is refused. ${faults.join(' ')} ${wayOut}`);
}

/** Throws if an `s3Uri` would have the handler, which can read the whole store, copy a secret out of it for a node. */
export function expectCopyable(uri: string, kind: string, storeBucket: string): void {
  const source = parseS3Uri(uri);
  if (!source || source.bucket !== storeBucket) return;
  const key = posix.resolve('/', source.key).slice(1);
  if (FOLDERS_WITH_SECRETS.some((folder) => key.startsWith(folder)) && !matchesAny(key, readableBy(kind)))
    throw new Error(`${uri} is a part of the store that ${kind} may not read. Name an object of your own.`);
}

function fileFaults({ path, content, live }: SeedFile, entitlement: Entitlement): string[] {
  const faultOf = (secret: Placeholder): string | undefined => {
    if (!isInline(content)) return 'would be sent to where the file is fetched from';
    // A leaf's key is worth only as much as its certificate, and certificates are judged separately.
    const isLeafKey = secret.kind === 'leaf-key';
    // Other live sets, such as the mappings and the add-ons of 0.1.0, end up where others than the node can read them.
    if (live && !isKeySet(live) && !(isLeafKey && live === 'certificates')) return `may not be among the ${live}`;
    if (isLeafKey || matchesAny(`${secret.kind}:${secret.name}`, entitlement.secrets)) return undefined;
    return 'these nodes may not have';
  };
  return secretsIn(content).flatMap((secret) => {
    const fault = faultOf(secret);
    return fault ? `${path} asks for ${spell(secret)}, which ${fault}.` : [];
  });
}

function leafFaults(name: string, leaf: Leaf, entitlement: Entitlement): string[] {
  const { authority, usages } = leaf;
  // A certificate that names no usage is good for any.
  if (usages.length === 0 || !usages.every((usage) => entitlement.leaves.includes(`${authority}:${usage}`)))
    return [`These nodes may not have ${name}, a ${usages.join(' and ')} certificate of the ${authority} authority.`];
  return secretsIn(leaf).map((secret) => `The certificate ${name} would show ${spell(secret)}.`);
}

function secretsIn(data: Content | Leaf): Placeholder[] {
  return placeholdersIn(JSON.stringify(data)).filter(standsForSecret);
}

function matchesAny(name: string, patterns: readonly string[]): boolean {
  return patterns.some((one) => (one.endsWith('*') ? name.startsWith(one.slice(0, -1)) : name === one));
}
