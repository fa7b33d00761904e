import type { ApiAccess } from '../../protocol/agent-config';
import { kubernetes } from '../api';
import { unless } from '../http';
import { fact } from '../node';

const LEASES = '/apis/coordination.k8s.io/v1/namespaces/kube-system/leases';
const LASTS_SECONDS = 30;

interface Lease {
  readonly metadata: { readonly name: string; readonly uid?: string; readonly resourceVersion?: string };
  readonly spec: { readonly holderIdentity: string; readonly renewTime: string; readonly leaseDurationSeconds: number };
}

/**
 * Does some work while holding a Lease, or nothing if another master holds it. If a master dies meanwhile, the next
 * takes over within a minute.
 */
export async function alone(api: ApiAccess, name: string, work: () => Promise<void>): Promise<void> {
  const path = `${LEASES}/${name}`;
  const renewed = (metadata: Lease['metadata']): Lease => {
    // A Lease's time has to be written with exactly six decimals.
    const renewTime = new Date().toISOString().replace('Z', '000Z');
    return { metadata, spec: { holderIdentity: fact('INSTANCE_ID'), renewTime, leaseDurationSeconds: LASTS_SECONDS } };
  };

  const found = await kubernetes<Lease>(api, path).catch(unless(404));
  if (found && Date.now() - Date.parse(found.spec.renewTime) < LASTS_SECONDS * 1000) return;
  const lease = await (
    found
      ? kubernetes<Lease>(api, path, 'PUT', renewed(found.metadata))
      : kubernetes<Lease>(api, LEASES, 'POST', renewed({ name }))
  ).catch(unless(409));
  if (!lease) return;

  const { uid } = lease.metadata;
  const renew = () => kubernetes(api, path, 'PATCH', renewed({ name, uid })).catch(() => undefined);
  const renewal = setInterval(() => void renew(), (LASTS_SECONDS * 1000) / 6);
  try {
    await work();
  } finally {
    clearInterval(renewal);
    await kubernetes(api, path, 'DELETE', { preconditions: { uid } }).catch(unless(404));
  }
}
