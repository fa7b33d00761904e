import { ACCOUNT, REGION } from '../site';
import type { Iam } from './iam';
import { isAllowed, type PolicyDocument } from './policies';
import { AwsError, type Call, type Operations } from './protocol';

const SERVICE = `logs.${REGION}.amazonaws.com`;
const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

export interface LogEvent {
  readonly timestamp: number;
  readonly message: string;
}

interface GroupSettings {
  readonly keyArn?: string;
  readonly retentionDays?: number;
}

interface Group extends GroupSettings {
  readonly streams: Map<string, LogEvent[]>;
}

/** CloudWatch Logs. */
export class Logs {
  readonly groups = new Map<string, Group>();
  /** By the key's ARN. A key that no stack has made is taken to admit the service. */
  readonly keyPolicies = new Map<string, PolicyDocument>();
  /** A test may have the calls for a stream, given as `GROUP:STREAM`, throttled or find the service down. */
  fault: (stream: string) => 'throttled' | 'down' | undefined = () => undefined;

  readonly operations: Operations = {
    CreateLogStream: (call) => {
      const { group, stream } = this.admit(call, 'logs:CreateLogStream');
      if (!/^[^:*]{1,512}$/.test(stream)) throw invalid(`${stream} is no name for a log stream`);
      if (group.streams.has(stream))
        throw new AwsError('ResourceAlreadyExistsException', 'The specified log stream already exists');
      group.streams.set(stream, []);
      return {};
    },

    PutLogEvents: (call) => {
      const { name, group, stream } = this.admit(call, 'logs:PutLogEvents');
      const stored = group.streams.get(stream);
      if (!stored) throw new AwsError('ResourceNotFoundException', 'The specified log stream does not exist.');
      if (group.keyArn)
        this.iam.require(call.caller, 'kms:GenerateDataKey', group.keyArn, { 'kms:ViaService': SERVICE });
      this.requireKey(name, group);

      const { logEvents = [] } = call.parameters as { logEvents?: LogEvent[] };
      checkBatch(logEvents);
      const { accepted, rejectedLogEventsInfo } = sortOut(logEvents, group);
      stored.push(...accepted);
      return { rejectedLogEventsInfo };
    },
  };

  constructor(private readonly iam: Iam) {}

  /** Creates a group, or changes its settings. */
  putGroup(name: string, settings: GroupSettings = {}): void {
    this.requireKey(name, settings);
    this.groups.set(name, { ...settings, streams: this.groups.get(name)?.streams ?? new Map<string, LogEvent[]>() });
  }

  private admit({ caller, parameters }: Call, action: string) {
    const { logGroupName: name = '', logStreamName: stream = '' } = parameters;
    const fault = this.fault(`${name}:${stream}`);
    if (fault === 'throttled') throw new AwsError('ThrottlingException', 'Rate exceeded');
    if (fault === 'down') throw new AwsError('ServiceUnavailableException', 'The service is unavailable', 503);

    this.iam.require(caller, action, `${arnOf(name)}:log-stream:${stream}`);
    const group = this.groups.get(name);
    if (!group) throw new AwsError('ResourceNotFoundException', 'The specified log group does not exist.');
    return { name, group, stream };
  }

  private requireKey(name: string, { keyArn = '' }: GroupSettings): void {
    const policy = this.keyPolicies.get(keyArn);
    const context = { 'kms:EncryptionContext:aws:logs:arn': arnOf(name) };
    const allows = (action: string) =>
      !policy || isAllowed(policy.Statement, { principal: SERVICE, action, resource: keyArn, context });
    if (!['kms:Encrypt', 'kms:Decrypt', 'kms:GenerateDataKey'].every(allows))
      throw new AwsError('AccessDeniedException', `The KMS key is not allowed to be used with Arn '${arnOf(name)}'`);
  }
}

function checkBatch(events: LogEvent[]): void {
  if (events.length < 1 || events.length > 10_000) throw invalid('A batch has 1 to 10000 events');
  if (events.some(({ message }) => !message)) throw invalid('A message must have a length of at least 1');
  if (events.some(({ message }) => /\p{Surrogate}/u.test(message))) throw invalid('A message must be UTF-8');
  if (events.some(({ timestamp }) => !Number.isInteger(timestamp) || timestamp < 0))
    throw invalid('A timestamp must be a whole number of at least 0');
  // The limit of one event is the same as that of a batch.
  if (events.reduce((sum, { message }) => sum + Buffer.byteLength(message) + 26, 0) > 1_048_576)
    throw invalid('Upload too large: the limit is 1048576 bytes');
  if (events.some(({ timestamp }, index) => timestamp < (events[index - 1]?.timestamp ?? 0)))
    throw invalid('Log events in a single PutLogEvents request must be in chronological order.');
}

/** Events that are too old or too new do not fail the call. The answer tells where they end and begin. */
function sortOut(events: LogEvent[], { retentionDays = Infinity }: Group) {
  const before = (ms: number) => events.filter(({ timestamp }) => timestamp < Date.now() + ms).length;
  const [tooOld, expired, tooNew] = [before(-14 * DAY_MS), before(-retentionDays * DAY_MS), before(2 * HOUR_MS)];
  const accepted = events.slice(Math.max(tooOld, expired), tooNew);
  if ((accepted.at(-1)?.timestamp ?? 0) - (accepted[0]?.timestamp ?? 0) > DAY_MS)
    throw invalid('The batch of log events in a single PutLogEvents request cannot span more than 24 hours.');
  const info = {
    tooOldLogEventEndIndex: tooOld || undefined,
    expiredLogEventEndIndex: expired || undefined,
    tooNewLogEventStartIndex: tooNew < events.length ? tooNew : undefined,
  };
  return { accepted, rejectedLogEventsInfo: accepted.length < events.length ? info : undefined };
}

function invalid(message: string): AwsError {
  return new AwsError('InvalidParameterException', message);
}

function arnOf(group: string): string {
  return `arn:aws:logs:${REGION}:${ACCOUNT}:log-group:${group}`;
}
