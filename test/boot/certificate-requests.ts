import { join } from 'node:path';
import { run } from '../../lib/rehearsal/processes';
import { kubectl, until } from './lab';
import { get, submit } from './pods';

/** Asks for a node's certificate as some user, and gives back the verdict. */
export async function requestCertificate(stack, token, signer, nodeId, ...extensions) {
  const subject = ['-subj', `/O=system:nodes/CN=system:node:${nodeId}`, ...extensions];
  const pem = await run([
    'openssl',
    'req',
    '-new',
    '-newkey',
    'rsa:2048',
    '-nodes',
    '-keyout',
    join(stack.rehearsal.folder, 'request.key'),
    ...subject,
  ]);
  const name = `request-${Date.now()}`;
  const usages = ['digital signature', signer === 'kubelet-serving' ? 'server auth' : 'client auth'];
  const spec = { signerName: `kubernetes.io/${signer}`, request: Buffer.from(pem).toString('base64'), usages };
  await submit(
    stack,
    { apiVersion: 'certificates.k8s.io/v1', kind: 'CertificateSigningRequest', metadata: { name }, spec },
    (...args) => kubectl(stack, token, ...args),
  );
  const { type, message } = await until(
    'a verdict',
    async () => (await get(stack, 'csr', name)).status.conditions[0],
    30,
  );
  return `${type}: ${message}`;
}
