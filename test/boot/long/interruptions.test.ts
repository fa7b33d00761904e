/** What dies in the middle of a rollout of three masters. The tests run in order, on one cluster. */
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isOver } from '../../../lib/protocol/rollout';
import { keys } from '../../../lib/store/keys';
import { deploy, deployed, journal, startRehearsal, synthesize, until } from '../lab';
import { API_MANIFEST, mastersOf, rolloutOf, runningWith, stepBegins, storeOf } from '../masters';
import { allHealthy, masterIds, underTraffic } from '../traffic';

const DRIVER = 'index.rollOut';

let rehearsal, stack;
let options = { masters: { count: 3 }, endpoint: { drainTime: '45s' } };

beforeAll(async () => {
  rehearsal = await startRehearsal();
  stack = await deploy(rehearsal, options);
});

beforeEach(() => allHealthy(rehearsal));

afterAll(() => rehearsal?.stop());

const manifestOf = (guest) => readFileSync(guest.path(API_MANIFEST), 'utf8');

/** Deploys another `--event-ttl` under traffic, and does mischief meanwhile. */
async function changeWhile(ttl, mischief, more = {}) {
  options = { ...options, apiServer: { flags: { 'event-ttl': ttl } }, ...more };
  const assembly = synthesize(rehearsal, options);
  const result = await underTraffic(stack, () =>
    Promise.all([deployed(rehearsal, rehearsal.deploy(assembly)), mischief()]),
  );
  expect(result).toMatchObject({ error: undefined, lost: [] });
  expect(await runningWith(rehearsal, `--event-ttl=${ttl}`)).toEqual([true, true, true]);
  return result;
}

/** Kills the function at every state of the rollout that it sees, and has two calls take over at once. */
async function killAtEachStep(killedAt) {
  const store = storeOf(stack);
  let { serial } = await rolloutOf(stack);
  for (;;) {
    const rollout = await until(
      'the next state',
      () => rolloutOf(stack).then((one) => one.serial > serial && one),
      400,
    );
    if (isOver(rollout)) return;
    ({ serial } = rollout);
    if (rehearsal.functions.kill(DRIVER) > 0) killedAt.add(rollout.step?.action ?? rollout.phase);
    // The schedule would wait for the heartbeat to grow old.
    await store.delete(keys.rolloutHeartbeat);
    for (let call = 0; call < 2; call++) rehearsal.functions.runSchedules(DRIVER).catch(() => undefined);
  }
}

test('a rollout in place that is killed at each step, and then runs twice, fails no request', async () => {
  rehearsal.harshness.asyncRetrySeconds = 5;
  const killedAt = new Set();
  expect(await changeWhile('2h', () => killAtEachStep(killedAt))).toMatchObject({ failures: [], mostDown: 1 });
  expect([...killedAt]).toEqual(expect.arrayContaining(['try', 'switch', 'forward']));
});

test('a replacement that is killed at each step replaces each master once', async () => {
  const [killedAt, launches] = [new Set(), jest.spyOn(rehearsal.ec2, 'beforeLaunch')];
  const result = await changeWhile('3h', () => killAtEachStep(killedAt), { masters: { count: 3, rootVolumeGiB: 50 } });
  expect(result).toMatchObject({ failures: [], mostDown: 1 });
  expect([...killedAt]).toEqual(expect.arrayContaining(['try', 'leave', 'replace', 'forward']));
  expect(launches).toHaveBeenCalledTimes(3);
});

test('when a second master dies, no third is touched until it is back', async () => {
  await changeWhile('4h', async () => {
    const { instance } = await stepBegins(stack, 'switch');
    const [first, second, third] = mastersOf(rehearsal).toSorted(
      (a, b) => Number(b.id === instance) - Number(a.id === instance),
    );
    // From here the first needs nothing of the second, which would otherwise leave it without quorum.
    await until('the first to be healthy', async () => {
      const { revision } = (await rolloutOf(stack)).slots[mastersOf(rehearsal).indexOf(first)].to;
      return readFileSync(first.guest.path('/var/lib/kubeseed/good'), 'utf8').includes(revision);
    });
    const group = rehearsal.autoScaling.groups.find(({ instances }) => instances.includes(second));
    await rehearsal.ec2.terminate(group.instances.shift());

    await sleep(60_000);
    expect(manifestOf(third.guest)).toContain('--event-ttl=3h');
    await group.launch();
  });
});

/** Waits until a master has the new manifest on its disk, and has not yet kept it. */
async function halfSwitched(ttl) {
  const { instance } = await stepBegins(stack, 'switch');
  const { guest } = mastersOf(rehearsal).find(({ id }) => id === instance);
  await until('the new manifest', () => manifestOf(guest).includes(`--event-ttl=${ttl}`));
  return guest;
}

test('a master that loses power in a switch boots its last good revision without S3, and then switches again', async () => {
  const ids = masterIds(rehearsal);
  const good = new Map(mastersOf(rehearsal).map(({ guest }) => [guest, manifestOf(guest)]));
  await changeWhile('5h', async () => {
    const guest = await halfSwitched('5h');
    await guest.powerOff();
    const said = guest.console.length;
    rehearsal.s3.fault = (key) => (/\/(artifacts|objects|revisions|live)\//.test(key) ? 500 : undefined);
    await guest.powerOn();
    await until('the seed', () => guest.console.slice(said).includes('is installed'));
    expect(manifestOf(guest)).toBe(good.get(guest));
    rehearsal.s3.fault = undefined;
  });
  expect(masterIds(rehearsal)).toEqual(ids);
});

test("a master's agent that is killed in a switch goes back first, and then switches again", async () => {
  let guest;
  const result = await changeWhile('6h', async () => {
    guest = await halfSwitched('6h');
    await guest.run('systemctl', 'kill', '--signal=KILL', 'kubeseed-follower');
  });
  expect(result).toMatchObject({ failures: [], mostDown: 1 });
  expect(await journal(guest, '--unit=kubeseed-follower')).toContain('the switch was interrupted');
});
