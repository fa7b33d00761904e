import { controlPlane, propertiesOf, resources } from '../support/stacks';

const cluster = controlPlane({ apiServers: {}, authentication: { workerJoin: 'token', previousWorkerJoin: 'iam' } });

test('no live file is written before the roll guard has accepted the deploy', () => {
  const [guard] = Object.keys(resources(cluster, 'Custom::KubeseedRollGuard'));
  const liveFiles = Object.values(resources(cluster, 'Custom::KubeseedLiveFiles'));
  expect(liveFiles.map(({ DependsOn }) => DependsOn.includes(guard))).toEqual([true, true, true, true]);
});

test('the roll guard runs when the ways in which workers may join change', () => {
  expect(propertiesOf(cluster, 'Custom::KubeseedRollGuard')).toMatchObject([{ WorkerJoins: ['iam', 'token'] }]);
});
