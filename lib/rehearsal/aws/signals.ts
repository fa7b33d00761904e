import type { Iam } from './iam';
import { AwsError, type Operations } from './protocol';

export interface Signal {
  readonly resource: string;
  readonly status: string;
  readonly uniqueId: string;
}

export interface Wait {
  readonly count: number;
  readonly seconds: number;
  /** A group counts only the signals of its own new instances. */
  readonly counts?: (uniqueId: string) => boolean;
}

/** CloudFormation's signals. A resource is named `STACK_ID/LOGICAL_ID`. */
export class Signals {
  /** The signals that something was waiting for. */
  readonly received: Signal[] = [];
  private readonly listeners = new Map<string, { hear: (signal: Signal) => void; fail: (error: Error) => void }>();
  private readonly stopped = new AbortController();

  constructor(private readonly iam: Iam) {}

  /** Settles once enough have signalled success, one has signalled failure, or the time is up. */
  wait(resource: string, { count, seconds, counts = () => true }: Wait): Promise<void> {
    const succeeded = new Set<string>();
    const over = AbortSignal.any([this.stopped.signal, AbortSignal.timeout(seconds * 1000)]);
    return new Promise<void>((resolve, reject) => {
      if (count === 0) resolve();
      over.onabort = () => reject(new Error(`Received ${succeeded.size} of ${count} resource signals in time`));
      const hear = ({ status, uniqueId }: Signal) => {
        if (!counts(uniqueId)) return;
        if (status === 'FAILURE') reject(new Error(`Received FAILURE signal with UniqueId ${uniqueId}`));
        else if (succeeded.add(uniqueId).size >= count) resolve();
      };
      this.listeners.set(resource, { hear, fail: reject });
    }).finally(() => this.listeners.delete(resource));
  }

  cancel(resource: string): void {
    this.listeners.get(resource)?.fail(new Error('Resource creation cancelled'));
  }

  stop(): void {
    this.stopped.abort();
  }

  readonly operations: Operations = {
    SignalResource: ({ caller, parameters }) => {
      const { StackName = '', LogicalResourceId, Status: status = '', UniqueId: uniqueId = '' } = parameters;
      this.iam.require(caller, 'cloudformation:SignalResource', StackName);
      const resource = `${StackName}/${LogicalResourceId}`;
      const listener = this.listeners.get(resource);
      if (!/^.{1,64}$/.test(uniqueId)) throw new AwsError('ValidationError', 'UniqueId must have 1 to 64 characters');
      if (!listener) throw new AwsError('ValidationError', 'The resource cannot be signaled in its present state');
      this.received.push({ resource, status, uniqueId });
      listener.hear({ resource, status, uniqueId });
      return {};
    },
  };
}
