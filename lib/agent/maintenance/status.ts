import { once } from 'node:events';
import { statfsSync } from 'node:fs';
import { connect } from 'node:tls';
import type { MasterConfig } from '../../protocol/agent-config';
import { PATHS, PORTS } from '../../protocol/conventions';
import { keys } from '../../store/keys';
import type { MasterStatus } from '../../store/records';
import type { Store } from '../../store/store';
import { Etcd, OWN_MEMBER } from '../etcd';
import { installedRevision } from '../node';
import { Reporter } from '../reporter';
import { isMounted } from '../volume';

/** Gives back the job that tells the store how this master is. What does not answer is left out. */
export function statusReporter({ member, etcd }: MasterConfig, store: Store): () => Promise<void> {
  const reporter = new Reporter<MasterStatus>(store, keys.status(member.name));
  const own = new Etcd(OWN_MEMBER, etcd);
  const unknown = () => undefined;

  return async () => {
    const [certificateExpires, space, alarms] = await Promise.all([
      servedUntil().catch(unknown),
      own.space().catch(unknown),
      own.alarms().catch(unknown),
    ]);
    await reporter.report({
      revision: installedRevision(),
      certificateExpires,
      volumeUsedPercent: isMounted() ? usedPercent() : undefined,
      quotaUsedPercent: space && Math.ceil((100 * space.size) / space.quota),
      etcdAlarms: alarms && [...new Set(alarms.map(({ alarm }) => alarm))],
    });
  };
}

/**
 * When the API server's certificate expires. The server itself is asked, since a renewed file on disk does not prove
 * that it is served.
 */
async function servedUntil(): Promise<string> {
  // The certificate is not verified, because an expired one is the very thing to report.
  const socket = connect({ host: '127.0.0.1', port: PORTS.apiServer, rejectUnauthorized: false });
  try {
    await once(socket, 'secureConnect', { signal: AbortSignal.timeout(3000) });
    return new Date(socket.getPeerCertificate().valid_to).toISOString();
  } finally {
    socket.destroy();
  }
}

function usedPercent(): number {
  const { blocks, bfree, bavail } = statfsSync(PATHS.etcdVolume);
  return Math.ceil((100 * (blocks - bfree)) / (blocks - bfree + bavail));
}
