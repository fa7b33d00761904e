import { CustomResource, Duration, RemovalPolicy, Size } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as kms from 'aws-cdk-lib/aws-kms';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import * as logs from 'aws-cdk-lib/aws-logs';
import * as s3 from 'aws-cdk-lib/aws-s3';
import { Construct, DependencyGroup } from 'constructs';
import {
  type AddonProperties,
  type AssignmentProperties,
  type AuthorityProperties,
  type IssuerProperties,
  type LaunchVersionProperties,
  type MachineImageProperties,
  type OriginProperties,
  type RecordProperties,
  RESOURCE_TYPES,
  type RollGuardProperties,
  type RotationProperties,
  type SeedProperties,
  type Shape,
  type SubnetsProperties,
  type WaitCloserProperties,
  type WorkerRoleProperties,
} from '../protocol/resources';
import { builtPath } from '../spec/assets';
import { folders, FORMAT } from '../store/keys';
import { acknowledge } from './acknowledgements';
import { admitLogGroups, grantLogKey } from './key-policies';
import { allow } from './policy';
import { Rights } from './rights';

export interface SeedStoreProps {
  readonly encryptionKey?: kms.IKey;
  readonly removalPolicy?: RemovalPolicy;
  /** Whether the key also encrypts the functions' log. */
  readonly encryptsLog?: boolean;
}

interface Properties {
  authority: AuthorityProperties;
  machineImage: MachineImageProperties;
  revision: SeedProperties;
  liveFiles: SeedProperties;
  shapeGuard: Shape;
  rollGuard: RollGuardProperties;
  launchVersion: LaunchVersionProperties;
  assignment: AssignmentProperties;
  rotation: RotationProperties;
  waitCloser: WaitCloserProperties;
  origin: OriginProperties;
  record: RecordProperties;
  unprotectOnRollback: object;
  addon: AddonProperties;
  issuer: IssuerProperties;
  workerRole: WorkerRoleProperties;
  subnets: SubnetsProperties;
}

/** Spelled out, since older releases of the CDK have no constant for it. */
const RUNTIME = new lambda.Runtime('nodejs24.x', lambda.RuntimeFamily.NODEJS);

/** These resources create an authority or a key that does not exist yet, so they wait for what `restoreFrom` copies. */
const AFTER_ORIGIN: (keyof Properties)[] = ['authority', 'revision', 'liveFiles', 'addon', 'issuer'];

/** These resources never write to the store, and have to be among the first of their stack. */
const FIRST: (keyof Properties)[] = ['shapeGuard', 'unprotectOnRollback'];

/** How many days an object lasts, and how many more once it is deleted or overwritten. Keys are not among them. */
const EXPIRY: [prefix: string, current: number | undefined, former: number][] = [
  [folders.artifacts, undefined, 30],
  [folders.nodes, undefined, 30],
  [folders.backups, undefined, 7],
  [folders.boots, 90, 1],
  [folders.answers, 7, 1],
  [folders.orders, undefined, 1],
  [folders.status, undefined, 1],
  [folders.loginStatus, 1, 1],
];

/** The bucket that nodes boot from, and the function that fills it. */
export class SeedStore extends Construct {
  readonly bucket: s3.Bucket;
  readonly key: kms.IKey;
  readonly handler: lambda.Function;
  readonly handlerRole: iam.Role;
  /** What the handler may do beyond the store. */
  readonly rights: Rights;
  /** The resource whose deletion empties the bucket. There is one only with `RemovalPolicy.DESTROY`. */
  private readonly emptier?: Construct;
  /** Running nodes take live files within a minute, so whatever can refuse or undo a deploy has to come first. */
  readonly beforeLiveFiles = new DependencyGroup();
  /** What hands out the cluster CA has to wait for its rotation, if the options ask for one. */
  readonly rotation = new DependencyGroup();
  private readonly logGroup: logs.LogGroup;
  private readonly logKey?: kms.IKey;
  private origin?: CustomResource;

