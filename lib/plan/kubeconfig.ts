import type { LeafFiles } from '../protocol/agent-config';
import { yaml } from '../protocol/content';
import { LOCAL_API } from '../protocol/conventions';
import type { Content } from '../protocol/seed';
import type { Key } from '../spec/findings';
import type { WebhookOptions } from '../spec/options';
import type { NodeBuilder } from './node-builder';
import { readRoots } from './pem';

export function kubeconfig(cluster: Record<string, string | undefined>, user: object = {}): Content {
  return yaml({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'default', cluster }],
    users: [{ name: 'default', user }],
    contexts: [{ name: 'default', context: { cluster: 'default', user: 'default' } }],
    'current-context': 'default',
  });
}

/** Adds a kubeconfig for the node's own API server, and a client certificate in a folder of its own. */
export function addLocalKubeconfig(
  node: NodeBuilder,
  name: string,
  identity: { commonName: string; organization?: string },
): { path: string; client: LeafFiles } {
  const client = node.certificate(`${name}/client`, { authority: 'cluster', usages: ['client'], ...identity });
  // Certificates given as paths are read again when they are renewed; embedded ones are not.
  const content = kubeconfig(
    { server: LOCAL_API, 'certificate-authority': node.authority('cluster') },
    { 'client-certificate': client.certificate, 'client-key': client.key },
  );
  return { path: node.addFile(`/etc/kubernetes/${name}.conf`, content), client };
}

/** Adds the kubeconfig through which the API server calls a webhook of the user's. */
export function addWebhookKubeconfig(
  node: NodeBuilder,
  path: string,
  { url, caFile }: WebhookOptions,
  key: Key,
): string {
  const roots = caFile && Buffer.from(readRoots(node, caFile, [...key, 'caFile'])).toString('base64');
  return node.addFile(path, kubeconfig({ server: url, 'certificate-authority-data': roots }), { key });
}
