import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentConfig } from '../../protocol/agent-config';
import { PORTS } from '../../protocol/conventions';
import { every } from '../every';
import { Authenticator } from './authenticator';
import { MappingFollower } from './mappings';
import { patientForwarder, relayTo } from './relay';

/** The listening socket that systemd hands over. */
const SOCKET = { fd: 3 };
const POLL_SECONDS = 5;

/** Serves the API server's token webhook, and restarts the authenticator behind it whenever the mappings change. */
export async function serveLogins({ kind, login }: AgentConfig): Promise<void> {
  if (!login) throw new Error('This node has no IAM login');
  const forward = patientForwarder(PORTS.authenticatorBehindRelay, readFileSync(login.authority));
  const identity = { cert: readFileSync(login.certificate), key: readFileSync(login.key) };
  // The API server fails a login that it sends just as we close an idle connection, so we close none.
  createServer({ ...identity, keepAliveTimeout: 0 }, relayTo(forward)).listen(SOCKET);

  const authenticator = await Authenticator.find(login, forward);
  // Loading the AWS SDK is put off, because it would slow the boot down.
  await sleep(POLL_SECONDS * 1000);
  const follower = new MappingFollower(kind, login, authenticator, (await import('../store.js')).openStore());
  await every(POLL_SECONDS, 'the IAM mappings', () => follower.follow());
}
