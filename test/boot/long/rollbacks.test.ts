import { readFileSync } from 'node:fs';
import { deploy, startRehearsal } from '../lab';
import { allHealthy, masterIds, startTraffic } from './traffic';

const OPTIONS = { masters: { count: 3 }, bootTimeout: '100s' };
const MANIFEST = '/etc/kubernetes/manifests/kube-apiserver.yaml';

let rehearsal, stack;

beforeAll(async () => {
  rehearsal = await startRehearsal();
  // Three boots at once take longer than the one of a roll.
  stack = await deploy(rehearsal, { ...OPTIONS, bootTimeout: '4m' });
});

afterAll(() => rehearsal?.stop());

const mastersWith = (flag) =>
  rehearsal.ec2.instances.filter(({ guest }) => readFileSync(guest.path(MANIFEST), 'utf8').includes(flag));

test('a revision that crashes the API server stops at the first master and rolls back, while the API stays up', async () => {
  const before = masterIds(rehearsal);
  const stop = startTraffic(stack);
  const broken = { ...OPTIONS, apiServer: { flags: { 'no-such-flag': 'true' } }, acknowledge: ['flag-unknown'] };
  await expect(deploy(rehearsal, broken)).rejects.toThrow(/Slot0Group\w+: Received FAILURE signal/);
  const { failures, lost, mostDown } = await stop();

  expect(rehearsal.signals.received.map(({ uniqueId }) => uniqueId).join()).toMatch(
    /api-server kube-apiserver: Error: unknown fl/,
  );
  expect(masterIds(rehearsal).map((id, index) => id === before[index])).toEqual([false, true, true]);
  expect({ failures, lost, mostDown }).toEqual({ failures: [], lost: [], mostDown: 1 });
  expect(mastersWith('no-such-flag')).toEqual([]);
});

test('a failure at the second master ends healthy on the old revision, with no write lost', async () => {
  await allHealthy(rehearsal);
  // The second new master cannot read its seed, so its etcd is down too when the rollback takes the first one.
  let launches = 0;
  rehearsal.ec2.beforeLaunch = (request) => {
    const isSecond = ++launches === 2;
    rehearsal.s3.fault = (key) => (isSecond && key.includes('/revisions/') ? 500 : undefined);
    return request;
  };
  const stop = startTraffic(stack);
  await expect(deploy(rehearsal, { ...OPTIONS, apiServer: { flags: { 'event-ttl': '2h' } } })).rejects.toThrow(
    /Slot1Group\w+: Received FAILURE signal/,
  );
  await allHealthy(rehearsal);
  const { lost, written } = await stop();

  expect(stack.statusOf()).toBe('UPDATE_ROLLBACK_COMPLETE');
  expect(mastersWith('event-ttl')).toEqual([]);
  expect(written.length).toBeGreaterThan(100);
  expect(lost).toEqual([]);
});
