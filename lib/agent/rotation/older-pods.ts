import { setTimeout as sleep } from 'node:timers/promises';
import { describe } from '../../aws/errors';
import type { ApiAccess } from '../../protocol/agent-config';
import { evict, ownPods } from '../pods';
import { holdsCredentialsFrom } from './dependents';

const CONTROLLERS = ['DaemonSet', 'ReplicaSet', 'StatefulSet'];
const STOP_PATIENCE_MS = 60_000;

/**
 * Most programs read the cluster's CA only as they start. A worker's pods go with their node, and this restarts those
 * on a node that stays. It leaves a pod that nothing would create again, or whose disruption budget refuses.
 */
export async function restartOlderPods(api: ApiAccess, since: number): Promise<void> {
  const pods = (await ownPods(api))
    .filter((pod) => holdsCredentialsFrom(pod, since))
    .filter(({ metadata }) => metadata.ownerReferences?.some(({ kind }) => CONTROLLERS.includes(kind)));

  for (const pod of pods) {
    const { name, uid } = pod.metadata;
    const refusal = await evict(api, pod).then(() => undefined, describe);
    console.log(`kubeseed: the pod ${name} is from before the new keys, and ${refusal ? `stays: ${refusal}` : 'goes'}`);
    const isThere = async () => (await ownPods(api)).some(({ metadata }) => metadata.uid === uid);
    for (const end = Date.now() + STOP_PATIENCE_MS; !refusal && Date.now() < end && (await isThere());)
      await sleep(1000);
  }
}
