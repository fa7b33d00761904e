import type { AgentConfig } from '../plan/agent-config';
import { call, mutualTls } from './http';
import { lastLine, run } from './node';
import { step } from './steps';

/** All that must hold before kubelet starts the static pods. */
export async function prepare(config: AgentConfig): Promise<void> {
  await Promise.all([step('images', () => importImages(config)), step('etcd', () => expectQuorum(config))]);
}

async function importImages({ images }: AgentConfig): Promise<void> {
  const ctr = (...args: string[]) => run('/usr/local/bin/ctr', '--namespace=k8s.io', 'images', ...args);
  const rows = (await ctr('list')).split('\n').map((row) => row.split(/\s+/));
  const held = new Set(rows.map(([name, , digest]) => `${name} ${digest}`));
  // One after another: side by side they are slower.
  for (const { archive } of images.filter(({ image }) => !held.has(image))) {
    await ctr('import', '--local', archive).catch((error: unknown) => {
      throw new Error(`${archive}: ${(error as Error).message}`);
    });
  }
}

/** etcd's health check is a linearizable read, which only a member with quorum can answer. */
async function expectQuorum({ etcd, volumeId }: AgentConfig): Promise<void> {
  const tls = mutualTls(etcd);
  // A full database raises an alarm but still serves reads, and it takes an API server to clean it up.
  const checks = etcd.endpoints.map((endpoint) => call(`${endpoint}/health?exclude=NOSPACE`, tls));
  await Promise.any(checks).catch(async (error: unknown) => {
    const log = volumeId ? await lastEtcdError() : '';
    throw new Error(`there is no quorum: ${log || String((error as AggregateError).errors[0])}`);
  });
}

/** Why etcd exits, if it does. */
async function lastEtcdError(): Promise<string> {
  const log = await run('journalctl', '--boot', '--identifier=etcd', '--lines=400', '--output=cat').catch(() => '');
  const errors = log
    .split('\n')
    .filter((line) => /"level":"(fatal|panic)"|^(flag provided|invalid (boolean )?value)/.test(line));
  return lastLine(errors.join('\n')).slice(0, 300);
}
