/** The custom resources, as the constructs write them and the deploy handler reads them. */
import type { WorkerJoin } from '../spec/options';
import type { ClusterRecord } from '../store/records';
import type { Placement } from './placement';

export const RESOURCE_TYPES = {
  authority: 'Custom::KubeseedAuthority',
  machineImage: 'Custom::KubeseedMachineImage',
  revision: 'Custom::KubeseedRevision',
  liveFiles: 'Custom::KubeseedLiveFiles',
  shapeGuard: 'Custom::KubeseedShapeGuard',
  rollGuard: 'Custom::KubeseedRollGuard',
  launchVersion: 'Custom::KubeseedLaunchVersion',
  assignment: 'Custom::KubeseedAssignment',
  rollout: 'Custom::KubeseedRollout',
  rotation: 'Custom::KubeseedRotation',
  waitCloser: 'Custom::KubeseedWaitCloser',
  origin: 'Custom::KubeseedOrigin',
  record: 'Custom::KubeseedRecord',
  unprotectOnRollback: 'Custom::KubeseedSecondTry',
  addon: 'Custom::KubeseedAddon',
  issuer: 'Custom::KubeseedIssuer',
  workerRole: 'Custom::KubeseedWorkerRole',
  subnets: 'Custom::KubeseedSubnets',
} as const;

export interface AuthorityProperties {
  readonly Name: string;
  /**
   * The handler does not read this. It changes with a rotation, so that CloudFormation asks for the certificates again.
   */
  readonly Generations?: string;
}

export interface MachineImageProperties {
  /** An AMI ID, or the name of an SSM parameter. */
  readonly Image: string;
  readonly Architecture: string;
  /** Absent in the templates of version 0.1.0. */
  readonly Placement?: Placement;
}

/** The properties of the resource that publishes a revision, and the live files beside it. */
export interface SeedProperties {
  /** The S3 URI of the asset that holds the seed. */
  readonly Seed: string;
  /** Masters share a seed, and differ in their slot and values. */
  readonly Slot: string;
  readonly Values: Readonly<Record<string, string>>;
  /** The S3 URI of the agent's asset, for a revision that has the agent. */
  readonly Agent?: string;
}

export interface AddonProperties extends Pick<SeedProperties, 'Seed' | 'Values'> {
  readonly Name: string;
  /** How long the masters may take to apply the add-on. */
  readonly PatienceSeconds: string;
  /** `true` in the control plane's own stack, whose deletion leaves the objects with the etcd volumes. */
  readonly GoesWithCluster: string;
}

/** The properties of the resource that publishes the two documents by which STS verifies a pod's token. */
export interface IssuerProperties {
  readonly Issuer: string;
  /** The S3 URI of the folder that is served at that URL. */
  readonly Folder: string;
  /** `true` if the bucket is ours, and has to be empty before it can be deleted. */
  readonly IsOurs: string;
}

export interface LaunchVersionProperties {
  readonly LaunchTemplate: string;
  readonly LatestVersion: string;
}

/** Tells a group of workers which revision to run. */
export interface AssignmentProperties {
  readonly Slot: string;
  readonly Revision: string;
  /** The digest of the revision without the agent's files. Only workers that booted with the same take it. */
  readonly Base: string;
  /** The group's name, if it has folders of its own in the store. */
  readonly Group?: string;
}

/** Has the masters take a group's own role for a node. */
export interface WorkerRoleProperties {
  readonly Group: string;
  readonly RoleArn: string;
}

/** Chooses among subnets whose zones only the deploy knows. It has an attribute for each of `Zones`: the subnet's ID. */
export interface SubnetsProperties {
  readonly Zones: readonly string[];
  readonly Subnets: readonly { readonly Id: string; readonly Zone: string }[];
}

export interface RolloutProperties {
  /** CloudFormation waits an hour for a resource, so there is one for each master. They are numbered from 0. */
  readonly Part: string;
  readonly Slots: readonly {
    readonly Name: string;
    readonly Address: string;
    readonly Revision: string;
    readonly Machine: string;
  }[];
  readonly Architecture: string;
  readonly TargetGroupArns: readonly string[];
  readonly DrainSeconds: string;
  readonly BootSeconds: string;
  readonly AllowDegraded: string;
}

