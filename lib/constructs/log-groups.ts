import { type RemovalPolicy, Resource, Stack } from 'aws-cdk-lib';
import * as logs from 'aws-cdk-lib/aws-logs';
import { Construct } from 'constructs';
import type { ClusterSpec } from '../spec/cluster-spec';
import { parseRetention } from '../spec/log-retention';
import { LogType } from '../spec/options';
import { admitLogGroups } from './key-policies';
import type { SeedStore } from './seed-store';
import type { Values } from './values';

export interface LogGroupsProps {
  readonly spec: ClusterSpec;
  readonly store: SeedStore;
  readonly removalPolicy?: RemovalPolicy;
}

/**
 * Adds the log groups that `logging` asks for, and gives back the values that name them. Every type has one, so that
 * turning a type off deletes nothing. CloudFormation names them, so that a retained one is never in a new one's way.
 */
export function addLogGroups(parent: Construct, { spec, store: { key }, removalPolicy }: LogGroupsProps): Values {
  if (!spec.logging) return {};
  const [scope, stack] = [new Construct(parent, 'Logging'), Stack.of(parent)];
  const settings = { retention: parseRetention(spec.logging.retention), encryptionKey: key, removalPolicy };
  const groups = Object.values(LogType).map((type) => ({ type, group: new logs.LogGroup(scope, type, settings) }));
  admitLogGroups(
    scope,
    key,
    groups.map(({ group }) => group),
  );

  // Workers in another stack stop importing these only after this stack is deployed, and an export in use cannot go.
  if (!stack.nested) {
    for (const { type, group } of groups) if (type === LogType.WORKER_JOURNAL) stack.exportValue(group.logGroupName);
    if (Resource.isOwnedResource(key) && Stack.of(key) === stack) stack.exportValue(key.keyArn);
  }

  return Object.fromEntries(groups.map(({ type, group }) => [`log-group:${type}`, group.logGroupName]));
}
