import type { AgentConfig } from '../protocol/agent-config';
import { Etcd } from './etcd';
import { ensureImages } from './images';
import { fatalErrorIn } from './last-words';
import { unitLog } from './logs';
import { promoteIfLearner } from './membership';
import { step } from './steps';

/** All that must hold before kubelet starts the static pods. */
export async function prepare(config: AgentConfig): Promise<void> {
  const { etcd, member } = config;
  const joinQuorum = async (access: NonNullable<AgentConfig['etcd']>) => {
    if (member) await promoteIfLearner(access);
    await expectQuorum(access);
    // etcd may have come up only after the first attempt to promote it.
    if (member) await promoteIfLearner(access);
  };
  await Promise.all([ensureImages(config), etcd && step('etcd', () => joinQuorum(etcd))]);
}

async function expectQuorum(etcd: NonNullable<AgentConfig['etcd']>): Promise<void> {
  await Promise.any(etcd.endpoints.map((url) => new Etcd(url, etcd).expectQuorum())).catch(async (error: unknown) => {
    const cause = fatalErrorIn(await unitLog('etcd', 400));
    throw new Error(`there is no quorum: ${cause ?? String((error as AggregateError).errors[0])}`);
  });
}
