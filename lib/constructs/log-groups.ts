import { Annotations, Aws, type RemovalPolicy, Resource, Stack, Token } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import type * as kms from 'aws-cdk-lib/aws-kms';
import * as logs from 'aws-cdk-lib/aws-logs';
import { Construct } from 'constructs';
import type { ClusterSpec } from '../spec/cluster-spec';
import { parseRetention } from '../spec/log-retention';
import { LogType } from '../spec/options';
import type { SeedStore } from './seed-store';
import type { Values } from './values';

export interface LogGroupsProps {
  readonly spec: ClusterSpec;
  readonly store: SeedStore;
  readonly removalPolicy?: RemovalPolicy;
}

const KEY_ACTIONS = ['kms:Encrypt', 'kms:Decrypt', 'kms:ReEncrypt*', 'kms:GenerateDataKey*', 'kms:Describe*'];

/**
 * Adds the log groups that `logging` asks for, and gives back the values that name them. Every type has one, so that
 * turning a type off deletes nothing. CloudFormation names them, so that a retained one is never in a new one's way.
 */
export function addLogGroups(parent: Construct, { spec, store: { key }, removalPolicy }: LogGroupsProps): Values {
  if (!spec.logging) return {};
  const [scope, stack] = [new Construct(parent, 'Logging'), Stack.of(parent)];
  const settings = { retention: parseRetention(spec.logging.retention), encryptionKey: key, removalPolicy };
  const groups = Object.values(LogType).map((type) => ({ type, group: new logs.LogGroup(scope, type, settings) }));
  admitToKey(
    scope,
    key,
    groups.map(({ group }) => stack.getLogicalId(group.node.defaultChild as logs.CfnLogGroup)),
  );

  // Workers in another stack stop importing these only after this stack is deployed, and an export in use cannot go.
  if (!stack.nested) {
    for (const { type, group } of groups) if (type === LogType.WORKER_JOURNAL) stack.exportValue(group.logGroupName);
    if (Resource.isOwnedResource(key) && Stack.of(key) === stack) stack.exportValue(key.keyArn);
  }

  return Object.fromEntries(groups.map(({ type, group }) => [`log-group:${type}`, group.logGroupName]));
}

/** The groups refer to the key, so its policy knows them only by what their names will begin with. */
function admitToKey(scope: Construct, key: kms.IKey, logicalIds: string[]): void {
  const { stackName } = Stack.of(scope);
  // A nested stack's name is a reference, which would be a cycle in a key of its parent.
  const prefixes = logicalIds.map((id) => `${Token.isUnresolved(stackName) ? '*' : stackName}-${id}-`);
  const arns = prefixes.map((one) => `arn:${Aws.PARTITION}:logs:${Aws.REGION}:${Aws.ACCOUNT_ID}:log-group:${one}*`);
  const { statementAdded } = key.addToResourcePolicy(
    new iam.PolicyStatement({
      principals: [new iam.ServicePrincipal(`logs.${Aws.REGION}.${Aws.URL_SUFFIX}`)],
      actions: KEY_ACTIONS,
      resources: ['*'],
      conditions: { ArnLike: { 'kms:EncryptionContext:aws:logs:arn': arns } },
    }),
  );
  if (statementAdded) return;
  Annotations.of(scope).addWarningV2(
    'cdk-kubeseed:logging-key-policy',
    `encryptionKey is imported, so its policy is yours to edit. The log groups cannot be created unless it allows the service logs.REGION.amazonaws.com ${KEY_ACTIONS.join(', ')}. See docs/logging.md.`,
  );
}
