import { Duration } from 'aws-cdk-lib';
import type * as autoscaling from 'aws-cdk-lib/aws-autoscaling';
import type { ClusterSpec } from '../spec/cluster-spec';
import { addDrainHook } from './machines';
import type { NodeRole } from './node-role';
import { allow } from './policy';

/** Extra time for the agent to notice the termination, and for an API server to finish what it has begun. */
const STOP_SECONDS = 60;

/** Lets nodes with an API server join and leave the load balancers, and holds one that is terminated while it drains. */
export function addServerDrain(
  identity: NodeRole,
  groups: autoscaling.CfnAutoScalingGroup[],
  targetGroupArns: string[],
  { name, endpoint }: ClusterSpec,
): void {
  const { role } = identity;
  allow(role, ['elasticloadbalancing:RegisterTargets', 'elasticloadbalancing:DeregisterTargets'], targetGroupArns);
  allow(role, ['elasticloadbalancing:DescribeTargetHealth'], ['*']);
  // The user's own grants may have taken every one of the role's managed policies.
  identity.grantDrain(name, { isInline: true });
  for (const group of groups) addDrainHook(group, Duration.seconds(endpoint.drainSeconds + STOP_SECONDS));
}
