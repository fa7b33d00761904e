import type { AgentConfig } from '../protocol/agent-config';
import { PATHS } from '../protocol/conventions';
import { Etcd } from './etcd';
import { fatalErrorIn } from './last-words';
import { unitLog } from './logs';
import { promoteIfLearner } from './membership';
import { run } from './node';
import { step } from './steps';

/** All that must hold before kubelet starts the static pods. */
export async function prepare(config: AgentConfig): Promise<void> {
  const { etcd, member } = config;
  const joinQuorum = async (access: NonNullable<AgentConfig['etcd']>) => {
    if (member) await promoteIfLearner(access);
    await expectQuorum(access);
    // etcd may have come up only between the two.
    if (member) await promoteIfLearner(access);
  };
  await Promise.all([step('images', () => importImages(config)), etcd && step('etcd', () => joinQuorum(etcd))]);
}

export async function importImages({ images }: Pick<AgentConfig, 'images'>): Promise<void> {
  const ctr = (...args: string[]) => run(PATHS.ctr, '--namespace=k8s.io', 'images', ...args);
  const rows = (await ctr('list')).split('\n').map((row) => row.split(/\s+/));
  const held = new Set(rows.map(([name, , digest]) => `${name} ${digest}`));
  // One after another: side by side they are slower.
  for (const { archive } of images.filter(({ image }) => !held.has(image))) {
    await ctr('import', '--local', archive).catch((error: unknown) => {
      throw new Error(`${archive}: ${(error as Error).message}`);
    });
  }
}

async function expectQuorum(etcd: NonNullable<AgentConfig['etcd']>): Promise<void> {
  await Promise.any(etcd.endpoints.map((url) => new Etcd(url, etcd).expectQuorum())).catch(async (error: unknown) => {
    const cause = fatalErrorIn(await unitLog('etcd', 400));
    throw new Error(`there is no quorum: ${cause ?? String((error as AggregateError).errors[0])}`);
  });
}
