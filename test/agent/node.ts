import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const CREDENTIALS = { AccessKeyId: 'id', SecretAccessKey: 'key', Token: 'token', Expiration: '2999-01-01T00:00:00Z' };
export const STARTED = 1_800_000_000;
const NEW_STATES = { RegisterTargets: 'initial', DeregisterTargets: 'draining' };

const targetXml = ([address, state]) =>
  `<member><Target><Id>${address}</Id></Target><TargetHealth><State>${state}</State></TargetHealth></member>`;

function listXml(name, item) {
  const fields = Object.entries(item).map(([field, value]) => `<${field}>${value}</${field}>`);
  return `<${name}><member>${fields.join('')}</member></${name}>`;
}

/**
 * Makes this process a node: it gets the seeder's facts, and a mock of the metadata service, CloudFormation and a target
 * group. `waitStatus` is that of the wait for the first boot, which has none until it has begun. `targets` holds each
 * target's state by its address. `state` and `refresh` are those of its Auto Scaling group, which notes what it is `told`.
 */
export function pretendNode() {
  const blank = () => ({
    waitStatus: undefined,
    listening: [],
    signals: [],
    targets: new Map(),
    state: 'InService',
    refresh: {},
    told: [],
  });
  const aws = blank();
  const server = createServer(async (request, response) => {
    if (request.url.startsWith('/latest/'))
      return response.end(request.url.endsWith('/role') ? JSON.stringify(CREDENTIALS) : 'role');
    const call = Object.fromEntries(new URLSearchParams(await text(request)));
    const { Action, LogicalResourceId, Status, UniqueId } = call;
    const reply = (result) =>
      response.end(`<${Action}Response><${Action}Result>${result}</${Action}Result></${Action}Response>`);

    if (Action === 'DescribeStackResource' && LogicalResourceId === 'Wait' && aws.waitStatus)
      return reply(`<StackResourceDetail><ResourceStatus>${aws.waitStatus}</ResourceStatus></StackResourceDetail>`);
    if (Action === 'SignalResource' && aws.listening.includes(LogicalResourceId)) {
      aws.signals.push([LogicalResourceId, Status, UniqueId]);
      return reply('');
    }
    if (Action === 'DescribeTargetHealth')
      return reply(`<TargetHealthDescriptions>${[...aws.targets].map(targetXml).join('')}</TargetHealthDescriptions>`);
    if (Action === 'DescribeAutoScalingInstances')
      return reply(listXml('AutoScalingInstances', { AutoScalingGroupName: 'group', LifecycleState: aws.state }));
    if (Action === 'DescribeInstanceRefreshes') return reply(listXml('InstanceRefreshes', aws.refresh));
    if (call.AutoScalingGroupName === 'group') {
      aws.told.push(
        Action === 'CancelInstanceRefresh' ? 'cancel' : `${call.LifecycleHookName} ${call.LifecycleActionResult}`,
      );
      return reply('');
    }
    if (NEW_STATES[Action]) {
      for (const [name, address] of Object.entries(call))
        if (name.startsWith('Targets.')) aws.targets.set(address, NEW_STATES[Action]);
      return reply('');
    }
    response.writeHead(400).end('<ErrorResponse><Error><Code>ValidationError</Code></Error></ErrorResponse>');
  });

  beforeAll(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${server.address().port}`;
    const facts = {
      INSTANCE_ID: 'i-0123456789abcdef0',
      ADDRESS: '10.0.0.9',
      REGION: 'us-east-1',
      STACK: 'demo',
      CREATION_WAIT: 'Wait',
      GROUP: 'Group',
      STARTED,
    };
    Object.assign(process.env, { AWS_ENDPOINT_URL: url, AWS_EC2_METADATA_SERVICE_ENDPOINT: url });
    for (const [name, value] of Object.entries(facts)) process.env[`KUBESEED_${name}`] = value;
  });
  beforeEach(() => Object.assign(aws, blank()));
  afterAll(() => server.close().closeAllConnections());
  return aws;
}
