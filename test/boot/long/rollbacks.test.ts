/** Changes that fail, on three masters under traffic. The tests run in order, on one cluster. */
import { deploy, failingAtTheEnd, journal, startRehearsal, synthesize, until } from '../lab';
import {
  allServers,
  breakSecondLaunch,
  kubeletsCaughtUp,
  liveSetsOf,
  mastersOf,
  restartedBetween,
  rolloutOf,
  runningWith,
  stepBegins,
} from '../masters';
import { operator } from '../operator';
import { allHealthy, masterIds, underTraffic } from '../traffic';

const OPTIONS = { masters: { count: 3 }, bootTimeout: '150s', endpoint: { drainTime: '45s' } };
const MAPPING = { mapRoles: [{ roleArn: 'arn:aws:iam::111122223333:role/Ops', username: 'ops' }] };
const withFlags = (flags) => ({ ...OPTIONS, apiServer: { flags }, authentication: MAPPING });
const SMOOTH = { failures: [], lost: [], mostDown: 1 };

let rehearsal, stack, live;

beforeAll(async () => {
  rehearsal = await startRehearsal();
  stack = await deploy(rehearsal, OPTIONS);
  live = await liveSetsOf(stack);
});

beforeEach(() => allHealthy(rehearsal).then(() => kubeletsCaughtUp(rehearsal)));

afterAll(() => rehearsal?.stop());

async function expectUndone(argument) {
  expect(stack.statusOf()).toBe('UPDATE_ROLLBACK_COMPLETE');
  expect(await runningWith(rehearsal, argument)).toEqual([false, false, false]);
  expect(await liveSetsOf(stack)).toEqual(live);
  expect(rehearsal.iam.refused).toEqual([]);
}

test('a flag that passes the trial but never gets ready: the master goes back by itself, without S3', async () => {
  const before = await allServers(rehearsal);
  const assembly = synthesize(rehearsal, withFlags({ 'etcd-readycheck-timeout': '1ns' }));
  const result = await underTraffic(stack, async () => {
    const deploying = rehearsal.deploy(assembly).catch((error) => error);
    const { instance } = await stepBegins(stack, 'switch');
    const { guest } = mastersOf(rehearsal).find(({ id }) => id === instance);
    const says = (words) =>
      until(words, async () => (await journal(guest, '--unit=kubeseed-follower')).includes(words), 300);

    await says('switching to');
    rehearsal.s3.fault = (key) => (/\/(artifacts|objects|revisions|live)\//.test(key) ? 500 : undefined);
    expect((await operator(rehearsal).run('status')).stdout).toMatch(
      /0 of 3 masters are done.\nmaster-\d is switching in place/,
    );
    await says('step switch is failed');
    rehearsal.s3.fault = undefined;
    throw await deploying;
  });

  expect(result.error.message).toMatch(/master-\d did not take the revision: kube-apiserver: .*etcd-readiness failed/);
  expect(result).toMatchObject({ ...SMOOTH, dropped: [] });
  const restarted = restartedBetween(before, await allServers(rehearsal));
  expect(restarted.filter((names) => names.includes('kube-apiserver'))).toHaveLength(1);
  await expectUndone('--etcd-readycheck-timeout=1ns');
});

test('a machine that does not boot in the second slot: the way back starts there, and the third is never touched', async () => {
  const before = masterIds(rehearsal);
  const launches = breakSecondLaunch(rehearsal);
  const changed = { ...withFlags({ 'event-ttl': '2h' }), masters: { count: 3, rootVolumeGiB: 50 } };
  const assembly = synthesize(rehearsal, changed);
  const result = await underTraffic(stack, () => rehearsal.deploy(assembly));

  expect(result.error.message).toMatch(/master-\d could not be replaced: step seed: .*did not download/);
  expect(result).toMatchObject(SMOOTH);
  const [first, second] = launches;
  expect(launches).toEqual([first, second, second, first]);
  expect(masterIds(rehearsal).filter((id) => before.includes(id))).toHaveLength(1);
  await expectUndone('--event-ttl=2h');
}, 1_500_000);

test.each(['forward', 'reverse'])(
  'a failure after the rollout rolls the masters back in place, in %s order',
  async (order) => {
    rehearsal.harshness.rollbackOrder = order;
    const ids = masterIds(rehearsal);
    const stacks = failingAtTheEnd(synthesize(rehearsal, withFlags({ 'event-ttl': '2h' })));
    const result = await underTraffic(stack, () => rehearsal.deployStacks(stacks));

    expect(result.error.message).toContain('Unknown resource type');
    expect(result).toMatchObject({ ...SMOOTH, dropped: [] });
    expect(await rolloutOf(stack)).toMatchObject({ isRollback: true, phase: 'undone' });
    expect(masterIds(rehearsal)).toEqual(ids);
    await expectUndone('--event-ttl=2h');
  },
);

test('after all that, deploying the old file restarts nothing', async () => {
  const before = await allServers(rehearsal);
  await deploy(rehearsal, OPTIONS);
  expect(
    restartedBetween(before, await allServers(rehearsal))
      .flat()
      .filter((name) => name !== 'authenticator'),
  ).toEqual([]);
});
