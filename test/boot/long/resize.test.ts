/** The number of masters changes under writes. The tests run in order, on one cluster. */
import { readdirSync } from 'node:fs';
import { etcdctl } from '../etcd';
import {
  consoleSays,
  deploy,
  deployed,
  failingAtTheEnd,
  journal,
  killAndWipe,
  masterGroups,
  startRehearsal,
  synthesize,
} from '../lab';
import { mastersOf, serversOn } from '../masters';
import { operator } from '../operator';
import { underTraffic } from '../traffic';

const optionsFor = (count) => ({ masters: { count }, endpoint: { drainTime: '10s' } });
const UNHARMED = { error: undefined, failures: [], lost: [] };

let rehearsal, stack, first, servers;

beforeAll(async () => {
  rehearsal = await startRehearsal();
  rehearsal.harshness.balancerLagSeconds = 8;
  stack = await deploy(rehearsal, optionsFor(1));
  [first] = mastersOf(rehearsal);
  servers = await serversOn(first);
});

afterAll(() => rehearsal?.stop());

function resize(count) {
  const assembly = synthesize(rehearsal, optionsFor(count));
  return underTraffic(stack, () => deployed(rehearsal, rehearsal.deploy(assembly)));
}

async function members() {
  const { members } = JSON.parse(await etcdctl(first.guest, 'member', 'list', '--write-out=json'));
  return members.map(({ name, isLearner }) => (isLearner ? 'a learner' : name)).sort();
}

let configurationsSeen = 1;

/** Each configuration that etcd has had since the last call, as its number of voters, and `+` for each learner. */
async function configurations() {
  const log = await journal(first.guest, '--unit=etcd');
  const count = (ids = '') => ids.split(' ').filter(Boolean).length;
  const all = [...log.matchAll(/switched to configuration voters=\(([\d ]+)\)(?: learners=\(([\d ]+)\))?/g)]
    .map(([, voters, learners]) => count(voters) + '+'.repeat(count(learners)))
    .filter((one, index, list) => one !== list[index - 1]);
  const news = all.slice(configurationsSeen);
  configurationsSeen = all.length;
  return news;
}

const foldersOn = ({ guest }) => readdirSync(guest.path('/var/lib/etcd'));

test('a growth whose new master never boots rolls back to the old member, with quorum throughout', async () => {
  rehearsal.ec2.beforeLaunch = (request) => ({
    ...request,
    // Its deadline leaves the other new master the time to become a voter.
    userData: request.userData.replace(/^SLOT='master-2'[^]*/m, (rest) =>
      rest.replace('master-2', 'unknown').replace(/^BOOT_SECONDS=.*/m, 'BOOT_SECONDS=80'),
    ),
  });
  const result = await resize(3);
  rehearsal.ec2.beforeLaunch = (request) => request;

  expect(result).toMatchObject({ ...UNHARMED, error: { message: expect.stringMatching(/Ready2.*FAILURE signal/) } });
  expect(stack.statusOf()).toBe('UPDATE_ROLLBACK_COMPLETE');
  expect(await configurations()).toEqual(['1+', '2', '1']);
  expect(rehearsal.ec2.instances).toEqual([first]);
  expect(rehearsal.ec2.volumes.size).toBe(1);
});

test('one master becomes three, each new one as a learner and one at a time', async () => {
  expect(await resize(3)).toMatchObject(UNHARMED);
  expect(await configurations()).toEqual(['1+', '2', '2+', '3']);
  expect(await members()).toEqual(['master-0', 'master-1', 'master-2']);
});

test('a wiped master rejoins as a learner', async () => {
  await killAndWipe(rehearsal, 2);
  const { guest } = await masterGroups(rehearsal)[2].launch();
  await consoleSays(guest, /the node is ready/, 200);
  expect(await configurations()).toEqual(['2', '2+', '3']);
});

test('a shrinking that is rolled back takes the masters in again, without their old data', async () => {
  const [before, stacks] = [mastersOf(rehearsal), failingAtTheEnd(synthesize(rehearsal, optionsFor(1)))];
  const result = await underTraffic(stack, () => rehearsal.deployStacks(stacks));

  expect(result).toMatchObject({ ...UNHARMED, error: { message: expect.stringContaining('Unknown resource type') } });
  expect(await configurations()).toEqual(['2', '1', '1+', '2', '2+', '3']);
  expect(mastersOf(rehearsal)).toEqual(before);
  for (const master of before.slice(1)) expect(foldersOn(master)).toContainEqual(expect.stringMatching(/^removed-/));
  const { masters } = await operator(rehearsal).json('status');
  expect(masters.map(({ healthy }) => healthy)).toEqual([true, true, true]);
});

test('three become five', async () => {
  expect(await resize(5)).toMatchObject(UNHARMED);
  expect(await configurations()).toEqual(['3+', '4', '4+', '5']);
});

test('five become one: each member is removed before its instance goes, and its volume is retained', async () => {
  const membersAtShutdown = [];
  const shutDown = rehearsal.ec2.shutDown.bind(rehearsal.ec2);
  jest.spyOn(rehearsal.ec2, 'shutDown').mockImplementation(async (master) => {
    membersAtShutdown.push(await members());
    await shutDown(master);
  });
  expect(await resize(1)).toMatchObject(UNHARMED);

  expect(await configurations()).toEqual(['4', '3', '2', '1']);
  expect(membersAtShutdown).toEqual(Array(4).fill(['master-0']));
  expect(rehearsal.ec2.instances).toEqual([first]);
  expect(rehearsal.ec2.volumes.size).toBe(5);
});

test('the first master has restarted neither etcd nor its API server for any of it', async () => {
  const { etcd, 'kube-apiserver': apiServer } = await serversOn(first);
  expect([etcd, apiServer]).toEqual([servers.etcd, servers['kube-apiserver']]);
  expect(rehearsal.iam.refused).toEqual([]);
});

test('a backup of five masters restores on the one that is left', async () => {
  const kubeseed = operator(rehearsal);
  expect(await kubeseed.run('restore', 'latest', '--yes')).toMatchObject({ status: 0 });
  expect(await members()).toEqual(['master-0']);
});
