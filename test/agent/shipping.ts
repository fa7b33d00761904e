/** A shipper of real files, which talks to the mock of CloudWatch Logs over HTTP on loopback. */
import { CloudWatchLogsClient } from '@aws-sdk/client-cloudwatch-logs';
import { join } from 'node:path';
import { CursorFile } from '../../lib/agent/shipper/cursor-file';
import { FilesReader } from '../../lib/agent/shipper/files';
import { LogStream } from '../../lib/agent/shipper/log-stream';
import { Shipper } from '../../lib/agent/shipper/shipper';
import { sendError, serveApi } from '../../lib/rehearsal/aws/api';
import { Iam } from '../../lib/rehearsal/aws/iam';
import { Logs } from '../../lib/rehearsal/aws/logs';
import { until } from '../../lib/rehearsal/processes';
import { ACCOUNT, REGION } from '../../lib/rehearsal/site';
import { allow } from '../rehearsal/clients';
import { project } from '../support/projects';
import { serve } from '../support/server';

const ROLE = `arn:aws:iam::${ACCOUNT}:role/Node`;

const running = [];
beforeEach(() => jest.spyOn(console, 'log').mockReset().mockImplementation());
afterEach(() => Promise.all(running.splice(0).map((shipper) => shipper.kill())));

export const said = () => console.log.mock.calls.map(([line]) => line);

/** `layoutIn` gives the layout of a log in a folder. */
export async function shipping(layoutIn, settings = {}) {
  const [iam, folder] = [new Iam(), project()];
  const logs = new Logs(iam);
  logs.putGroup('group', settings);
  iam.setPolicy('node', [ROLE], [allow('logs:*')]);
  const service = { isDown: false, refusals: 0 };
  logs.fault = () => (service.isDown && ++service.refusals ? 'down' : undefined);
  const host = await serve((request, response) => {
    const exchange = { request, response, url: new URL(request.url, `http://${request.headers.host}`) };
    if (!service.isSilent)
      serveApi(exchange, 'logs', logs.operations, iam).catch((error) => sendError(exchange, 'logs', error));
  });
  const client = new CloudWatchLogsClient({
    region: REGION,
    endpoint: `http://${host}`,
    credentials: iam.assumeRole(ROLE, 'node'),
    defaultsMode: 'standard',
    maxAttempts: 1,
  });

  function start(cursorPath = join(folder, 'cursors', 'log.json')) {
    const [flush, giveUp, cursor] = [new AbortController(), new AbortController(), new CursorFile(cursorPath)];
    const reader = new FilesReader(layoutIn(folder), cursor.load());
    const stream = new LogStream(client, { logGroupName: 'group', logStreamName: 'node' });
    const outcome = new Shipper('test', reader, stream, cursor, { flush: flush.signal, giveUp: giveUp.signal }).run();
    const shipper = {
      flush: () => (flush.abort(), outcome),
      kill: () => (giveUp.abort(), shipper.flush()),
    };
    running.push(shipper);
    return shipper;
  }

  const events = () => logs.groups.get('group').streams.get('node') ?? [];
  return {
    folder,
    logs,
    service,
    start,
    events,
    messages: () => events().map(({ message }) => message),
    /** Runs a shipper until it has sent what there is. */
    ship: () => start().flush(),
    received: (count) => until(`${count} events`, () => events().length >= count, 20),
    /** Waits until a shipper has looked at its files again, in an outage. */
    triesAgain(enough = service.refusals + 2) {
      return until('another try', () => service.refusals >= enough, 30);
    },
  };
}
