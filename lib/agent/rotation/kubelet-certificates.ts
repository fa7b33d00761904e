import { existsSync, readFileSync, rmSync } from 'node:fs';
import { retry } from '../../aws/retry';
import type { ServerConfig } from '../../protocol/agent-config';
import { issuingGeneration } from '../authorities';
import { run } from '../node';

/** Two minutes in all. */
const PAUSES_MS = Array<number>(240).fill(500);

/**
 * Makes kubelet ask for new certificates, by deleting those that it has. It would otherwise keep them until they near
 * their end.
 */
export async function renewKubeletCertificates({ kubeletCertificate }: ServerConfig, signer: number): Promise<void> {
  // A master's serving certificate is in its live set.
  const uses = kubeletCertificate ? ['client'] : ['client', 'server'];
  const files = uses.map((use) => `/var/lib/kubelet/pki/kubelet-${use}-current.pem`);
  const outdated = () => files.filter((file) => !existsSync(file) || issuingGeneration(readFileSync(file)) !== signer);
  if (outdated().length === 0) return;

  for (const file of outdated()) rmSync(file, { force: true });
  await run('systemctl', 'restart', 'kubelet.service');
  const expectRenewed = () =>
    outdated().length === 0 ? Promise.resolve() : Promise.reject(new Error(`kubelet has no new ${outdated().join()}`));
  await retry(PAUSES_MS, () => true, expectRenewed);
}
