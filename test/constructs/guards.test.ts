import { controlPlane, propertiesOf } from '../support/stacks';

const cluster = controlPlane({ apiServers: {}, authentication: { workerJoin: 'token', previousWorkerJoin: 'iam' } });

test('the roll guard runs when the ways in which workers may join change', () => {
  expect(propertiesOf(cluster, 'Custom::KubeseedRollGuard')).toMatchObject([{ WorkerJoins: ['iam', 'token'] }]);
});
