import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const CREDENTIALS = { AccessKeyId: 'id', SecretAccessKey: 'key', Token: 'token', Expiration: '2999-01-01T00:00:00Z' };

/**
 * Makes this process a node: it gets the seeder's facts, and a mock of the metadata service and of CloudFormation.
 * `waitStatus` is that of the wait for the first boot, which has none until it has begun.
 */
export function pretendNode() {
  const aws = { waitStatus: undefined, listening: [], signals: [] };
  const server = createServer(async (request, response) => {
    if (request.url.startsWith('/latest/'))
      return response.end(request.url.endsWith('/role') ? JSON.stringify(CREDENTIALS) : 'role');
    const { Action, LogicalResourceId, Status, UniqueId } = Object.fromEntries(
      new URLSearchParams(await text(request)),
    );
    const reply = (result) =>
      response.end(`<${Action}Response><${Action}Result>${result}</${Action}Result></${Action}Response>`);

    if (Action === 'DescribeStackResource' && LogicalResourceId === 'Wait' && aws.waitStatus)
      return reply(`<StackResourceDetail><ResourceStatus>${aws.waitStatus}</ResourceStatus></StackResourceDetail>`);
    if (Action === 'SignalResource' && aws.listening.includes(LogicalResourceId)) {
      aws.signals.push([LogicalResourceId, Status, UniqueId]);
      return reply('');
    }
    response.writeHead(400).end('<ErrorResponse><Error><Code>ValidationError</Code></Error></ErrorResponse>');
  });

  beforeAll(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${server.address().port}`;
    const facts = {
      INSTANCE_ID: 'i-0123456789abcdef0',
      REGION: 'us-east-1',
      STACK: 'demo',
      CREATION_WAIT: 'Wait',
      GROUP: 'Group',
    };
    Object.assign(process.env, { AWS_ENDPOINT_URL: url, AWS_EC2_METADATA_SERVICE_ENDPOINT: url });
    for (const [name, value] of Object.entries(facts)) process.env[`KUBESEED_${name}`] = value;
  });
  beforeEach(() => Object.assign(aws, { waitStatus: undefined, listening: [], signals: [] }));
  afterAll(() => server.close().closeAllConnections());
  return aws;
}
