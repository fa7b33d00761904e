import { isServing } from '../../lib/agent/drain';
import { joinTargetGroups } from '../../lib/agent/targets';
import { pretendNode } from './node';

const aws = pretendNode();

test('an API server joins its target group, and clears out dead API servers but no master', async () => {
  aws.targets = new Map([
    ['10.0.0.4', 'unhealthy'],
    ['10.0.0.5', 'healthy'],
    ['10.0.0.6', 'unhealthy'],
    // The state of an unhealthy target during the group's draining interval.
    ['10.0.0.7', 'unhealthy.draining'],
  ]);
  await joinTargetGroups({ groupArns: 'arn:group' }, [{ address: '10.0.0.4' }]);
  expect(Object.fromEntries(aws.targets)).toEqual({
    '10.0.0.4': 'unhealthy',
    '10.0.0.5': 'healthy',
    '10.0.0.6': 'draining',
    '10.0.0.7': 'draining',
    '10.0.0.9': 'initial',
  });
});

test.each([
  ['healthy', true],
  ['unhealthy', false],
])('a server that fails a probe, and that the load balancer has as %s, is drained: %s', async (state, isDrained) => {
  aws.targets = new Map([['10.0.0.9', state]]);
  const unreachable = {
    server: 'https://127.0.0.1:1',
    authority: __filename,
    certificate: __filename,
    key: __filename,
  };
  expect(await isServing(unreachable, { groupArns: 'arn:group' })).toBe(isDrained);
});
