import type { Iam } from './iam';
import { AwsError, type Call, type Operations } from './protocol';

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

/** The part of CloudFormation that nodes and functions talk to. A resource is named `STACK_ID/LOGICAL_ID`. */
export class Signals {
  readonly statuses = new Map<string, string>();
  /** The signals that something was waiting for. */
  readonly received: Signal[] = [];
  private readonly listeners = new Map<string, (signal: Signal) => void>();
  private readonly stopped = new AbortController();

  constructor(private readonly iam: Iam) {}

  /** Settles once enough have signalled success, one has signalled failure, or the time is up. */
  wait(resource: string, { count, seconds, counts = () => true }: Wait): Promise<void> {
    const succeeded = new Set<string>();
    const over = AbortSignal.any([this.stopped.signal, AbortSignal.timeout(seconds * 1000)]);
    return new Promise<void>((resolve, reject) => {
      if (count === 0) resolve();
      over.onabort = () => reject(new Error(`Received ${succeeded.size} of ${count} resource signals in time`));
      this.listeners.set(resource, ({ status, uniqueId }) => {
        if (!counts(uniqueId)) return;
        if (status === 'FAILURE') reject(new Error(`Received FAILURE signal with UniqueId ${uniqueId}`));
        else if (succeeded.add(uniqueId).size >= count) resolve();
      });
    }).finally(() => this.listeners.delete(resource));
  }

  stop(): void {
    this.stopped.abort();
  }

  readonly operations: Operations = {
    DescribeStackResource: (call) => {
      const ResourceStatus = this.statuses.get(this.resourceOf(call, 'DescribeStackResource'));
      if (!ResourceStatus) throw new AwsError('ValidationError', 'The resource does not exist for the stack');
      return { StackResourceDetail: { ResourceStatus } };
    },

    DescribeStacks: ({ caller, parameters: { StackName = '' } }) => {
      this.iam.require(caller, 'cloudformation:DescribeStacks', StackName);
      return { Stacks: { member: { StackStatus: this.statuses.get(StackName) } } };
    },

    SignalResource: (call) => {
      const resource = this.resourceOf(call, 'SignalResource');
      const { Status: status = '', UniqueId: uniqueId = '' } = call.parameters;
      const listener = this.listeners.get(resource);
      if (!/^.{1,64}$/.test(uniqueId)) throw new AwsError('ValidationError', 'UniqueId must have 1 to 64 characters');
      if (!listener) throw new AwsError('ValidationError', 'The resource cannot be signaled in its present state');
      this.received.push({ resource, status, uniqueId });
      listener({ resource, status, uniqueId });
      return {};
    },
  };

  private resourceOf({ caller, parameters: { StackName = '', LogicalResourceId = '' } }: Call, action: string): string {
    this.iam.require(caller, `cloudformation:${action}`, StackName);
    return `${StackName}/${LogicalResourceId}`;
  }
}
