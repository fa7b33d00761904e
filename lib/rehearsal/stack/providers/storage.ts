/** Buckets, and the keys that they and volumes are encrypted with. */
import { randomUUID } from 'node:crypto';
import { select, selectStrings } from '../../../spec/data';
import type { PolicyDocument } from '../../aws/policies';
import type { Created } from '../../resource';
import { REGION } from '../../site';
import { description, harmless, knownPart, labels, only, used } from '../vocabulary';
import { POLICY_DOCUMENT } from './iam';
import { arn, generatedName } from './names';
import { type Context, type Providers } from './provider';

interface Bucket {
  readonly VersioningConfiguration?: { readonly Status: 'Enabled' | 'Suspended' };
  readonly Tags?: { Key: string; Value: string }[];
}

interface BucketPolicy {
  readonly Bucket: string;
  readonly PolicyDocument: PolicyDocument;
}

interface Key {
  readonly KeyPolicy?: PolicyDocument;
}

const KEY = 'BucketEncryption.ServerSideEncryptionConfiguration.*.ServerSideEncryptionByDefault.KMSMasterKeyID';
const oneAccount = harmless('Every request is signed by a role of the one account, and none sets an ACL.');

export const storage: Providers = {
  'AWS::S3::Bucket': {
    properties: {
      BucketEncryption: {
        ServerSideEncryptionConfiguration: {
          ServerSideEncryptionByDefault: { KMSMasterKeyID: used, SSEAlgorithm: only('aws:kms', 'AES256') },
          BucketKeyEnabled: harmless('It saves calls to KMS, and needs the same rights.'),
        },
      },
      VersioningConfiguration: { Status: used },
      Tags: { Key: used, Value: used },
      LifecycleConfiguration: harmless('Its rules count in days, and no rehearsal lasts one.'),
      OwnershipControls: oneAccount,
      PublicAccessBlockConfiguration: oneAccount,
    },
    async create(bucket: Bucket, context) {
      const ref = generatedName(context, 63).toLowerCase();
      await context.stack.rehearsal.s3.createBucket(ref);
      const attributes = { Arn: `arn:aws:s3:::${ref}`, RegionalDomainName: `${ref}.s3.${REGION}.amazonaws.com` };
      return configure({ ref, attributes }, bucket, context);
    },
    update: (bucket: Bucket, context) => configure(context.previous, bucket, context),
    delete: (_, { stack, previous }) => stack.rehearsal.s3.deleteBucket(previous.ref),
  },

  'AWS::S3::BucketPolicy': {
    properties: { Bucket: used, PolicyDocument: POLICY_DOCUMENT },
    replacedBy: ['Bucket'],
    create: putPolicy,
    update: putPolicy,
    delete: ({ Bucket }: BucketPolicy, { stack }) => stack.rehearsal.iam.deletePolicy(Bucket),
  },

  'AWS::KMS::Key': {
    properties: {
      KeyPolicy: { Version: POLICY_DOCUMENT.Version, Statement: keyStatements },
      EnableKeyRotation: harmless('A key is rotated after a year, and goes on decrypting.'),
      Description: description,
      Tags: labels,
    },
    create(key: Key, context) {
      const ref = randomUUID();
      return putKeyPolicy({ ref, attributes: { Arn: arn('kms', `key/${ref}`) } }, key, context);
    },
    update: (key: Key, context) => putKeyPolicy(context.previous, key, context),
  },
};

/**
 * The statements of a key's policy that the rehearsal enforces: those for a service, or for a role that a condition
 * names. Any other statement has to leave every decision to the roles' own policies.
 */
function keyStatements(statements: unknown, path: string, report: (path: string) => void): unknown {
  const toRoles = { Effect: only('Allow'), Action: only('kms:*'), Resource: only('*'), Principal: { AWS: oneAccount } };
  return [statements].flat().map((one) => {
    const isForService = ['Principal.Service', 'Condition'].some((path) => select(one, path).length > 0);
    return knownPart(one, isForService ? POLICY_DOCUMENT.Statement : toRoles, report, path);
  });
}

function putKeyPolicy(created: Created, { KeyPolicy }: Key, { stack }: Context): Created {
  stack.rehearsal.logs.keyPolicies.set(String(created.attributes?.Arn), KeyPolicy ?? { Statement: [] });
  return created;
}

async function configure(created: Created, bucket: Bucket, { stack }: Context): Promise<Created> {
  const [keyArn] = selectStrings(bucket, KEY);
  const versioning = bucket.VersioningConfiguration?.Status;
  await stack.rehearsal.s3.configure(created.ref, { keyArn, versioning, tags: bucket.Tags });
  return created;
}

function putPolicy({ Bucket, PolicyDocument }: BucketPolicy, { stack }: Context): Created {
  stack.rehearsal.iam.putBucketPolicy(Bucket, PolicyDocument);
  return { ref: Bucket };
}
