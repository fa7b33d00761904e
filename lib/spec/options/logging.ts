/** What the nodes send to CloudWatch Logs. */
export interface LoggingOptions {
  /** @default - all */
  readonly types?: LogType[];
}

export enum LogType {
  AUDIT = 'audit',
}
