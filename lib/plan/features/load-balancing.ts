import { masterSlots, value } from '../conventions';
import type { Feature } from '../node-builder';

/** Auto Scaling cannot fill a target group of addresses, so an API-server-only node registers itself. */
export const loadBalancing: Feature = (node) => {
  if (node.isMaster) return;
  const masters = masterSlots(node.spec.masters.count).map((slot) => slot.address);
  node.agent.targets = { groupArns: value('target-groups'), masters };
  node.addAgentService('leave', { atStop: true });
  node.start('kubeseed-leave.service');
};
