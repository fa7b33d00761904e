import { CfnWaitCondition, Stack } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import type { SeedStore } from './seed-store';

/** Enough for five masters with the longest `bootTimeout`. A master whose boot fails says so by its own deadline. */
const TIMEOUT = 'PT90M';

/**
 * One wait for all masters: a signal on each group would deadlock, since no master is ready before there is quorum.
 * CloudFormation cannot update a wait condition, so whatever changes this one has to change its ID too.
 */
export function addCreationWait(scope: Construct, count: number): CfnWaitCondition {
  const wait = new CfnWaitCondition(scope, `ReadyOf${count}`);
  wait.cfnOptions.creationPolicy = { resourceSignal: { count, timeout: TIMEOUT } };
  return wait;
}

/**
 * Ends the wait in a cluster that exists already, as when an upgrade brings a wait with a new ID. A master that found
 * the wait open would signal it instead of its group, and with a blank volume would found an empty cluster.
 */
export function addWaitCloser(scope: Construct, store: SeedStore, wait: CfnWaitCondition, count: number): Construct {
  const closer = store.resource(scope, 'WaitCloser', 'waitCloser', { Wait: wait.logicalId, Count: String(count) });
  store.rights.allow(
    ['cloudformation:SignalResource', 'cloudformation:DescribeStackResource'],
    [Stack.of(scope).stackId],
  );
  closer.node.addDependency(store.rights);
  return closer;
}
