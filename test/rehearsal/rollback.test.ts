import { account } from './account';

const custom = (properties) => ({ Type: 'Custom::Noted', Properties: { ServiceToken: 'function', ...properties } });
const template = (Value) => ({
  Resources: {
    Base: custom({ Value }),
    Top: custom({ Value, Serial: { 'Fn::GetAtt': ['Base', 'Serial'] } }),
  },
});

// Base answers each request with a new serial number, as a launch template does with its version.
test.each([
  ['forward', ['Base old', 'Top old 3']],
  ['reverse', ['Top old 1', 'Base old']],
])('a rollback in %s order sends %j', async (rollbackOrder, expected) => {
  const rehearsal = account();
  rehearsal.harshness.rollbackOrder = rollbackOrder;
  const requests = [];
  let serial = 0;
  rehearsal.functions.invoke = async (_, { LogicalResourceId: id, ResourceProperties: { Value, Serial = '' } }) => {
    requests.push(`${id} ${Value} ${Serial}`.trim());
    const Status = id === 'Top' && Value === 'new' ? 'FAILED' : 'SUCCESS';
    return { Status, Reason: 'As asked', PhysicalResourceId: id, Data: id === 'Base' ? { Serial: ++serial } : {} };
  };

  const stack = rehearsal.stack('Test');
  await stack.deploy(template('old'));
  await expect(stack.deploy(template('new'))).rejects.toThrow('Top: As asked');
  expect(requests).toEqual(['Base old', 'Top old 1', 'Base new', 'Top new 2', ...expected]);
  expect(stack.statusOf()).toBe('UPDATE_ROLLBACK_COMPLETE');
});
