/** The option types. They are also the source of `assets/cluster.schema.json`: run `npm run schema` after a change. */
import type { AddonOptions } from './addons';
import type { ArtifactOptions } from './artifacts';
import type { AuthenticationOptions } from './authentication';
import type {
  AuditOptions,
  CloudControllerOptions,
  CorePodOptions,
  EncryptionOptions,
  EtcdOptions,
  KubeletOptions,
  PodOptions,
  ServiceAccountOptions,
} from './components';
import type { FileOptions, UnitOptions } from './files';
import type { LoggingOptions } from './logging';
import type { GroupOptions, MasterOptions } from './machines';
import type { EndpointOptions, NetworkOptions, ProxyOptions } from './network';
import type { RotationOptions } from './rotation';
import type { WorkerOptions } from './workers';

export * from './addons';
export * from './charts';
export * from './artifacts';
export * from './authentication';
export * from './components';
export * from './files';
export * from './logging';
export * from './machines';
export * from './network';
export * from './rotation';
export * from './seed';
export * from './workers';

/** What `cluster.yaml` and the props of `ControlPlane` have in common. */
export interface ClusterOptions {
  /** The cluster's name, and the ID that IAM tokens are made for. It cannot change later. */
  readonly name: string;

  /** The Kubernetes release, such as `1.36.3`. */
  readonly kubernetesVersion: string;

  /** @default - a new VPC in three zones */
  readonly network?: NetworkOptions;
  /** @default - reachable from the VPC only */
  readonly endpoint?: EndpointOptions;
  /** @default - three m7i.large with Ubuntu 24.04 */
  readonly masters?: MasterOptions;
  /**
   * Nodes that run only an API server, behind the same load balancer, on the masters' etcd.
   * @default - none
   */
  readonly apiServers?: GroupOptions;
  /** @default - kube-proxy, Flannel and CoreDNS */
  readonly addons?: AddonOptions;
  /** @default - IAM login for the admin role */
  readonly authentication?: AuthenticationOptions;
  /** @default - a log on each node that runs an API server */
  readonly audit?: AuditOptions;
  /** @default - logs stay on the nodes */
  readonly logging?: LoggingOptions;
  /** @default - Secrets are encrypted with a generated key */
  readonly encryption?: EncryptionOptions;
  /** @default - every key stays at its first generation */
  readonly rotation?: RotationOptions;
  /** @default - the in-cluster issuer */
  readonly serviceAccounts?: ServiceAccountOptions;
  /** @default - none */
  readonly proxy?: ProxyOptions;
  /** @default - upstream's, pinned */
  readonly artifacts?: ArtifactOptions;

  /**
   * Tags of every resource, instance, network interface and volume. A change of them replaces the nodes.
   * @default - none
   */
  readonly tags?: { [key: string]: string };

  /**
   * A KMS key of yours, for the store, the etcd volumes, the root volumes and the log groups. It cannot change later.
   * @default - a new key
   */
  readonly encryptionKeyArn?: string;

  /**
   * Whether the cluster's key also encrypts the root volumes and the log of the cluster's functions.
   * @default - true with `encryptionKeyArn`, otherwise false
   */
  readonly useKeyEverywhere?: boolean;

  /**
   * Starts a new cluster from the keys and a backup of an old one.
   * @default - it starts empty
   */
  readonly restoreFrom?: RestoreOptions;

  /** @default - our settings */
  readonly apiServer?: CorePodOptions;
  /** @default - our settings */
  readonly controllerManager?: CorePodOptions;
  /** @default - our settings */
  readonly scheduler?: CorePodOptions;
  /** @default - our settings */
  readonly cloudController?: CloudControllerOptions;
  /** @default - our settings */
  readonly authenticator?: PodOptions;
  /** @default - our settings */
  readonly etcd?: EtcdOptions;
  /** @default - our settings */
  readonly kubelet?: KubeletOptions;

  /**
   * PEM files of roots to trust besides the system's.
   * @default - none
   */
  readonly trustedCaFiles?: string[];

  /**
   * Files of your own.
   * @default - none
   */
  readonly files?: FileOptions[];

  /**
   * Files that each hold one Pod, to run on every node that runs an API server.
   * @default - none
   */
  readonly staticPods?: string[];

  /**
   * systemd units of your own.
   * @default - none
   */
  readonly units?: UnitOptions[];

  /**
   * Files, sockets and folders that your image or your units provide, so that the checks count on them.
   * @default - none
   */
  readonly providedPaths?: string[];

  /**
   * Codes of findings that you have looked at and accept.
   * @default - none
   */
  readonly acknowledge?: string[];
}

export interface RestoreOptions {
  /** The name of the old cluster's store. It is only read. */
  readonly bucket: string;

  /**
   * The ID of a backup, such as `20261225T070000Z`.
   * @default - the newest
   */
  readonly backup?: string;
}

/** A cdk-kubeseed cluster. File names are relative to this file. */
export interface ClusterFile extends ClusterOptions {
  /**
   * Groups of workers. The app puts them in a second stack.
   * @default - none
   */
  readonly workers?: WorkerOptions[];

  /**
   * How long a node has to become ready, and how long a master may be unhealthy, such as `90s` or `20m`.
   * @default 15m
   */
  readonly bootTimeout?: string;

  /**
   * How long a leaf certificate lasts. It is renewed after a quarter of that.
   * @default 365d
   */
  readonly certificateLifetime?: string;

  /**
   * How often etcd is backed up.
   * @default 1h
   */
  readonly backupInterval?: string;

  /**
   * How long a backup is kept. The three newest always are.
   * @default 7d
   */
  readonly backupRetention?: string;

  /**
   * The SNS topic that the cluster's alarms go to.
   * @default - no alarms
   */
  readonly alarmTopicArn?: string;

  /**
   * Keeps the stacks from being deleted.
   * @default true
   */
  readonly terminationProtection?: boolean;
}
