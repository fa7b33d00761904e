import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentConfig } from '../plan/agent-config';
import { Etcd } from './etcd';
import { serverProcesses } from './node';
import { leaveTargetGroups } from './targets';

const EXIT_PATIENCE_MS = 25_000;

/**
 * Runs at shutdown, after kubelet has stopped and before etcd and the containers do. The authenticator is among
 * those, so it outlives the API server, whose clients would otherwise get 401.
 */
export async function drain(config: AgentConfig): Promise<void> {
  const { targets, etcd, member } = config;
  const report = (error: unknown) => console.log(`kubeseed: while draining: ${String(error)}`);
  const leaving = targets && leaveTargetGroups(targets).catch(report);

  // From here the API server fails /readyz, and goes on serving for its shutdown delay.
  const pids = serverProcesses(config);
  for (const pid of pids) process.kill(pid);
  const deadline = Date.now() + EXIT_PATIENCE_MS;
  while (pids.some((pid) => existsSync(`/proc/${pid}`)) && Date.now() < deadline) await sleep(100);

  if (etcd && member) {
    const [own, ...peers] = member.all.toSorted(
      (a, b) => Number(b.name === member.name) - Number(a.name === member.name),
    );
    const connect = ({ clientUrl }: { clientUrl: string }) => new Etcd(clientUrl, etcd);
    if (own) await handOverLeadership(connect(own), peers.map(connect)).catch(report);
  }
  await leaving;
  console.log('kubeseed: the node is drained');
  // A request to a master that is down must not hold the shutdown up.
  process.exit(0);
}

/** Without this, writes stall until the others have noticed and held an election. */
async function handOverLeadership(own: Etcd, peers: Etcd[]): Promise<void> {
  const { id, leader } = await own.status();
  if (id !== leader || peers.length === 0) return;
  const heir = await Promise.any(peers.map((peer) => peer.expectQuorum()));
  await own.moveLeader((await heir.status()).id);
  console.log('kubeseed: etcd has another leader');
}
