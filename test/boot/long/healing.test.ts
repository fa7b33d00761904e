import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { consoleSays, deploy, killAndWipe, masterGroups, refusesBlankStart, startRehearsal, until } from '../lab';
import { allHealthy, masterIds, startTraffic } from '../traffic';

let rehearsal, stack, groups;

beforeAll(async () => {
  rehearsal = await startRehearsal();
  stack = await deploy(rehearsal, { masters: { count: 3 }, bootTimeout: '130s' });
  groups = masterGroups(rehearsal);
});

afterAll(() => rehearsal?.stop());

/** Does damage under traffic, and expects new masters in these slots and none of the acknowledged writes lost. */
async function expectHealing(slots, damage) {
  const before = masterIds(rehearsal);
  const stop = startTraffic(stack);
  await sleep(3000);
  await damage();
  for (const slot of slots) {
    await until('a new master', () => ![before[slot], undefined].includes(masterIds(rehearsal)[slot]), 400);
    await consoleSays(groups[slot].instances[0].guest, /the node is ready/, 200);
  }
  await allHealthy(rehearsal);
  const { lost, written } = await stop();

  expect(masterIds(rehearsal).flatMap((id, slot) => (id === before[slot] ? [] : slot))).toEqual(slots);
  expect(written.length).toBeGreaterThan(5);
  expect(lost).toEqual([]);
}

test('a master that is killed outright is replaced', () => expectHealing([1], () => groups[1].replace()));

test('a master with a wiped volume rejoins as a new member', () =>
  expectHealing([2], () => killAndWipe(rehearsal, 2).then(() => groups[2].launch())));

test('all three, killed at once, come back', () =>
  expectHealing([0, 1, 2], () => Promise.all(groups.map((group) => group.replace()))));

test('a master that is cut off is replaced from outside', () =>
  expectHealing([0], () => groups[0].instances[0].guest.disconnect()));

test('a master that hangs is replaced from outside', () =>
  expectHealing([1], () => groups[1].instances[0].guest.run('sh', '-c', 'kill -STOP -1')));

test('two blank members that cannot reach the third do not form an empty cluster', async () => {
  await groups[0].instances[0].guest.disconnect();
  await Promise.all([killAndWipe(rehearsal, 1), killAndWipe(rehearsal, 2)]);
  for (const { guest } of await Promise.all([groups[1].launch(), groups[2].launch()])) {
    await refusesBlankStart(guest);
    expect(existsSync(guest.path('/var/lib/etcd/data'))).toBe(false);
  }
});
