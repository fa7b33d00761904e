import { CustomResource, Duration, RemovalPolicy, Size, Stack } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as kms from 'aws-cdk-lib/aws-kms';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import * as logs from 'aws-cdk-lib/aws-logs';
import * as s3 from 'aws-cdk-lib/aws-s3';
import { Construct } from 'constructs';
import {
  type AuthorityProperties,
  type MachineImageProperties,
  RESOURCE_TYPES,
  type RollGuardProperties,
  type SeedProperties,
  type Shape,
} from '../plan/resources';
import { builtPath } from '../spec/assets';
import { FORMAT, keys, readableBy } from '../store/keys';
import { allow } from './policy';

export interface SeedStoreProps {
  readonly encryptionKey?: kms.IKey;
  readonly removalPolicy?: RemovalPolicy;
}

interface Properties {
  authority: AuthorityProperties;
  machineImage: MachineImageProperties;
  revision: SeedProperties;
  liveFiles: SeedProperties;
  shapeGuard: Shape;
  rollGuard: RollGuardProperties;
}

/** The bucket that nodes boot from, and the function that fills it. */
export class SeedStore extends Construct {
  readonly bucket: s3.Bucket;
  readonly key: kms.IKey;
  readonly handler: lambda.Function;
  private readonly logGroup: logs.LogGroup;

  constructor(scope: Construct, id: string, { encryptionKey, removalPolicy = RemovalPolicy.RETAIN }: SeedStoreProps) {
    super(scope, id);
    this.key = encryptionKey ?? new kms.Key(this, 'Key', { enableKeyRotation: true, removalPolicy });
    this.bucket = new s3.Bucket(this, 'Bucket', {
      encryptionKey: this.key,
      bucketKeyEnabled: true,
      versioned: true,
      enforceSSL: true,
      blockPublicAccess: s3.BlockPublicAccess.BLOCK_ALL,
      objectOwnership: s3.ObjectOwnership.BUCKET_OWNER_ENFORCED,
      removalPolicy,
      autoDeleteObjects: removalPolicy === RemovalPolicy.DESTROY,
    });

    this.logGroup = new logs.LogGroup(this, 'Logs', { retention: logs.RetentionDays.ONE_YEAR, removalPolicy });
    this.handler = this.addFunction(this, 'Handler', {
      description: 'Creates the keys of a cdk-kubeseed store, and publishes what its nodes boot from',
      handler: 'index.handler',
      timeout: Duration.minutes(15),
      // A whole core, for hashing and unpacking.
      memorySize: 1769,
      ephemeralStorageSize: Size.gibibytes(10),
    });
    this.grantObjects(this.handler, `${FORMAT}/*`);
    allow(this.handler, ['s3:DeleteObject'], [this.bucket.arnForObjects(keys.retired('*'))]);
  }

  /** A function of the deploy bundle, whose role may do nothing yet but write its log. */
  addFunction(scope: Construct, id: string, props: lambda.FunctionOptions & { handler: string }): lambda.Function {
    const created = new lambda.Function(scope, id, {
      runtime: lambda.Runtime.NODEJS_24_X,
      code: lambda.Code.fromAsset(builtPath('deploy')),
      role: new iam.Role(scope, `${id}Role`, { assumedBy: new iam.ServicePrincipal('lambda.amazonaws.com') }),
      logGroup: this.logGroup,
      ...props,
    });
    this.logGroup.grantWrite(created);
    return created;
  }

  grantObjects(grantee: iam.IGrantable, pattern: string): void {
    // Without ListBucket, S3 answers 403 for a missing key.
    allow(grantee, ['s3:ListBucket'], [this.bucket.bucketArn]);
    allow(grantee, ['s3:GetObject', 's3:PutObject'], [this.bucket.arnForObjects(pattern)]);
    this.key.grant(grantee, 'kms:Decrypt', 'kms:GenerateDataKey');
  }

  /** A custom resource that the handler serves. */
  resource<Type extends keyof Properties>(scope: Construct, id: string, type: Type, properties: Properties[Type]) {
    return new CustomResource(scope, id, {
      resourceType: RESOURCE_TYPES[type],
      serviceToken: this.handler.functionArn,
      serviceTimeout: Duration.minutes(20),
      properties: { Bucket: this.bucket.bucketName, ...properties },
    });
  }

  /** Lets a role read what one kind of node boots from, and keeps it from the rest whatever else it is granted. */
  grantBoot(role: iam.IRole, kind: string): void {
    const readable = readableBy(kind).map((pattern) => this.bucket.arnForObjects(pattern));
    const { region } = Stack.of(this);
    allow(role, ['s3:GetObject'], readable);
    allow(role, ['kms:Decrypt'], [this.key.keyArn], { StringLike: { 'kms:ViaService': `s3.${region}.*` } });

    const deny = (statement: iam.PolicyStatementProps) =>
      this.bucket.addToResourcePolicy(
        new iam.PolicyStatement({
          effect: iam.Effect.DENY,
          principals: [new iam.AnyPrincipal()],
          conditions: { ArnEquals: { 'aws:PrincipalArn': role.roleArn } },
          ...statement,
        }),
      );
    deny({ actions: ['s3:*'], notResources: readable });
    deny({ notActions: ['s3:GetObject'], resources: readable });
  }
}
