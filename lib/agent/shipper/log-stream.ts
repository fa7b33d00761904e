import {
  type CloudWatchLogsClient,
  CreateLogStreamCommand,
  type InputLogEvent,
  PutLogEventsCommand,
} from '@aws-sdk/client-cloudwatch-logs';
import type { Batch } from './batch';

/** One node's stream in a log group. */
export class LogStream {
  constructor(
    private readonly client: CloudWatchLogsClient,
    private readonly names: { readonly logGroupName: string; readonly logStreamName: string },
  ) {}

  /**
   * CloudWatch passes over events that are 14 days old or dated 2 hours ahead. Those are sent again with the time of
   * now, unless the group's retention would have removed them by now anyway.
   */
  async put(batch: Batch, abortSignal: AbortSignal): Promise<void> {
    const { events } = batch;
    if (events.length === 0) return;
    const {
      expiredLogEventEndIndex: expired = 0,
      tooOldLogEventEndIndex: tooOld = 0,
      tooNewLogEventStartIndex: tooNew = events.length,
    } = await this.send(events, abortSignal);

    const again = [...events.slice(expired, tooOld), ...events.slice(tooNew)];
    if (again.length === 0) return;
    const timestamp = Date.now();
    const rejected = await this.send(
      again.map(({ message }) => ({ timestamp, message })),
      abortSignal,
    );
    if (Object.keys(rejected).length > 0) throw new Error("CloudWatch refuses the time of this node's clock");
  }

  private async send(logEvents: InputLogEvent[], abortSignal: AbortSignal) {
    const put = () => this.client.send(new PutLogEventsCommand({ ...this.names, logEvents }), { abortSignal });
    const { rejectedLogEventsInfo = {} } = await put().catch(async (error: unknown) => {
      if ((error as Error).name !== 'ResourceNotFoundException') throw error;
      await this.client.send(new CreateLogStreamCommand(this.names), { abortSignal });
      return put();
    });
    return rejectedLogEventsInfo;
  }
}
