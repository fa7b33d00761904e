/** Three masters take a change in place. The tests run in order, on one cluster. */
import { deploy, deployed, startRehearsal, synthesize } from './lab';
import {
  allServers,
  kubeletsCaughtUp,
  liveSetsOf,
  mastersOf,
  raftTerm,
  restartedBetween,
  runningWith,
} from './masters';
import { operator } from './operator';
import { allHealthy, masterIds, underTraffic } from './traffic';

const OPTIONS = { masters: { count: 3 } };
const CHANGED = { ...OPTIONS, apiServer: { flags: { 'event-ttl': '2h' } } };
const MAPPING = { mapRoles: [{ roleArn: 'arn:aws:iam::111122223333:role/Ops', username: 'ops' }] };

let rehearsal, stack;

beforeAll(async () => {
  rehearsal = await startRehearsal();
  stack = await deploy(rehearsal, OPTIONS);
  await allHealthy(rehearsal);
  await kubeletsCaughtUp(rehearsal);
});

afterAll(() => rehearsal?.stop());

test('a flag change fails no request, moves no leader, and restarts only the API servers', async () => {
  const [ids, before, term] = [
    masterIds(rehearsal),
    await allServers(rehearsal),
    await raftTerm(mastersOf(rehearsal)[0]),
  ];
  const assembly = synthesize(rehearsal, CHANGED);
  const result = await underTraffic(stack, () => deployed(rehearsal, rehearsal.deploy(assembly)));

  expect(result).toMatchObject({ error: undefined, failures: [], dropped: [], lost: [], mostDown: 1 });
  expect(result.written.length).toBeGreaterThan(20);
  expect(await runningWith(rehearsal, '--event-ttl=2h')).toEqual([true, true, true]);
  expect(masterIds(rehearsal)).toEqual(ids);
  expect(await raftTerm(mastersOf(rehearsal)[0])).toBe(term);
  // A controller that leads gives up its lease, and exits, if its own API server is away for ten seconds.
  const restarted = restartedBetween(before, await allServers(rehearsal));
  expect(restarted.map((names) => names.filter((name) => !/controller-manager|scheduler/.test(name)))).toEqual(
    Array(3).fill(['kube-apiserver']),
  );
});

test('it took a backup first, and status tells that it has finished', async () => {
  const cli = operator(rehearsal);
  const { backups } = await cli.json('backup', 'list');
  expect(backups.map(({ reason }) => reason)).toContain('roll');
  expect((await cli.json('status')).rollout).toMatchObject({ phase: 'finished' });
});

test('a flag that the real server rejects fails the deploy in its own words, and nothing has changed', async () => {
  const [before, live] = [await allServers(rehearsal), await liveSetsOf(stack)];
  const apiServer = { flags: { 'no-such-flag': 'true' } };
  const broken = { ...OPTIONS, apiServer, authentication: MAPPING, acknowledge: ['flag-unknown'] };

  await expect(rehearsal.deploy(synthesize(rehearsal, broken))).rejects.toThrow(
    /no master was touched. The trial on master-\d failed: kube-apiserver: Error: unknown flag: --no-such-flag/,
  );
  expect(stack.statusOf()).toBe('UPDATE_ROLLBACK_COMPLETE');
  expect(await allServers(rehearsal)).toEqual(before);
  expect(await liveSetsOf(stack)).toEqual(live);
  expect(rehearsal.iam.refused).toEqual([]);
});

test('the healer can be paused and resumed, with only the rights that the manual lists', async () => {
  const bucket = `arn:aws:s3:::${stack.output('StoreBucket')}`;
  const cli = operator(rehearsal, [
    { Effect: 'Allow', Action: ['cloudformation:ListStackResources', 's3:ListBucket', 'kms:*'], Resource: '*' },
    { Effect: 'Allow', Action: 's3:GetObject', Resource: `${bucket}/v1/cluster.json` },
    { Effect: 'Allow', Action: 's3:PutObject', Resource: `${bucket}/v1/healer/pause.json` },
  ]);
  const healer = async () => (await operator(rehearsal).run('status')).stdout.match(/^Healer: .*/m)[0];

  expect(await cli.run('healer', 'pause', '--for=31d')).toMatchObject({ status: 2 });
  expect(await cli.run('healer', 'pause', '--for=2h')).toMatchObject({ status: 0 });
  expect(await healer()).toMatch(/paused until/);
  expect(await cli.run('healer', 'resume')).toMatchObject({ status: 0 });
  expect(await healer()).toBe('Healer: on; 0 of at most 3 replacements in the last 24 hours');
});
