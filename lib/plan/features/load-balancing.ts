import { value } from '../../protocol/conventions';
import type { Feature } from '../node-builder';

/**
 * A node is ready only once the load balancer sends it traffic. Auto Scaling cannot fill a target group of
 * addresses, so each node joins and leaves by itself.
 */
export const loadBalancing: Feature = (node) => {
  node.agent.targets = { groupArns: value('target-groups'), drainSeconds: node.spec.endpoint.drainSeconds };
};
