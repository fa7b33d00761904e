import { masterSlots, value } from '../../protocol/conventions';
import type { Feature } from '../node-builder';

/**
 * A node is ready only once the load balancer sends it traffic. Auto Scaling cannot fill a target group of
 * addresses, so an API-server-only node also registers itself.
 */
export const loadBalancing: Feature = (node) => {
  const masters = masterSlots(node.spec.masters.count).map((slot) => slot.address);
  node.agent.targets = { groupArns: value('target-groups'), masters };
};
