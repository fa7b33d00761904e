import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import type { AgentConfig } from '../protocol/agent-config';
import { sha256OfFile } from '../store/digest';
import { kubernetes, ownNode } from './api';
import { seeder, run, RUN_FOLDER } from './node';
import { joinTargetGroups } from './targets';

/** The node's recurring jobs. One that fails does not keep the others from running. */
export async function sync(config: AgentConfig): Promise<void> {
  if (config.kind === 'workers') return (await import('./switch/worker.js')).followAssignment(config);
  const { api, targets } = config;
  const jobs = [
    () => syncLiveFiles(config),
    () => targets && kubernetes(api, '/readyz').then(() => joinTargetGroups(targets)),
  ];
  const results = await Promise.allSettled(jobs.map(async (job) => job()));
  const failures = results.flatMap((result) => (result.status === 'rejected' ? String(result.reason) : []));
  if (failures.length > 0) throw new Error(failures.join('; '));
}

async function syncLiveFiles({ api, kubeletClientCertificate, kubeletCertificate }: AgentConfig): Promise<void> {
  // The login service follows the mappings. Every other live file is read again by whatever uses it.
  const followers = await Promise.all([
    // The API server drops the connection on which it notices a new client certificate. We make that request, so that
    // it is not a user's.
    follow(kubeletClientCertificate, () => kubernetes(api, `${ownNode()}/proxy/healthz`).catch(() => undefined)),
    // Some releases of kubelet keep serving the old certificate to a client that connects by address, as the API server
    // does.
    follow(kubeletCertificate, () => run('systemctl', '--no-block', 'try-restart', 'kubelet.service')),
  ]);
  await seeder('sync');
  for (const reloadIfChanged of followers) await reloadIfChanged?.();
}

/** Remembers a file's hash. The returned function reloads the file's reader if the hash has changed. */
async function follow(path: string | undefined, reload: () => Promise<unknown>) {
  if (!path) return undefined;
  const loaded = `${RUN_FOLDER}/loaded-${basename(path)}`;
  if (!existsSync(loaded)) writeFileSync(loaded, await sha256OfFile(path));
  return async () => {
    const current = await sha256OfFile(path);
    if (current === readFileSync(loaded, 'utf8')) return;
    await reload();
    writeFileSync(loaded, current);
    console.log(`kubeseed: ${path} has changed, and is loaded again`);
  };
}
