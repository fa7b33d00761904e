import { Stack } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { rotationWishOf } from '../plan/rotation';
import { restorableShapeOf } from '../plan/shape';
import type { ClusterSpec } from '../spec/cluster-spec';
import { folders, keys } from '../store/keys';
import { allow, attachPolicy } from './policy';
import type { SeedStore } from './seed-store';
import { via } from './source-grants';

/** Opens the store before anything can create a key in it: empty, or with what `restoreFrom` brings. */
export function addOrigin(scope: Construct, store: SeedStore, spec: ClusterSpec): void {
  const { restoreFrom } = spec;
  const origin = store.resource(scope, 'Origin', 'origin', {
    RestoreFrom: restoreFrom && {
      Source: restoreFrom.bucket,
      Backup: restoreFrom.backup,
      Shape: restorableShapeOf(spec),
    },
    Rotation: rotationWishOf(spec),
  });
  if (!restoreFrom) return;

  const policy = attachPolicy(scope, 'OriginPolicy', store.handlerRole);
  const bucket = `arn:${Stack.of(scope).partition}:s3:::${restoreFrom.bucket}`;
  const copied = [folders.authorities, folders.signingKeys, folders.secrets, folders.backups];
  const objects = [keys.cluster, keys.keyring, ...copied.map((folder) => `${folder}*`)];
  allow(policy, ['s3:ListBucket'], [bucket]);
  allow(
    policy,
    ['s3:GetObject'],
    objects.map((key) => `${bucket}/${key}`),
  );
  allow(policy, ['kms:Decrypt'], ['*'], via('s3'));
  origin.node.addDependency(policy);
}
