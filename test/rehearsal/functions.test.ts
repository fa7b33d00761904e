import { project } from '../support/projects';
import { account } from './account';

const CODE = {
  answers: 'exports.handler = async () => console.log("first");',
  answersAgain: 'exports.handler = async () => console.log("second");',
  spins: 'exports.handler = async () => { console.log("pid", process.pid); for (;;); };',
};

let stack, functions;
beforeEach(() => {
  stack = account().stack('Test');
  ({ functions } = stack.rehearsal);
  for (const [key, code] of Object.entries(CODE)) functions.code.set(key, project({ 'index.js': code }));
});
afterEach(() => functions.stop());

const ARN = { 'Fn::GetAtt': ['Function', 'Arn'] };
const lambda = (S3Key, Timeout = 50) => ({
  Type: 'AWS::Lambda::Function',
  Properties: { Code: { S3Key }, Handler: 'index.handler', Role: 'role', Timeout },
});

test('an updated function keeps its ARN, and its schedule calls the new code', async () => {
  const Properties = { ScheduleExpression: 'rate(5 minutes)', Targets: [{ Arn: ARN, Input: '{}' }] };
  for (const code of ['answers', 'answersAgain']) {
    await stack.deploy({ Resources: { Function: lambda(code), Rule: { Type: 'AWS::Events::Rule', Properties } } });
    await functions.runSchedules();
  }
  expect([functions.output.match(/first|second/g), functions.deployed.size]).toEqual([['first', 'second'], 1]);
});

test.each([
  ["the function's timeout", 1, {}],
  ["the resource's ServiceTimeout", 900, { ServiceTimeout: 1 }],
])('a handler is killed at %s, and its custom resource fails', async (_, timeout, properties) => {
  const Custom = { Type: 'Custom::Slow', Properties: { ServiceToken: ARN, ...properties } };
  await expect(stack.deploy({ Resources: { Function: lambda('spins', timeout), Custom } })).rejects.toThrow(
    'Custom: The function did not respond: Task timed out after 1 seconds',
  );
  expect(stack.statusOf('Custom')).toBe('CREATE_FAILED');
  expect(() => process.kill(Number(/pid (\d+)/.exec(functions.output)[1]), 0)).toThrow('ESRCH');
});
