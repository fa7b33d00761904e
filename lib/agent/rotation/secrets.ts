/** Leaves nothing in etcd under an old encryption key. */
import pLimit from 'p-limit';
import { retryFor } from '../../aws/retry';
import type { ApiAccess, MasterConfig } from '../../protocol/agent-config';
import { applyObject, kubernetes, listAll } from '../api';
import { Etcd, OWN_MEMBER } from '../etcd';
import { unless } from '../http';
import { handOver, takeBack } from '../switch/hand-over';
import { resignTo } from '../switch/peers';

/**
 * This object records which generation of the key all Secrets are encrypted with. It is in etcd beside them, so a
 * restore takes it back together with them.
 */
const MARK = { name: 'kubeseed-encryption', namespace: 'kube-system' };
const MARK_PATH = `/api/v1/namespaces/${MARK.namespace}/configmaps/${MARK.name}`;
const AT_ONCE = 4;

const persistently = <T>(work: () => Promise<T>) => retryFor(60_000, () => true, work);

/**
 * Stores every Secret again, under the given generation. Every API server has to write with that generation already.
 * Says whether there was anything to do.
 */
export async function rewriteSecrets(api: ApiAccess, generation: number): Promise<boolean> {
  const readMark = () => kubernetes<{ data?: { generation?: string } }>(api, MARK_PATH).catch(unless(404));
  if (Number((await persistently(readMark))?.data?.generation ?? 1) >= generation) return false;

  const pathOf = ({ metadata }: { metadata: typeof MARK }) =>
    `/api/v1/namespaces/${metadata.namespace}/secrets/${metadata.name}`;
  const paths = await persistently(() => listAll(api, '/api/v1/secrets', pathOf));
  // An empty patch changes nothing, but the API server stores again what it has read with an old key.
  const rewrite = (path: string) => persistently(() => kubernetes(api, path, 'PATCH', {}).catch(unless(404)));
  const limit = pLimit(AT_ONCE);
  await Promise.all(paths.map((path) => limit(rewrite, path))).finally(() => limit.clearQueue());

  const mark = { apiVersion: 'v1', kind: 'ConfigMap', metadata: MARK, data: { generation: String(generation) } };
  await persistently(() => applyObject(api, MARK_PATH, JSON.stringify(mark)));
  console.log(`kubeseed: ${paths.length} Secrets are under generation ${generation} of the encryption key`);
  return true;
}

/**
 * Compacts and defragments this member. etcd keeps a key's earlier versions until they are compacted, and their bytes
 * until it is defragmented.
 */
export async function purgeHistory(config: MasterConfig, heirs: readonly string[]): Promise<void> {
  const own = new Etcd(OWN_MEMBER, config.etcd);
  await persistently(() => own.compact());
  // New connections go to a peer, because this member pauses, and with it this API server.
  await handOver(config, heirs);
  try {
    await resignTo(config, heirs);
    await own.defragment();
  } finally {
    await takeBack(config);
  }
}
