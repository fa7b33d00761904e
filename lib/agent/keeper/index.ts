import { setTimeout as sleep } from 'node:timers/promises';
import { describe } from '../../aws/errors';
import { type AgentConfig, isMaster } from '../../plan/agent-config';
import { openStore } from '../store';
import { volumeGrower } from '../volume';
import { judgePending } from './approve';
import { backupTaker } from './backup';
import { restorer } from './restore';
import { reportStatus } from './status';

/** A master's standing jobs. They need neither the API nor etcd to start, since a restore is one of them. */
export async function keep(config: AgentConfig): Promise<void> {
  if (!isMaster(config)) throw new Error('This node is no master');
  const store = openStore();
  await Promise.all([
    every(5, 'certificate requests', () => judgePending(config.api, config.clusterTag)),
    every(5, 'backups', backupTaker(config, store)),
    every(5, 'restores', restorer(config, store)),
    every(60, 'the status', () => reportStatus(config, store)),
    every(10, "the volume's size", volumeGrower(config.member.volumeId)),
  ]);
}

async function every(seconds: number, what: string, job: () => Promise<void>): Promise<never> {
  for (let last = ''; ;) {
    const failure = await job().then(() => '', describe);
    if (failure && failure !== last) console.log(`kubeseed: cannot see to ${what}: ${failure}`);
    last = failure;
    await sleep(seconds * 1000);
  }
}
