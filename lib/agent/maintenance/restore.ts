import { describe } from '../../aws/errors';
import type { MasterConfig } from '../../protocol/agent-config';
import { keys } from '../../store/keys';
import type { Answer, RestoreOrder } from '../../store/records';
import { getJson, putJson, type Store } from '../../store/store';
import { kubernetes } from '../api';
import { commitData, discardPrepared, hasCommittedData, prepareData, replacedData } from '../etcd-data';
import { run, seeder, serverProcesses } from '../node';
import { isMounted } from '../volume';

/**
 * Gives back the job that follows the restore order. Only a master that prepared for an order commits to it, so an
 * old order means nothing to a volume that is blank.
 */
export function restorer(config: MasterConfig, store: Store): () => Promise<void> {
  let answered = '';
  return async () => {
    if (!isMounted()) return;
    const order = await getJson<RestoreOrder | null>(store, keys.restoreOrder);
    if (order?.phase === 'found' || `${order?.id} ${order?.phase}` === answered) return;
    discardPrepared(order?.id);
    if (!order) return;

    const answer = order.phase === 'prepare' ? await prepare(config, store, order) : await commit(config, order);
    if (answer) {
      console.log(`kubeseed: restore ${answer.state}: ${answer.detail}`);
      await putJson(store, keys.answer(order.id, config.member.name), answer);
    }
    answered = `${order.id} ${order.phase}`;
  };
}

async function prepare({ member }: MasterConfig, store: Store, order: RestoreOrder): Promise<Answer> {
  // The restored data names the members, and a deploy may just have changed their number. So the list of masters is
  // fetched first.
  await seeder('sync');
  return prepareData(member, store, order).then(
    () => ({ state: 'prepared', detail: order.backup.id }),
    (error: unknown) => ({ state: 'failed', detail: describe(error) }),
  );
}

/** Swaps the data and restarts the control plane. It throws until the API is back, and is then called again. */
async function commit(config: MasterConfig, { id }: RestoreOrder): Promise<Answer | undefined> {
  commitData(id);
  if (hasCommittedData()) await restart(config);
  const detail = replacedData(id);
  if (!detail) return undefined;
  await kubernetes(config.api, '/readyz');
  return { state: 'done', detail };
}

/** Restarts etcd, which takes the committed data as it starts, and every program that has cached the old data. */
async function restart(config: MasterConfig): Promise<void> {
  try {
    await run('systemctl', 'stop', 'kubelet.service', 'etcd.service');
    for (const pid of serverProcesses(config)) process.kill(pid, 'SIGKILL');
    await run('systemctl', 'start', 'etcd.service');
  } finally {
    // These two units create the Node and the revision's objects again, since the backup may be older than both.
    await run('systemctl', '--no-block', 'restart', 'kubelet.service', 'kubeseed-ready.service');
  }
}
