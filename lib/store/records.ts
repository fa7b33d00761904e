/** The JSON objects in the store. Later releases may add fields, and keep these. Times are ISO 8601, in UTC. */

/** What the commands need to know of a cluster. It holds no secret. */
export interface ClusterRecord {
  readonly name: string;
  readonly kubernetesVersion: string;
  readonly etcdVersion: string;
  readonly serviceCidr: string;
  readonly podCidr: string;
  readonly endpoint: string;
  readonly publicEndpoint?: string;
  readonly certificateAuthorityData: string;
  /** Absent where IAM login is off. */
  readonly adminRoleArn?: string;
  readonly breakGlassFunction: string;
  readonly targetGroupArn: string;
  readonly masters: readonly { readonly slot: string; readonly address: string; readonly group: string }[];
}

export interface BootStep {
  readonly name: string;
  /** When it began and ended, in seconds since the boot began. */
  readonly began: number;
  readonly ended?: number;
}

export interface BootRecord {
  readonly instance: string;
  readonly revision: string;
  /** In seconds since 1970. */
  readonly started: number;
  /** A node that has failed keeps trying, and may still become ready. */
  readonly outcome: 'booting' | 'ready' | 'failed';
  readonly steps: readonly BootStep[];
  readonly failure?: { readonly step: string; readonly reason: string; readonly log: readonly string[] };
}

/** What a master says of itself every minute. */
export interface MasterStatus {
  readonly time: string;
  readonly instance: string;
  readonly revision: string;
  /** Of the certificate that its API server presented, if it answered. */
  readonly certificateExpires?: string;
  readonly volumeUsedPercent?: number;
  /** How much of its quota this master's etcd database takes, if etcd answered. */
  readonly quotaUsedPercent?: number;
  /** etcd's alarms, which hold for the whole cluster. It refuses writes during `NOSPACE`. */
  readonly etcdAlarms?: readonly string[];
}

/** What a node with an API server says of its IAM mappings: when they change, and every minute. */
export interface LoginStatus {
  readonly time: string;
  readonly instance: string;
  /** The hash of the authenticator's configuration, and when a login first confirmed that it is in force. */
  readonly sha256?: string;
  readonly since?: string;
  /** Why the store's mappings are not in force. Without it, they are. */
  readonly problem?: string;
}

/** What a master has made of the latest order for an add-on. */
export interface AddonStatus {
  readonly time: string;
  readonly order: string;
  /** `waiting` is for a cluster without a worker: the add-on needs a pod, and is applied once there is one. */
  readonly state: 'applying' | 'waiting' | 'applied' | 'removed' | 'failed';
  /** Why it has failed, or is not done yet. */
  readonly detail?: string;
}

export type BackupReason = 'schedule' | 'roll' | 'request';

/** It is written after its snapshot, so a backup that is listed is whole. */
export interface Backup {
  /** Its time, such as `20261225T070000Z`, so that the newest sorts last. */
  readonly id: string;
  readonly time: string;
  readonly reason: BackupReason;
  /** Of the compressed snapshot. */
  readonly sha256: string;
  readonly bytes: number;
  readonly keys: number;
  /** What the master that took it was running. */
  readonly revision: string;
  readonly kubernetesVersion: string;
  readonly etcdVersion: string;
}

/** etcd's leader carries it out. */
export interface BackupOrder {
  readonly id: string;
  readonly reason: BackupReason;
}

/**
 * At `prepare`, each master builds the new data beside its own. At `commit`, those that did so swap the two.
 * At `found`, the masters of a new cluster start from the backup.
 */
export interface RestoreOrder {
  readonly id: string;
  readonly phase: 'prepare' | 'commit' | 'found';
  readonly backup: Backup;
  /** How far etcd's revision moves on. Every member has to use the same. */
  readonly bump: number;
}

/** A master's answer to an order for a backup or a restore. */
export interface Answer {
  readonly state: 'prepared' | 'done' | 'failed';
  /** The backup's ID, the folder of the replaced data, or the reason of a failure. */
  readonly detail: string;
}