export interface RotationProperties {
  /** A call of the handler has a limited time, so the stack has a chain of these. They are numbered from 0. */
  readonly Part: string;
  readonly IsLast: string;
  /** A `RotationWish`, as JSON. */
  readonly Rotation: string;
  /** Each group of nodes that run an API server, with the seed of its live files. The masters come first. */
  readonly Servers: readonly { readonly Kind: string; readonly Group: string; readonly Seed: SeedProperties }[];
  readonly Issuer?: IssuerProperties;
  /** How long a node may take to begin its turn. */
  readonly PatienceSeconds: string;
}

/** What the schedule hands to the function that drives the rollout. */
export interface ResumeRequest {
  readonly Bucket: string;
}

/** Whether the cluster starts empty, or from another's backup. */
export interface OriginProperties {
  readonly RestoreFrom?: RestoreProperties;
  /** A `RotationWish`, as JSON: the generations that a new cluster starts with. Version 0.1.0 has none. */
  readonly Rotation?: string;
}

export interface RestoreProperties {
  readonly Source: string;
  readonly Backup?: string;
  readonly Shape: Pick<ClusterRecord, 'kubernetesVersion' | 'etcdVersion' | 'serviceCidr' | 'podCidr'>;
}

export interface RecordProperties {
  readonly Record: ClusterRecord;
}

/** What a cluster cannot change freely once it exists. All of it is known before any master's resource is touched. */
export interface Shape {
  readonly Name: string;
  readonly MasterCount: string;
  /** The masters' subnets; or, for a VPC of our own, its range and zones. */
  readonly Placement: string;
  readonly ServiceCidr: string;
  readonly PodCidr: string;
  /** Absent for Flannel and for none, which version 0.1.0 lets a cluster change between. */
  readonly PodNetwork?: string;
  /** The option `encryptionKeyArn`, which version 0.1.0 does not have. */
  readonly KeyArn?: string;
  /** A `RotationWish`, as JSON. Version 0.1.0 has none. */
  readonly Rotation?: string;
  readonly KubernetesVersion: string;
  readonly EtcdVersion: string;
  readonly EtcdVolumeGiB: string;
}

/** The masters, as the load balancer knows them. */
export interface MasterTargets {
  readonly TargetGroupArn: string;
  readonly Addresses: readonly string[];
}

export interface RollGuardProperties {
  /** The first master's. The others differ only in their slot. */
  readonly Revision: string;
  readonly Machine: string;
  readonly EtcdVersion: string;
  readonly RetiredKeys: readonly string[];
  /** The ways of joining that the masters admit. Version 0.1.0 has none. */
  readonly WorkerJoins?: readonly WorkerJoin[];
  /** The IDs of the bootstrap tokens that they admit. */
  readonly JoinTokens?: readonly string[];
}

export interface WaitCloserProperties {
  /** The logical ID of the wait for each master's first boot, by slot. */
  readonly Waits: Readonly<Record<string, string>>;
}

/** What the schedule hands to the function that replaces unhealthy masters. */
export interface HealRequest extends MasterTargets {
  readonly Bucket: string;
  readonly StackId: string;
  /** In the order of the addresses. */
  readonly GroupNames: readonly string[];
  readonly PatienceSeconds: number;
}

/** What the schedule hands to the function that renews, backs up, measures and prunes. */
export interface ScheduledJobsRequest {
  readonly Bucket: string;
  /** How often it runs. */
  readonly PeriodSeconds: number;
  readonly BackupSeconds: number;
  readonly RetentionSeconds: number;
}

export const METRIC_NAMESPACE = 'Kubeseed';
export type MetricName =
  'CertificateSecondsLeft' | 'BackupAgeSeconds' | 'EtcdVolumeUsedPercent' | 'EtcdQuotaUsedPercent';

/** The answer is a PEM certificate. */
export interface BreakGlassRequest {
  readonly publicKey: string;
}