  constructor(scope: Construct, id: string, props: SeedStoreProps) {
    super(scope, id);
    const { encryptionKey, removalPolicy = RemovalPolicy.RETAIN } = props;
    this.key = encryptionKey ?? new kms.Key(this, 'Key', { enableKeyRotation: true, removalPolicy });
    this.bucket = new s3.Bucket(this, 'Bucket', {
      encryptionKey: this.key,
      bucketKeyEnabled: true,
      versioned: true,
      enforceSSL: true,
      blockPublicAccess: s3.BlockPublicAccess.BLOCK_ALL,
      objectOwnership: s3.ObjectOwnership.BUCKET_OWNER_ENFORCED,
      lifecycleRules: EXPIRY.map(([prefix, current, former]) => ({
        prefix,
        noncurrentVersionExpiration: Duration.days(former),
        ...(current ? { expiration: Duration.days(current) } : { expiredObjectDeleteMarker: true }),
      })),
      removalPolicy,
      autoDeleteObjects: removalPolicy === RemovalPolicy.DESTROY,
    });
    acknowledge(this.bucket, 'S1');
    this.emptier = this.bucket.node.children.find((child) => child instanceof CustomResource);

    this.logKey = props.encryptsLog ? this.key : undefined;
    const retention = logs.RetentionDays.ONE_YEAR;
    this.logGroup = new logs.LogGroup(this, 'Logs', { retention, removalPolicy, encryptionKey: this.logKey });
    if (this.logKey) admitLogGroups(this, this.logKey, [this.logGroup]);
    this.handlerRole = functionRole(this, 'Handler');
    this.rights = new Rights(this, 'Rights', this.handlerRole);
    this.handler = this.addFunction(this, 'Handler', {
      role: this.handlerRole,
      description: 'Creates the keys of a cdk-kubeseed store, and publishes what its nodes boot from',
      handler: 'index.handler',
      timeout: Duration.minutes(15),
      // This much memory brings a whole processor, for hashing and unpacking.
      memorySize: 1769,
      ephemeralStorageSize: Size.gibibytes(10),
    });
    this.grantObjects(this.handler, {
      write: [`${FORMAT}/*`],
      remove: [`${folders.holders}*`, `${folders.workerRoles}*`],
    });
  }

  /** A function of the deploy bundle, whose role may do nothing yet but write its log. */
  addFunction(scope: Construct, id: string, props: lambda.FunctionOptions & { handler: string }): lambda.Function {
    const created = new lambda.Function(scope, id, {
      runtime: RUNTIME,
      code: lambda.Code.fromAsset(builtPath('deploy')),
      role: props.role ?? functionRole(scope, id),
      logGroup: this.logGroup,
      ...props,
    });
    this.logGroup.grantWrite(created);
    if (this.logKey) grantLogKey(created, this.logKey);
    acknowledge(created, 'L1');
    return created;
  }

  /** Each list holds key patterns. What may be written may also be read. */
  grantObjects(
    grantee: iam.IGrantable,
    { read = [], write = [], remove = [] }: Partial<Record<'read' | 'write' | 'remove', string[]>>,
  ): void {
    const on = (action: string, patterns: string[]) =>
      patterns.length > 0 && allow(grantee, [action], this.arns(patterns));
    // Without ListBucket, S3 answers 403 for a missing key.
    allow(grantee, ['s3:ListBucket'], [this.bucket.bucketArn]);
    on('s3:GetObject', [...read, ...write]);
    on('s3:PutObject', write);
    on('s3:DeleteObject', remove);
    this.key.grant(grantee, 'kms:Decrypt', ...(write.length > 0 ? ['kms:GenerateDataKey'] : []));
  }

  /** A custom resource that the handler serves. */
  resource<Type extends keyof Properties>(scope: Construct, id: string, type: Type, properties: Properties[Type]) {
    const resource = new CustomResource(scope, id, {
      resourceType: RESOURCE_TYPES[type],
      serviceToken: this.handler.functionArn,
      serviceTimeout: Duration.minutes(20),
      properties: { Bucket: this.bucket.bucketName, ...properties },
    });
    if (!FIRST.includes(type)) this.addWriter(resource);
    if (type === 'origin') this.origin = resource;
    if (this.origin && AFTER_ORIGIN.includes(type)) resource.node.addDependency(this.origin);
    if (type === 'liveFiles') resource.node.addDependency(this.beforeLiveFiles);
    return resource;
  }

  /**
   * Has a construct deleted before the bucket is emptied. The CDK's handler denies puts as it begins, but that does not
   * stop a delete marker, and the denial goes with the bucket's policy, before the bucket does.
   */
  addWriter(writer: Construct): void {
    if (this.emptier) writer.node.addDependency(this.emptier);
  }

  arns(patterns: string[]): string[] {
    return patterns.map((pattern) => this.bucket.arnForObjects(pattern));
  }
}

function functionRole(scope: Construct, id: string): iam.Role {
  return new iam.Role(scope, `${id}Role`, { assumedBy: new iam.ServicePrincipal('lambda.amazonaws.com') });
}
