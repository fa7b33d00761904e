import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { AgentConfig } from '../plan/agent-config';
import { sha256OfFile } from '../store/digest';
import { kubernetes } from './api';
import { processesWith, run, RUN_FOLDER } from './node';
import { applyAddons } from './objects';
import { joinTargetGroups } from './targets';

/** The hash of the mappings that the authenticator was started with. */
const LOADED = `${RUN_FOLDER}/loaded-mappings`;

/** The node's recurring jobs. One that fails does not keep the others from running. */
export async function sync({ api, login, addons, targets }: AgentConfig): Promise<void> {
  const jobs = [
    // Only what is fresh from the store: after a reboot, the copy on disk could undo a later deploy.
    () => syncLiveFiles(login?.config).then(() => (addons ? applyAddons(addons) : undefined)),
    () => targets && kubernetes(api, '/readyz').then(() => joinTargetGroups(targets)),
  ];
  const results = await Promise.allSettled(jobs.map(async (job) => job()));
  const failures = results.flatMap((result) => (result.status === 'rejected' ? String(result.reason) : []));
  if (failures.length > 0) throw new Error(failures.join('; '));
}

async function syncLiveFiles(mappings?: string): Promise<void> {
  if (mappings && !existsSync(LOADED)) writeFileSync(LOADED, await sha256OfFile(mappings));
  await run('/opt/kubeseed/seeder', 'sync');
  if (!mappings) return;

  // Every other live file is read again by whatever uses it. The authenticator has to start over.
  const current = await sha256OfFile(mappings);
  if (current === readFileSync(LOADED, 'utf8')) return;
  for (const pid of processesWith(`--config=${mappings}`)) process.kill(pid);
  writeFileSync(LOADED, current);
  console.log('kubeseed: the IAM mappings changed, so the authenticator restarts');
}
