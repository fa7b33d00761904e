import type { Iam } from './iam';
import type { Operations } from './protocol';

/** CloudWatch Logs. */
export class Logs {
  readonly operations: Operations = {};

  constructor(readonly iam: Iam) {}
}
