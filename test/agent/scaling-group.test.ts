import { abandonLaunch, enterService } from '../../lib/agent/scaling-group';
import { pretendNode, STARTED } from './node';

const aws = pretendNode();
const refresh = (Status, secondsAfterBoot) => ({
  Status,
  StartTime: new Date((STARTED + secondsAfterBoot) * 1000).toISOString(),
});

test.each([
  ['Pending:Wait', ['kubeseed-launch CONTINUE']],
  ['InService', []],
])('a node that is ready in the state %s tells its group %j', async (state, told) => {
  aws.state = state;
  await enterService();
  expect(aws.told).toEqual(told);
});

test('one that is ready before its hook has begun asks again', () => {
  aws.state = 'Pending';
  return expect(enterService()).rejects.toThrow('has not begun');
});

test.each([
  [
    'calls off the refresh that launched it',
    'Pending:Wait',
    refresh('InProgress', -60),
    ['cancel', 'kubeseed-launch ABANDON'],
  ],
  ['leaves the rollback alone', 'Pending:Wait', refresh('InProgress', 60), ['kubeseed-launch ABANDON']],
  ['is terminated outside a deploy too', 'Pending:Wait', refresh('Successful', -60), ['kubeseed-launch ABANDON']],
  ['does neither after a reboot', 'InService', refresh('InProgress', -60), []],
])('a node that fails %s', async (_, state, latest, told) => {
  Object.assign(aws, { state, refresh: latest });
  await abandonLaunch();
  expect(aws.told).toEqual(told);
});
