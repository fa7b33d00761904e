/** A file to put on nodes before kubelet starts. Give exactly one of `content`, `source`, `s3Uri` and `secretArn`. */
export interface FileOptions {
  /** The absolute path on the node. */
  readonly path: string;

  /**
   * The text, delivered as it is. CDK tokens in it are filled in at deploy.
   * @default - from another source
   */
  readonly content?: string;

  /**
   * A local file, or a folder whose files go below `path`.
   * @default - from another source
   */
  readonly source?: string;

  /**
   * An object such as `s3://bucket/key`, copied at deploy.
   * @default - from another source
   */
  readonly s3Uri?: string;

  /**
   * The complete ARN of a Secrets Manager secret, copied at deploy.
   * @default - from another source
   */
  readonly secretArn?: string;

  /**
   * Any label. `s3Uri` and `secretArn` are read again only when this changes.
   * @default - they are read once
   */
  readonly version?: string;

  /**
   * Permissions, in octal.
   * @default - `0644`, or `0600` from a secret
   */
  readonly mode?: string;

  /**
   * The numeric owner, as `uid:gid`.
   * @default 0:0
   */
  readonly owner?: string;

  /**
   * Which nodes get it: `masters`, `apiServers`, `workers` or a worker group's name.
   * @default - every node that runs an API server
   */
  readonly nodes?: string[];
}

/** A systemd unit that is installed with the seed and started after it. Give `content` or `source`. */
export interface UnitOptions {
  /** The unit's full name, such as `log-shipper.service`. */
  readonly name: string;

  /**
   * The unit's text.
   * @default - from `source`
   */
  readonly content?: string;

  /**
   * A local unit file.
   * @default - from `content`
   */
  readonly source?: string;

  /**
   * Whether to start it. A service that a timer or socket starts wants `false`.
   * @default true
   */
  readonly start?: boolean;

  /**
   * Which nodes get it: `masters`, `apiServers`, `workers` or a worker group's name.
   * @default - every node that runs an API server
   */
  readonly nodes?: string[];
}
