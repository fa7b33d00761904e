import { type AgentConfig, isMaster } from '../../protocol/agent-config';
import { AddonReconciler } from '../addons';
import { every } from '../every';
import { openStore } from '../store';
import { volumeGrower } from '../volume';
import { judgePending } from './approve';
import { backupTaker } from './backup';
import { keepUserBinding } from './kubelet-binding';
import { oldKeyWatcher } from './old-keys';
import { restorer } from './restore';
import { raiseQuota, reclaimSpace } from './space';
import { statusReporter } from './status';

/**
 * Runs a master's recurring jobs for ever. They need neither the API nor etcd to start, since a restore is one of them.
 */
export async function maintain(config: AgentConfig): Promise<void> {
  if (!isMaster(config)) throw new Error('This node is no master');
  const store = openStore();
  const addons = new AddonReconciler(config.api, store);
  await Promise.all([
    every(3, 'the add-ons', () => addons.look()),
    every(5, 'certificate requests', () => judgePending(config.api, config.clusterTag)),
    every(5, 'backups', backupTaker(config, store)),
    every(5, 'restores', restorer(config, store)),
    every(5, 'the old keys', oldKeyWatcher(config, store)),
    every(10, 'the status', statusReporter(config, store)),
    every(10, "etcd's space", () => reclaimSpace(config)),
    every(10, "etcd's quota", () => raiseQuota(config)),
    every(10, "the kubelet client's old binding", () => keepUserBinding(config)),
    every(10, "the volume's size", volumeGrower(config.member.volumeId)),
  ]);
}
