import type { Stack } from 'aws-cdk-lib';
import type { ControlPlane } from './control-plane';
import { allow, attachPolicy } from './policy';

/**
 * The CDK CLI protects a stack before it is created, and has to delete one whose creation failed before it can try
 * again. This lifts the protection while such a stack rolls back.
 */
export function unprotectOnRollback(stack: Stack, controlPlane: ControlPlane): void {
  const { store } = controlPlane._host.cluster;
  // These IDs, and the resource's type, keep the spelling of the first release.
  const policy = attachPolicy(stack, 'SecondTryPolicy', store.handlerRole);
  allow(policy, ['cloudformation:DescribeStacks', 'cloudformation:UpdateTerminationProtection'], [stack.stackId]);
  store.resource(stack, 'SecondTry', 'unprotectOnRollback', {}).node.addDependency(policy);
}
