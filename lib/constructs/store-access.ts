/** What nodes may do in the store. Denials keep them from the rest, whatever else their roles are granted. */
import { Stack } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import { WORKER_TAG } from '../protocol/conventions';
import { folderOf, folders, keys, readableBy, writableBy } from '../store/keys';
import { allow } from './policy';
import type { SeedStore } from './seed-store';

/** Key patterns. */
export interface StoreAccess {
  readonly read: string[];
  readonly write: string[];
}

export function accessOf(folder: string): StoreAccess {
  return { read: readableBy(folder), write: writableBy(folder) };
}

export function grantAccess(store: SeedStore, grantee: iam.IGrantable, { read, write }: StoreAccess): void {
  const viaS3 = { StringLike: { 'kms:ViaService': `s3.${Stack.of(store).region}.*` } };
  allow(grantee, ['s3:GetObject'], store.arns(read));
  allow(grantee, ['kms:Decrypt'], [store.key.keyArn], viaS3);
  if (write.length === 0) return;
  allow(grantee, ['s3:PutObject'], store.arns(write));
  allow(grantee, ['kms:GenerateDataKey'], [store.key.keyArn], viaS3);
}

/** The bucket's policy names the role, which therefore cannot be in a later stack. */
export function confineRole(store: SeedStore, role: iam.IRole, access: StoreAccess): void {
  confine(store, { ArnEquals: { 'aws:PrincipalArn': role.roleArn } }, access);
}

/** Confines every worker group's own role, by the tag that holds the group's name. So a new group changes no policy. */
export function confineGroupRoles(store: SeedStore): void {
  const tag = `aws:PrincipalTag/${WORKER_TAG}`;
  confine(store, { Null: { [tag]: 'false' } }, accessOf(folderOf({ kind: 'workers', group: `\${${tag}}` })));
}

/**
 * Denies the cluster's secrets to a role that the bucket's policy can neither name nor know by a tag. A role's own
 * policy cannot say "all but one folder". So a role that is granted all of S3 can still read the files of groups with
 * their own roles.
 */
export function denyClusterSecrets(store: SeedStore, grantee: iam.IGrantable): void {
  const nodes = ['masters', 'apiServers', 'addons', 'workers'].map((kind) => `${folders.nodes}${kind}/`);
  const closed = [
    folders.private,
    folders.backups,
    folders.orders,
    folders.answers,
    folders.status,
    folders.healer,
    ...nodes,
  ];
  const deny = (statement: iam.PolicyStatementProps) =>
    grantee.grantPrincipal.addToPrincipalPolicy(new iam.PolicyStatement({ effect: iam.Effect.DENY, ...statement }));
  const whole = store.arns([keys.cluster, keys.keyring, ...closed.map((folder) => `${folder}*`)]);
  deny({ actions: ['s3:*'], resources: [store.bucket.bucketArn, ...whole] });
  deny({ notActions: ['s3:GetObject', 's3:PutObject'], resources: store.arns(['*']) });
  deny({ actions: ['s3:PutObject'], resources: store.arns([`${folders.artifacts}*`, `${folders.nodes}*`]) });
}

function confine(store: SeedStore, conditions: iam.Conditions, { read, write }: StoreAccess): void {
  const deny = (statement: iam.PolicyStatementProps) =>
    store.bucket.addToResourcePolicy(
      new iam.PolicyStatement({
        effect: iam.Effect.DENY,
        principals: [new iam.AnyPrincipal()],
        conditions,
        ...statement,
      }),
    );
  deny({ actions: ['s3:GetObject'], notResources: store.arns(read) });
  const everything = [store.bucket.bucketArn, ...store.arns(['*'])];
  deny({ notActions: ['s3:GetObject', ...(write.length > 0 ? ['s3:PutObject'] : [])], resources: everything });
  if (write.length > 0) deny({ actions: ['s3:PutObject'], notResources: store.arns(write) });
}
