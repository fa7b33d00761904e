/** kube-apiserver and etcd as plain processes, inside the seal. */
import type { ChildProcess } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run, start, until } from '../lib/rehearsal/processes';
import { sealedWorkspace } from '../lib/rehearsal/seal';

/** It is cluster-admin. */
export const TOKEN = 'token';

/** A new folder, and the least flags that the API server starts with. */
export function bareApiServer(): { folder: string; flags: string[] } {
  const folder = mkdtempSync(join(sealedWorkspace(), 'api-'));
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  writeFileSync(join(folder, 'key'), privateKey.export({ type: 'sec1', format: 'pem' }));
  writeFileSync(join(folder, 'tokens'), `${TOKEN},admin,1,system:masters\n`);
  const flags = [
    '--advertise-address=192.0.2.1',
    `--cert-dir=${folder}`,
    '--etcd-servers=http://127.0.0.1:2379',
    '--service-account-issuer=https://example.com',
    `--service-account-key-file=${folder}/key`,
    `--service-account-signing-key-file=${folder}/key`,
    `--token-auth-file=${folder}/tokens`,
  ];
  return { folder, flags };
}

export async function startEtcd(command: string[], folder: string): Promise<ChildProcess> {
  await run(['ip', 'link', 'set', 'lo', 'up']);
  const etcd = start([...command, `--data-dir=${folder}/etcd`, '--unsafe-no-fsync'], join(folder, 'etcd.log'));
  await until('etcd', async () => (await fetch('http://127.0.0.1:2379/health')).ok);
  return etcd;
}
