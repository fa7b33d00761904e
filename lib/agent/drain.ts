/** Takes a node with an API server out of service without failing a request. */
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe } from '../aws/errors';
import { type AgentConfig, type ApiAccess, isMaster } from '../protocol/agent-config';
import { kubernetes } from './api';
import { Etcd, handOverLeadership, OWN_MEMBER, peersOf } from './etcd';
import { otherMasters } from './masters';
import { run, serverProcesses } from './node';
import { isHealthyTarget, leaveTargetGroups, type Targets } from './targets';

const EXIT_PATIENCE_MS = 25_000;

const report = (error: unknown) => console.log(`kubeseed: while draining: ${describe(error)}`);

/**
 * Drains the node as it shuts down. This runs after kubelet has stopped, and before etcd and the containers do. So the
 * authenticator outlives the API server, whose clients would otherwise get 401.
 */
export async function drainAtShutdown(config: AgentConfig): Promise<void> {
  // etcd's leadership is handed over first, because nobody knows how long EC2 allows for a shutdown, and an election
  // stalls every write.
  await resign(config);
  await leave(config);
  await stopServers(config);
  // A request to a master that is down must not hold the shutdown up.
  process.exit(0);
}

/**
 * Drains a node that its lifecycle hook is holding, or that a shrinking removes. If a rollout has drained it already,
 * there is no second wait.
 */
export async function drainBeforeTermination(config: AgentConfig): Promise<void> {
  await leave(config);
  // kubelet stops first, or it would start the servers again.
  await run('systemctl', 'stop', 'kubelet.service').catch(report);
  await stopServers(config);
}

async function leave(config: AgentConfig): Promise<void> {
  const { api, targets } = config;
  // The only master has nobody to leave its traffic to.
  if (!targets || (isMaster(config) && otherMasters().length === 0)) return;
  await leaveTargetGroups((await isServing(api, targets)) ? targets : { ...targets, drainSeconds: 0 }).catch(report);
}

/** A busy server can fail one probe and go on serving, so the load balancer's verdict counts too. */
export function isServing(api: ApiAccess, targets: Targets): Promise<boolean> {
  return kubernetes(api, '/readyz').then(
    () => true,
    () => isHealthyTarget(targets).catch(() => false),
  );
}

async function stopServers(config: AgentConfig): Promise<void> {
  const pids = serverProcesses(config);
  for (const pid of pids) process.kill(pid);
  const deadline = Date.now() + EXIT_PATIENCE_MS;
  while (pids.some((pid) => existsSync(`/proc/${pid}`)) && Date.now() < deadline) await sleep(100);
  await resign(config);
  console.log('kubeseed: the node is drained');
}

async function resign(config: AgentConfig): Promise<void> {
  if (isMaster(config)) await handOverLeadership(new Etcd(OWN_MEMBER, config.etcd), peersOf(config.etcd)).catch(report);
}
