import type { Duration, RemovalPolicy } from 'aws-cdk-lib';
import type * as ec2 from 'aws-cdk-lib/aws-ec2';
import type * as kms from 'aws-cdk-lib/aws-kms';
import type * as sns from 'aws-cdk-lib/aws-sns';
import type { ClusterOptions } from '../spec/options';

/** The keys of `cluster.yaml`, and the CDK objects that a file cannot hold. */
export interface ControlPlaneProps extends ClusterOptions {
  /**
   * The VPC to run in, in place of `network.vpcId`.
   * @default - the one that `network` describes
   */
  readonly vpc?: ec2.IVpc;

  /**
   * Which subnets of `vpc` to use. One is taken from each zone.
   * @default - the private ones
   */
  readonly vpcSubnets?: ec2.SubnetSelection;

  /**
   * The key of the store, the etcd volumes and the groups of `logging`; see also `useKeyEverywhere`. It cannot change later.
   * @default - a new key
   */
  readonly encryptionKey?: kms.IKey;

  /**
   * How long a node has to become ready, and how long a master may be unhealthy before it is replaced.
   * @default Duration.minutes(15)
   */
  readonly bootTimeout?: Duration;

  /**
   * How long a leaf certificate lasts. It is renewed after a quarter of that.
   * @default Duration.days(365)
   */
  readonly certificateLifetime?: Duration;

  /**
   * How often etcd is backed up.
   * @default Duration.hours(1)
   */
  readonly backupInterval?: Duration;

  /**
   * How long a backup is kept. The three newest always are.
   * @default Duration.days(7)
   */
  readonly backupRetention?: Duration;

  /**
   * Creates an alarm on each of the metrics, and sends them all here.
   * @default - no alarms
   */
  readonly alarmTopic?: sns.ITopic;

  /**
   * What becomes of the store, its key and the etcd volumes when they leave the stack.
   * @default - they are retained
   */
  readonly removalPolicy?: RemovalPolicy;

  /**
   * The folder that local file names are relative to.
   * @default - the working directory
   */
  readonly baseDirectory?: string;
}
