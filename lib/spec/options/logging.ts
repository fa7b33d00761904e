/** What the nodes send to CloudWatch Logs. Each type has a log group, which is encrypted with the cluster's key. */
export interface LoggingOptions {
  /**
   * An empty list sends nothing, and keeps what has been sent readable.
   * @default - all but `workerJournal`
   */
  readonly types?: LogType[];

  /**
   * How long CloudWatch keeps an entry: one of its periods, such as `30d`, `90d` or `731d`, or `forever`.
   * @default 365d
   */
  readonly retention?: string;
}

/** A log that nodes can send. */
export enum LogType {
  /** The API server's audit log. */
  AUDIT = 'audit',
  API_SERVER = 'apiServer',
  AUTHENTICATOR = 'authenticator',
  CONTROLLER_MANAGER = 'controllerManager',
  SCHEDULER = 'scheduler',
  CLOUD_CONTROLLER = 'cloudController',
  ETCD = 'etcd',
  /** The journal of masters and API-server-only nodes, from the start of their boot, without etcd's lines. */
  JOURNAL = 'journal',
  /** The journal of workers. */
  WORKER_JOURNAL = 'workerJournal',
}
