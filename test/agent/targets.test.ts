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
  await joinTargetGroups({ groupArns: 'arn:group', masters: ['10.0.0.4'] });
  expect(Object.fromEntries(aws.targets)).toEqual({
    '10.0.0.4': 'unhealthy',
    '10.0.0.5': 'healthy',
    '10.0.0.6': 'draining',
    '10.0.0.7': 'draining',
    '10.0.0.9': 'initial',
  });
});
