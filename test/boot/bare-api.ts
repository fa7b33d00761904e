import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { kubernetes } from '../../lib/agent/api';
import { createAuthority, issueLeaf } from '../../lib/pki/certificates';
import { generateKey } from '../../lib/pki/keys';
import { start, stop, until } from '../../lib/rehearsal/processes';
import { installTools } from '../../lib/rehearsal/tools';
import { bareApiServer, startEtcd } from '../../scripts/bare-api-server';

/** A real API server without controllers or nodes, and the agent's own way to it. */
export async function startBareApi(...more) {
  const [tools, { folder, flags }] = [await installTools(), bareApiServer()];
  const [authority, key] = [await createAuthority('clients'), generateKey('ecdsa')];
  // One certificate serves both ends.
  const client = {
    commonName: 'agent',
    organization: 'system:masters',
    usages: ['client', 'server'],
    names: ['127.0.0.1'],
  };
  const files = {
    'clients.crt': authority.certificate,
    'agent.key': key,
    'agent.crt': await issueLeaf(authority, key, client),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);

  const command = [
    join(tools.kubernetes, 'kube-apiserver'),
    ...flags,
    `--client-ca-file=${folder}/clients.crt`,
    `--tls-cert-file=${folder}/agent.crt`,
    `--tls-private-key-file=${folder}/agent.key`,
  ];
  const servers = [await startEtcd(tools.etcd, folder), start([...command, ...more], join(folder, 'api.log'))];
  const api = {
    server: 'https://127.0.0.1:6443',
    authority: join(folder, 'clients.crt'),
    certificate: join(folder, 'agent.crt'),
    key: join(folder, 'agent.key'),
  };
  const ask = (...request) => kubernetes(api, ...request);
  const stopBoth = () => Promise.all(servers.map(stop));
  const paths = ['/readyz', '/api/v1/namespaces/default', '/api/v1/namespaces/kube-system'];
  await until('the API server', () => Promise.all(paths.map((path) => ask(path)))).catch(async (error) => {
    await stopBoth();
    throw error;
  });
  return { api, ask, stop: stopBoth };
}
