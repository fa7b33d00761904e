import { once } from 'node:events';
import { statfsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from 'node:tls';
import type { MasterConfig } from '../../plan/agent-config';
import { PATHS, PORTS } from '../../plan/conventions';
import { keys } from '../../store/keys';
import type { MasterStatus } from '../../store/records';
import { putJson, type Store } from '../../store/store';
import { fact } from '../node';
import { isMounted } from '../volume';

const ATTEMPTS = 10;

export async function reportStatus({ member }: MasterConfig, store: Store): Promise<void> {
  let certificateExpires: string | undefined;
  // At boot, the API server is some seconds behind.
  for (let attempt = 0; attempt < ATTEMPTS && !certificateExpires; attempt++)
    certificateExpires = await servedUntil().catch(() => sleep(3000, undefined));

  const status: MasterStatus = {
    time: new Date().toISOString(),
    instance: fact('INSTANCE_ID'),
    revision: fact('REVISION'),
    certificateExpires,
    volumeUsedPercent: isMounted() ? usedPercent() : undefined,
  };
  await putJson(store, keys.status(member.name), status);
}

/** It asks the server, since a renewed file on disk proves nothing. */
async function servedUntil(): Promise<string> {
  // An expired certificate is the very thing to report.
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
