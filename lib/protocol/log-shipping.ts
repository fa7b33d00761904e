export const SHIPPER_UNIT = 'kubeseed-shipper.service';

/** Where a node has a log. */
export type LogSource =
  | { readonly kind: 'audit'; readonly path: string }
  | { readonly kind: 'pod'; readonly name: string }
  | { readonly kind: 'unit'; readonly name: string }
  | { readonly kind: 'journal'; readonly exceptUnit?: string };

/** A log that the agent sends to CloudWatch Logs. */
export interface ShippedLog {
  readonly type: string;
  readonly group: string;
  readonly source: LogSource;
}
