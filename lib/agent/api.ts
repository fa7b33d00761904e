import { readFileSync } from 'node:fs';
import type { AgentConfig, ApiAccess } from '../protocol/agent-config';
import { endpointOf, instanceCredentials } from './aws';
import { call, mutualTls } from './http';
import { iamToken } from './iam-token';
import { fact } from './node';

/** EC2 replaces an instance's credentials at least five minutes before they expire, and a token dies with them. */
const TOKEN_LIFETIME_MS = 4 * 60_000;

/** Pages are small, since one object may have a megabyte. */
const PAGE_SIZE = 100;

export const FIELD_MANAGER = 'kubeseed';
const APPLY_OPTIONS = { fieldManager: FIELD_MANAGER, force: 'true', fieldValidation: 'Ignore' };

/** One request to the Kubernetes API. A PATCH is a merge patch. */
export async function kubernetes<Answer>(
  access: ApiAccess,
  path: string,
  method = 'GET',
  body?: object,
): Promise<Answer> {
  const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
  const answer = await call(access.server + path, await settingsFor(access, method, type, body), body);
  return (path.startsWith('/api') ? JSON.parse(answer) : answer) as Answer;
}

/**
 * Lists a collection in pages, and keeps only what `pick` takes from each object. The type of `pick`'s parameter is
 * that of the objects.
 */
export async function listAll<Picked>(
  access: ApiAccess,
  path: string,
  pick: (item: never) => Picked,
): Promise<Picked[]> {
  const picked: Picked[] = [];
  let next = '';
  do {
    const query = `${path.includes('?') ? '&' : '?'}limit=${PAGE_SIZE}&continue=${encodeURIComponent(next)}`;
    const page = await kubernetes<{ items: never[]; metadata: { continue?: string } }>(access, path + query);
    picked.push(...page.items.map(pick));
    next = page.metadata.continue ?? '';
  } while (next);
  return picked;
}

/** A server-side apply of one YAML document. */
export async function applyObject(access: ApiAccess, path: string, document: string): Promise<void> {
  const settings = await settingsFor(access, 'PATCH', 'application/apply-patch+yaml', document);
  const url = new URL(access.server + path);
  for (const [name, value] of Object.entries(APPLY_OPTIONS)) url.searchParams.set(name, value);
  // The timeout is long, because an admission webhook may take 30 seconds.
  await call(url.href, { ...settings, signal: AbortSignal.timeout(40_000) }, document);
}

async function settingsFor(access: ApiAccess, method: string, type: string, body?: object | string) {
  const headers: Record<string, string> = { 'content-type': type };
  // Node.js sends the body of a DELETE only if its length is given: nodejs/node#19179.
  if (body && method === 'DELETE') headers['transfer-encoding'] = 'chunked';
  if ('clusterId' in access) headers.authorization = `Bearer ${await instanceToken(access.clusterId)}`;
  const tls = 'clusterId' in access ? { ca: readFileSync(access.authority) } : mutualTls(access);
  return { ...tls, method, headers };
}

export function ownNode(): string {
  return `/api/v1/nodes/${fact('INSTANCE_ID')}`;
}

/** kubelet's exec plugin on a worker that joins with its role. */
export async function printCredential({ api }: AgentConfig): Promise<void> {
  if (!('clusterId' in api)) throw new Error('This node does not log in with IAM');
  const status = {
    token: await instanceToken(api.clusterId),
    expirationTimestamp: new Date(Date.now() + TOKEN_LIFETIME_MS),
  };
  console.log(JSON.stringify({ apiVersion: 'client.authentication.k8s.io/v1', kind: 'ExecCredential', status }));
}

export async function instanceToken(clusterId: string): Promise<string> {
  return iamToken(clusterId, { endpoint: endpointOf('sts'), region: fact('REGION') }, await instanceCredentials()());
}
