/** Sends the node's logs to CloudWatch Logs. Each has a shipper of its own, so that none holds another up. */
import { CloudWatchLogsClient } from '@aws-sdk/client-cloudwatch-logs';
import { setMaxListeners } from 'node:events';
import type { AgentConfig } from '../../protocol/agent-config';
import type { LogSource } from '../../protocol/log-shipping';
import { clientSettings } from '../aws';
import { POD_LOGS } from '../logs';
import { fact } from '../node';
import { CursorFile } from './cursor-file';
import { type FilesCursor, FilesReader } from './files';
import { JournalReader } from './journal';
import { auditLayout, podLayout } from './layouts';
import { LogStream } from './log-stream';
import type { Reader } from './reader';
import { Shipper } from './shipper';

const CURSORS = '/var/lib/kubeseed/shipper';
/**
 * How long a shipper may flush at the end. Together with the API server's time to stop, it fits within the lifecycle
 * hook's timeout.
 */
const FLUSH_MS = 20_000;

export async function ship({ kind, member, logs = [] }: AgentConfig): Promise<void> {
  const [flush, giveUp] = [new AbortController(), new AbortController()];
  const signals = { flush: flush.signal, giveUp: giveUp.signal };
  setMaxListeners(0, flush.signal, giveUp.signal);
  process.on('SIGTERM', () => {
    flush.abort();
    setTimeout(() => giveUp.abort(), FLUSH_MS);
  });

  // The SDK need not retry, since a shipper tries again by itself, and for ever.
  const client = new CloudWatchLogsClient({ ...clientSettings('logs'), maxAttempts: 1 });
  const instance = fact('INSTANCE_ID');
  const logStreamName = `${member?.name ?? (fact('SLOT') || kind)}/${instance}`;
  const outcomes = logs.map(({ type, group, source }) => {
    // The cursor's file is named after the instance, because a baked image may hold another instance's cursor.
    const cursorFile = new CursorFile(`${CURSORS}/${instance}/${type}.json`);
    const stream = new LogStream(client, { logGroupName: group, logStreamName });
    return new Shipper(type, readerOf(source, cursorFile.load()), stream, cursorFile, signals).run();
  });
  if ((await Promise.all(outcomes)).every(Boolean)) console.log('kubeseed: the logs are flushed');
  process.exit(0);
}

function readerOf(source: LogSource, cursor: unknown): Reader {
  switch (source.kind) {
    case 'audit':
      return new FilesReader(auditLayout(source.path), cursor as FilesCursor | undefined);
    case 'pod':
      return new FilesReader(podLayout(POD_LOGS, source.name, fact('INSTANCE_ID')), cursor as FilesCursor | undefined);
    case 'unit':
      return new JournalReader({ unit: source.name }, cursor as string | undefined);
    case 'journal':
      return new JournalReader(source, cursor as string | undefined);
  }
}
