import { MetadataService } from '@aws-sdk/ec2-metadata-service';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe } from '../aws/errors';
import type { AgentConfig, ApiAccess } from '../protocol/agent-config';
import { DRAIN_HOOK } from '../protocol/conventions';
import { SHIPPER_UNIT } from '../protocol/log-shipping';
import { kubernetes, ownNode } from './api';
import { drainBeforeTermination } from './drain';
import { unless } from './http';
import { run } from './node';
import { evict, hasEnded, ownPods, type Pod } from './pods';
import { completeHook, ownPlace } from './scaling-group';
import { step } from './steps';

const INTERVAL_MS = 3000;

/**
 * Waits until this node is to be terminated, drains it, and completes the lifecycle hook. If the drain takes too long,
 * the hook times out.
 */
export async function lifecycle(config: AgentConfig): Promise<void> {
  const metadata = new MetadataService({ ec2MetadataV1Disabled: true });
  const read = (path: string) => metadata.request(`latest/meta-data/${path}`, {}).catch(() => '');
  const isTerminating = async () => (await read('autoscaling/target-lifecycle-state')) === 'Terminated';

  while (!(await isTerminating()) && !(await read('spot/instance-action'))) await sleep(INTERVAL_MS);
  await step('drain', () => (config.targets ? drainBeforeTermination(config) : drainNode(config.api)));
  while (!(await isTerminating())) await sleep(INTERVAL_MS);
  // Restarting the log shipper makes it send what it has, within a bounded time. The new shipper sends what comes
  // later.
  if (config.logs)
    await run('systemctl', 'try-restart', SHIPPER_UNIT).catch((error: unknown) =>
      console.log(`kubeseed: ${describe(error)}`),
    );
  await step('release', async () => completeHook(await ownPlace(), DRAIN_HOOK, 'CONTINUE'));
}

export function holdsUpDrain({ metadata, status }: Pod): boolean {
  // A static pod's mirror is owned by the Node.
  if (metadata.ownerReferences?.some(({ kind }) => kind === 'DaemonSet' || kind === 'Node')) return false;
  // An evicted pod ends before kubelet has cleaned up after it and deleted it, with a grace period of 0.
  return !hasEnded({ status }) || Boolean(metadata.deletionGracePeriodSeconds);
}

/**
 * Cordons the node and evicts its pods, and throws until the node is empty. A kubelet's identity has the right to both,
 * for its own Node.
 */
async function drainNode(api: ApiAccess): Promise<void> {
  await kubernetes(api, ownNode(), 'PATCH', { spec: { unschedulable: true } }).catch(unless(404));
  const pods = (await ownPods(api)).filter(holdsUpDrain);
  if (pods.length === 0) return;

  const evictions = pods.filter(({ metadata }) => !metadata.deletionTimestamp).map((pod) => evict(api, pod));
  const refusal = (await Promise.allSettled(evictions)).find((result) => result.status === 'rejected');
  await sleep(1000);
  throw new Error(refusal ? String(refusal.reason) : `${pods.length} pods are stopping`);
}
