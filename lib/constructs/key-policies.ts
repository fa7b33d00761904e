/** What AWS's services need of a key's policy. That of an imported key is the user's to edit, so they get a warning. */
import { Annotations, Aws, Stack, Token } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import type * as kms from 'aws-cdk-lib/aws-kms';
import type * as logs from 'aws-cdk-lib/aws-logs';
import type { Construct } from 'constructs';
import { AUTO_SCALING_ROLE } from '../protocol/conventions';
import { allow } from './policy';

const KEY_ACTIONS = ['kms:Encrypt', 'kms:Decrypt', 'kms:ReEncrypt*', 'kms:GenerateDataKey*', 'kms:Describe*'];

/**
 * Lets CloudWatch Logs use the key for our log groups. The groups refer to the key, so its policy can know them only by
 * how their names will begin.
 */
export function admitLogGroups(scope: Construct, key: kms.IKey, groups: logs.LogGroup[]): void {
  const stack = Stack.of(scope);
  const logicalIds = groups.map((group) => stack.getLogicalId(group.node.defaultChild as logs.CfnLogGroup));
  // A nested stack's name is a reference, which would be a cycle in a key of its parent.
  const prefixes = logicalIds.map((id) => `${Token.isUnresolved(stack.stackName) ? '*' : stack.stackName}-${id}-`);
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
    `The cluster's key is imported, so its policy is yours to edit. The log groups cannot be created unless it allows the service logs.REGION.amazonaws.com ${KEY_ACTIONS.join(', ')}. See docs/keys-and-tags.md.`,
  );
}

/** Whoever writes to an encrypted group needs its key too. */
export function grantLogKey(writer: iam.IGrantable & Construct, key: kms.IKey): void {
  const viaLogs = { StringLike: { 'kms:ViaService': `logs.${Stack.of(writer).region}.*` } };
  allow(writer, ['kms:Encrypt', 'kms:Decrypt', 'kms:GenerateDataKey', 'kms:DescribeKey'], [key.keyArn], viaLogs);
}

const admittingAutoScaling = new WeakSet<kms.IKey>();

/**
 * Lets Auto Scaling use the key. It launches instances with a role of its own, and without these rights each one is
 * terminated as it starts.
 */
export function admitAutoScaling(scope: Construct, key: kms.IKey): void {
  if (admittingAutoScaling.has(key)) return;
  admittingAutoScaling.add(key);
  // The role is named in a condition, because KMS refuses a principal that does not exist, and an account gets this
  // role only with its first group.
  const isTheRole = {
    ArnEquals: { 'aws:PrincipalArn': `arn:${Aws.PARTITION}:iam::${Aws.ACCOUNT_ID}:role/${AUTO_SCALING_ROLE}` },
  };
  const add = (actions: string[], conditions?: iam.Conditions) =>
    key.addToResourcePolicy(
      new iam.PolicyStatement({
        principals: [new iam.AnyPrincipal()],
        actions,
        resources: ['*'],
        conditions: { ...isTheRole, ...conditions },
      }),
    );
  add(KEY_ACTIONS);
  if (add(['kms:CreateGrant'], { Bool: { 'kms:GrantIsForAWSResource': 'true' } }).statementAdded) return;
  Annotations.of(scope).addWarningV2(
    'cdk-kubeseed:root-volume-key-policy',
    `The root volumes' key is imported, so its policy is yours to edit. No node can launch unless it allows the role AWSServiceRoleForAutoScaling ${KEY_ACTIONS.join(', ')} and kms:CreateGrant. See docs/keys-and-tags.md.`,
  );
}
