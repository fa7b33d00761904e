import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type AgentConfig, isMaster } from '../protocol/agent-config';
import { Etcd, handOverLeadership, OWN_MEMBER, peersOf } from './etcd';
import { serverProcesses } from './node';
import { leaveTargetGroups } from './targets';

const EXIT_PATIENCE_MS = 25_000;

/**
 * Runs at shutdown, after kubelet has stopped and before etcd and the containers do. The authenticator is among
 * those, so it outlives the API server, whose clients would otherwise get 401.
 */
export async function drain(config: AgentConfig): Promise<void> {
  const { targets } = config;
  const report = (error: unknown) => console.log(`kubeseed: while draining: ${String(error)}`);
  const leaving = targets && leaveTargetGroups(targets).catch(report);

  // From here the API server fails /readyz, and goes on serving for its shutdown delay.
  const pids = serverProcesses(config);
  for (const pid of pids) process.kill(pid);
  const deadline = Date.now() + EXIT_PATIENCE_MS;
  while (pids.some((pid) => existsSync(`/proc/${pid}`)) && Date.now() < deadline) await sleep(100);

  if (isMaster(config)) await handOverLeadership(new Etcd(OWN_MEMBER, config.etcd), peersOf(config)).catch(report);
  await leaving;
  console.log('kubeseed: the node is drained');
  // A request to a master that is down must not hold the shutdown up.
  process.exit(0);
}
