import type { WebhookOptions } from './authentication';

export interface ProgramOptions {
  /**
   * More command-line flags, with or without dashes. Lists add to ours; a flag that would break the boot is refused.
   * @default - none
   */
  readonly flags?: { [name: string]: string };

  /**
   * More environment variables.
   * @default - none
   */
  readonly env?: { [name: string]: string };
}

/** A component that runs as a static pod. */
export interface PodOptions extends ProgramOptions {
  /**
   * The whole image reference. `artifacts.imageRegistry` does not apply to it.
   * @default - upstream's image
   */
  readonly image?: string;

  /**
   * CPU and memory requests and limits.
   * @default - a CPU request, and no limits
   */
  readonly resources?: ResourceOptions;

  /**
   * Host folders to mount. A file that a flag names is mounted without this.
   * @default - none
   */
  readonly mounts?: MountOptions[];

  /**
   * The pod's SELinux context.
   * @default - type `spc_t` at level `s0`, which can read the host's files; ignored without SELinux
   */
  readonly seLinux?: SeLinuxOptions;
}

/** A component whose image has `/go-runner`, which copies its output to a file. */
export interface CorePodOptions extends PodOptions {
  /**
   * A log on the host that outlasts container restarts; `-` for none.
   * @default - `/var/log/kubernetes/NAME/NAME.log`
   */
  readonly logFile?: string;
}

export interface CloudControllerOptions extends PodOptions {
  /**
   * Without it, nodes get no zone label, and LoadBalancer Services no load balancer.
   * @default true
   */
  readonly enabled?: boolean;
}

export interface EtcdOptions extends ProgramOptions {
  /**
   * The etcd release. Any but the default needs `artifacts.etcd`.
   * @default 3.6.14
   */
  readonly version?: string;
}

export interface KubeletOptions extends ProgramOptions {
  /**
   * A KubeletConfiguration whose fields go on top of ours.
   * @default - none
   */
  readonly configFile?: string;
}

export interface ResourceOptions {
  /**
   * What the container is guaranteed.
   * @default - some CPU
   */
  readonly requests?: Quantities;

  /**
   * What the container may use at most.
   * @default - no limits
   */
  readonly limits?: Quantities;
}

export interface Quantities {
  /**
   * Cores, such as `500m` or `2`.
   * @default - not set
   */
  readonly cpu?: string;

  /**
   * Bytes, such as `512Mi` or `4Gi`.
   * @default - not set
   */
  readonly memory?: string;
}

export interface MountOptions {
  /** The folder, at the same path on the host and in the container. */
  readonly path: string;

  /**
   * Whether the container may write to it. A writable folder is created if it is missing.
   * @default false
   */
  readonly writable?: boolean;
}

export interface SeLinuxOptions {
  /** @default - the runtime's */
  readonly user?: string;
  /** @default - the runtime's */
  readonly role?: string;
  /** @default - the runtime's */
  readonly type?: string;
  /** @default - the runtime's */
  readonly level?: string;
}

export interface AuditOptions {
  /**
   * An audit Policy of your own.
   * @default - metadata for every request but noise, and the bodies of RBAC changes
   */
  readonly policyFile?: string;

  /**
   * The log's path on the node; `-` for the API server's standard output.
   * @default /var/log/kubernetes/audit/audit.log
   */
  readonly logPath?: string;

  /**
   * Sends the events to a webhook as well.
   * @default - none
   */
  readonly webhook?: WebhookOptions;
}

export interface EncryptionOptions {
  /**
   * An EncryptionConfiguration of your own. It lands in `cdk.out`, so keep keys in `secretArn` instead.
   * @default - Secrets are encrypted with a key that is generated at deploy
   */
  readonly configFile?: string;

  /**
   * A Secrets Manager secret that holds an EncryptionConfiguration.
   * @default - none
   */
  readonly secretArn?: string;

  /**
   * Any label. The secret is read again only when this changes.
   * @default - the secret is read once
   */
  readonly version?: string;

  /**
   * The sockets of the KMS plugins that the secret names. Those of a `configFile` are found without this.
   * @default - none
   */
  readonly kmsSockets?: string[];

  /**
   * Names of keys, or `identity`, whose objects have been rewritten. A deploy may drop only these from a resource.
   * @default - none
   */
  readonly retiredKeys?: string[];
}

export interface ServiceAccountOptions {
  /**
   * The issuer of service-account tokens.
   * @default - with `iamRoles`, CloudFront's address; otherwise `https://kubernetes.default.svc.` and the cluster domain
   */
  readonly issuer?: string;

  /**
   * Other issuers whose tokens are still accepted.
   * @default - none
   */
  readonly extraIssuers?: string[];

  /**
   * Lets pods assume IAM roles. It publishes the issuer's documents, creates the IAM provider, and has the API server
   * give a token to each pod whose service account has the annotation `eks.amazonaws.com/role-arn`.
   * @default - on if `roles` or one of our add-ons needs it
   */
  readonly iamRoles?: boolean;

  /**
   * With `iamRoles`, the folder in S3 that you serve at `issuer`, such as `s3://bucket/cluster`. The deploy writes the
   * issuer's two documents there.
   * @default - a private bucket behind CloudFront
   */
  readonly issuerDocuments?: string;

  /**
   * Service accounts to create, each with an IAM role.
   * @default - none
   */
  readonly roles?: PodRoleOptions[];
}

/** A service account, and the IAM role of its pods. */
export interface PodRoleOptions {
  /** It is created if it is missing. */
  readonly namespace: string;
  /** The service account's name. */
  readonly name: string;

  /**
   * The managed policies of the role.
   * @default - none
   */
  readonly policyArns?: string[];
}
