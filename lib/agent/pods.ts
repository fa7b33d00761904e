import type { ApiAccess } from '../protocol/agent-config';
import { kubernetes, listAll } from './api';
import { fact } from './node';

export interface Pod {
  readonly metadata: {
    name: string;
    namespace: string;
    uid?: string;
    deletionTimestamp?: string;
    deletionGracePeriodSeconds?: number;
    ownerReferences?: { kind: string }[];
  };
  readonly spec: {
    nodeName?: string;
    volumes?: { projected?: { sources?: { serviceAccountToken?: { expirationSeconds?: number } }[] } }[];
  };
  readonly status: { phase: string; startTime?: string };
}

export function hasEnded({ status }: Pick<Pod, 'status'>): boolean {
  return ['Succeeded', 'Failed'].includes(status.phase);
}

export function ownPods(api: ApiAccess): Promise<Pod[]> {
  return listAll(api, `/api/v1/pods?fieldSelector=spec.nodeName=${fact('INSTANCE_ID')}`, (pod: Pod) => pod);
}

/** An eviction, unlike a deletion, is refused while it would break a disruption budget. */
export function evict(api: ApiAccess, { metadata: { name, namespace } }: Pod): Promise<unknown> {
  const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name, namespace } };
  return kubernetes(api, `/api/v1/namespaces/${namespace}/pods/${name}/eviction`, 'POST', eviction);
}
