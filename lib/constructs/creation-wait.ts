import { CfnWaitCondition, Stack } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { slotName } from '../protocol/conventions';
import type { SeedStore } from './seed-store';

/** Enough for five masters with the longest `bootTimeout`. A master whose boot fails says so by its own deadline. */
const TIMEOUT = 'PT90M';

/**
 * Waits for one master's first boot, at the cluster's creation or as it grows. Its ID is in that master's user data, so
 * it cannot depend on the number of masters. CloudFormation cannot update a wait, so a change needs a new ID.
 */
export function addCreationWait(scope: Construct, index: number): CfnWaitCondition {
  const wait = new CfnWaitCondition(scope, `Ready${index}`);
  wait.cfnOptions.creationPolicy = { resourceSignal: { count: 1, timeout: TIMEOUT } };
  return wait;
}

/**
 * Completes the waits of the masters that exist already, as when an upgrade brings waits with new IDs. A master with a
 * blank volume that finds its wait open would found an empty cluster.
 */
export function addWaitCloser(scope: Construct, store: SeedStore, waits: readonly CfnWaitCondition[]): Construct {
  const Waits = Object.fromEntries(waits.map(({ logicalId }, index) => [slotName(index), logicalId]));
  const closer = store.resource(scope, 'WaitCloser', 'waitCloser', { Waits });
  store.rights.allow(
    ['cloudformation:SignalResource', 'cloudformation:DescribeStackResource'],
    [Stack.of(scope).stackId],
  );
  closer.node.addDependency(store.rights);
  return closer;
}
