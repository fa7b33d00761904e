import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import type { AgentConfig } from '../plan/agent-config';
import { LOCAL_API } from '../plan/conventions';
import { sha256OfFile } from '../store/digest';
import { call, mutualTls } from './http';
import { approveServingRequests } from './kubelet-certificates';
import { run, RUN_FOLDER } from './node';
import { joinTargetGroups } from './targets';

/** The hash of the mappings that the authenticator was started with. */
const LOADED = `${RUN_FOLDER}/loaded-mappings`;

/** The node's recurring jobs. One that fails does not keep the others from running. */
export async function sync(config: AgentConfig): Promise<void> {
  const results = await Promise.allSettled([
    syncLiveFiles(config),
    config.approves && approveServingRequests(config.admin, config.approves.tag),
    config.targets && call(`${LOCAL_API}/readyz`, mutualTls(config.admin)).then(() => joinTargetGroups(config)),
  ]);
  const failures = results.flatMap((result) => (result.status === 'rejected' ? String(result.reason) : []));
  if (failures.length > 0) throw new Error(failures.join('; '));
}

async function syncLiveFiles({ login }: AgentConfig): Promise<void> {
  if (login && !existsSync(LOADED)) writeFileSync(LOADED, await sha256OfFile(login.config));
  await run('/opt/kubeseed/seeder', 'sync');
  if (!login) return;

  // Every other live file is read again by whatever uses it. The authenticator has to start over.
  const current = await sha256OfFile(login.config);
  if (current === readFileSync(LOADED, 'utf8')) return;
  for (const pid of processesWith(`--config=${login.config}`)) process.kill(pid);
  writeFileSync(LOADED, current);
  console.log('kubeseed: the IAM mappings changed, so the authenticator restarts');
}

function processesWith(argument: string): number[] {
  const pids = readdirSync('/proc').map(Number).filter(Boolean);
  return pids.filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0').includes(argument);
    } catch {
      return false; // It has exited since.
    }
  });
}
