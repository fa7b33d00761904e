import { CloudWatchLogsClient, CreateLogStreamCommand, PutLogEventsCommand } from '@aws-sdk/client-cloudwatch-logs';
import { Iam } from '../../lib/rehearsal/aws/iam';
import { Logs } from '../../lib/rehearsal/aws/logs';
import { allow, clientSettings } from './clients';

const HOUR = 3_600_000;
const KEY = 'arn:aws:kms:us-east-1:111122223333:key/1';
const names = { logGroupName: 'group', logStreamName: 'node' };
const event = (message = 'a', hours = 0) => ({ message, timestamp: Date.now() + hours * HOUR });

let iam, logs;
const clientWith = (rights) => new CloudWatchLogsClient(clientSettings(iam, 'logs', logs.operations, rights));
const put = (logEvents, rights) => clientWith(rights).send(new PutLogEventsCommand({ ...names, logEvents }));

beforeEach(async () => {
  iam = new Iam();
  logs = new Logs(iam);
  logs.putGroup('group', { retentionDays: 30, keyArn: KEY });
  await clientWith().send(new CreateLogStreamCommand(names));
});

test.each([
  ['no event', () => [], '1 to 10000'],
  ['too many events', () => Array(10_001).fill(event()), '1 to 10000'],
  ['an empty message', () => [event('')], 'at least 1'],
  ['half a character', () => [event('\ud83d')], 'UTF-8'],
  ['one byte too many', () => [event('é'.repeat(524_262)), event('a')], 'too large'],
  ['events out of order', () => [event(), event('a', -1)], 'chronological'],
  ['more than a day', () => [event('a', -25), event()], '24 hours'],
])('a batch with %s is refused', async (_, events, reason) => {
  await expect(put(events())).rejects.toThrow(reason);
});

test('events that are too old, expired or too new are passed over, and the answer says which', async () => {
  const answer = await put([event('a', -40 * 24), event('b', -20 * 24), event('c'), event('d', 3)]);
  expect(answer.rejectedLogEventsInfo).toEqual({
    expiredLogEventEndIndex: 1,
    tooOldLogEventEndIndex: 2,
    tooNewLogEventStartIndex: 3,
  });
  expect(logs.groups.get('group').streams.get('node')).toMatchObject([{ message: 'c' }]);
});

test('a writer needs a right to the group, and one to its key', async () => {
  await expect(put([event()], [allow('logs:*', '*:log-group:other:*')])).rejects.toThrow('logs:PutLogEvents');
  await expect(put([event()], [allow('logs:*')])).rejects.toThrow('kms:GenerateDataKey');
});

test("a group cannot have a key whose policy does not admit the service for that group's name", () => {
  const condition = { ArnLike: { 'kms:EncryptionContext:aws:logs:arn': '*:log-group:ours-*' } };
  const statement = { ...allow('kms:*', '*', condition), Principal: { Service: 'logs.us-east-1.amazonaws.com' } };
  logs.keyPolicies.set(KEY, { Statement: [statement] });
  logs.putGroup('ours-1', { keyArn: KEY });
  expect(() => logs.putGroup('theirs-1', { keyArn: KEY })).toThrow('not allowed to be used');
});
