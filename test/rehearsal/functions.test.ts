import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../lib/rehearsal/processes';
import { project } from '../support/projects';
import { account } from './account';

const CODE = {
  answers: 'exports.handler = async () => console.log("first");',
  answersAgain: 'exports.handler = async () => console.log("second");',
  spins: 'exports.handler = async () => { console.log("pid", process.pid); for (;;); };',
  // Notes each call in a file, and then does as the resource's properties say.
  notes: `exports.handler = async ({ ResponseURL, ResourceProperties: { Log, Does } }) => {
    require('fs').appendFileSync(Log, JSON.stringify({ ResponseURL, pid: process.pid }) + '\\n');
    if (Does === 'throw') throw new Error('As asked');
    if (Does === 'hang') await new Promise((resolve) => setTimeout(resolve, 40_000));
  };`,
  named: 'for (const name of ["one", "other"]) exports[name] = async () => console.log("ran", name);',
};

let stack, functions;
beforeEach(() => {
  stack = account().stack('Test');
  ({ functions } = stack.rehearsal);
  for (const [key, code] of Object.entries(CODE)) functions.code.set(key, project({ 'index.js': code }));
});
afterEach(() => functions.stop());

const ARN = { 'Fn::GetAtt': ['Function', 'Arn'] };
const lambda = (S3Key, Timeout = 50, Handler = 'index.handler') => ({
  Type: 'AWS::Lambda::Function',
  Properties: { Code: { S3Key }, Handler, Role: 'role', Timeout },
});

test('an updated function keeps its ARN, and its schedule calls the new code', async () => {
  const Properties = { ScheduleExpression: 'rate(5 minutes)', Targets: [{ Arn: ARN, Input: '{}' }] };
  for (const code of ['answers', 'answersAgain']) {
    await stack.deploy({ Resources: { Function: lambda(code), Rule: { Type: 'AWS::Events::Rule', Properties } } });
    await functions.runSchedules();
  }
  expect([functions.output.match(/first|second/g), functions.deployed.size]).toEqual([['first', 'second'], 1]);
});

test("one function's schedule can be run alone", async () => {
  const scheduled = (name) => ({
    [name]: lambda('named', 50, `index.${name}`),
    [`${name}Rule`]: {
      Type: 'AWS::Events::Rule',
      Properties: {
        ScheduleExpression: 'rate(5 minutes)',
        Targets: [{ Arn: { 'Fn::GetAtt': [name, 'Arn'] }, Input: '{}' }],
      },
    },
  });
  await stack.deploy({ Resources: { ...scheduled('one'), ...scheduled('other') } });
  await functions.runSchedules('index.other');
  expect(functions.output.match(/ran \w+/g)).toEqual(['ran other']);
  await expect(functions.runSchedules('index.typo')).rejects.toThrow('index.typo');
});

test.each([
  ['is killed at its timeout', lambda('spins', 1), 4, 'Task timed out after 1 seconds'],
  ['is still running', lambda('spins', 900), 1, 'It is still running'],
  ['has returned', lambda('answers'), 3, 'It returned: .*first'],
])('a custom resource fails at its ServiceTimeout if its handler %s', async (_, Function, ServiceTimeout, ending) => {
  const Custom = { Type: 'Custom::Slow', Properties: { ServiceToken: ARN, ServiceTimeout } };
  await expect(stack.deploy({ Resources: { Function, Custom } })).rejects.toThrow(
    new RegExp(`Custom: The function did not respond: ${ending}`, 's'),
  );
  expect(stack.statusOf('Custom')).toBe('CREATE_FAILED');
});

describe('a custom resource that has no response yet', () => {
  let Log, deploying;

  const calls = () => readFileSync(Log, 'utf8').split('\n').filter(Boolean).map(JSON.parse);
  const call = (number) => until(`call ${number}`, () => calls()[number - 1], 20);
  const isRunning = ({ pid }) => {
    try {
      return process.kill(pid, 0);
    } catch {
      return false;
    }
  };

  function start(Does) {
    stack.rehearsal.harshness.asyncRetrySeconds = 0.1;
    Log = join(project({ log: '' }), 'log');
    const Custom = { Type: 'Custom::Late', Properties: { ServiceToken: ARN, Log, Does } };
    deploying = stack.deploy({ Resources: { Function: lambda('notes'), Custom } }).catch(({ message }) => message);
    return call(1);
  }

  function respond({ ResponseURL }) {
    const body = JSON.stringify({ Status: 'SUCCESS', PhysicalResourceId: 'late' });
    const request = Object.assign(Readable.from([body]), { headers: { 'content-length': body.length } });
    return functions.takeResponse({ request, response: { end: () => undefined }, url: new URL(ResponseURL) });
  }

  test.each([
    ['returned, and is not repeated', 'return', 1],
    ['failed, and was retried twice', 'throw', 3],
  ])('takes one that comes after its call has %s', async (_, does, count) => {
    const first = await start(does);
    const last = await call(count);
    await until('the call to end', () => !isRunning(last), 20);
    await sleep(1000);
    expect([stack.statusOf('Custom'), calls().length]).toEqual(['CREATE_IN_PROGRESS', count]);
    await respond(first);
    await deploying;
    expect(stack.ref('Custom')).toBe('late');
  });

  test('has its request sent again when its call is killed', async () => {
    const first = await start('hang');
    expect(['index.other', 'index.handler', 'index.handler'].map((name) => functions.kill(name))).toEqual([0, 1, 0]);
    expect([(await call(2)).ResponseURL, isRunning(first)]).toEqual([first.ResponseURL, false]);
  });

  test('goes on only once the call has ended too', async () => {
    await respond(await start('hang'));
    await sleep(200);
    expect(stack.statusOf('Custom')).toBe('CREATE_IN_PROGRESS');
    functions.kill('index.handler');
    await deploying;
    expect(stack.statusOf('Custom')).toBe('CREATE_COMPLETE');
  });

  test('fails when the rehearsal stops, which ends its call for good', async () => {
    const first = await start('hang');
    functions.stop();
    expect(await deploying).toBe('Custom: The rehearsal has stopped');
    await sleep(1000);
    expect([isRunning(first), calls().length]).toEqual([false, 1]);
  });
});
