import { etcdctl, fill, MIB, shrinkQuota } from '../etcd';
import { admin, deploy, journal, startRehearsal, until } from '../lab';

let rehearsal, stack, guests;

beforeAll(async () => {
  rehearsal = await startRehearsal();
  stack = await deploy(rehearsal, { masters: { count: 3 } });
  guests = rehearsal.ec2.instances.map(({ guest }) => guest);
});
afterAll(() => rehearsal?.stop());

async function shrinkQuotas(mebibytes) {
  for (const guest of guests) await shrinkQuota(guest, mebibytes * MIB);
}

const maintenance = (verb) => Promise.all(guests.map((guest) => guest.run('systemctl', verb, 'kubeseed-maintenance')));
const statusOf = async (guest) => JSON.parse(await etcdctl(guest, 'endpoint', 'status', '--write-out=json'))[0].Status;
const sizes = async () => (await Promise.all(guests.map(statusOf))).map(({ dbSize }) => dbSize / MIB);

/** When each member began and finished its first defragmentation, by its own log. */
async function pauseOf(guest) {
  const lines = (await journal(guest, '--identifier=etcd', '--output=cat')).split('\n');
  const timeOf = (message) => Date.parse(JSON.parse(lines.find((line) => line.includes(`"msg":"${message}"`))).ts);
  return { guest, began: timeOf('starting defragment'), ended: timeOf('finished defragment') };
}

test('near the quota, the members are defragmented one at a time, the leader last', async () => {
  // Each restart for a smaller quota may move the leader, and a master would begin after the first.
  await maintenance('stop');
  await fill(guests[0], 20);
  // The members' files differ in size, and each has to be near its quota.
  for (const guest of guests) await shrinkQuota(guest, Math.ceil((await statusOf(guest)).dbSize / 0.85));
  await etcdctl(guests[0], 'del', '--prefix', '/filler/');
  // As the API server does every five minutes.
  await etcdctl(guests[0], 'compact', '--physical', String((await statusOf(guests[0])).header.revision));
  await maintenance('start');
  const large = async () => (await sizes()).filter((size) => size >= 10);
  await until('three small databases', async () => (await large()).length === 0, 300).catch(() => undefined);
  expect(await large()).toEqual([]);

  const pauses = (await Promise.all(guests.map(pauseOf))).sort((a, b) => a.began - b.began);
  expect([pauses[0].ended < pauses[1].began, pauses[1].ended < pauses[2].began]).toEqual([true, true]);
  const { header, leader } = await statusOf(pauses[2].guest);
  expect(header.member_id).toBe(leader);
});

test('a full cluster takes writes again although a member is down', async () => {
  await shrinkQuotas(64);
  await fill(guests[0], 18);
  await shrinkQuotas(16);
  await guests[2].powerOff();
  const write = () => admin(stack, 'create', 'configmap', `note-${Date.now()}`);
  await until('the refusal', () =>
    write().then(
      () => false,
      ({ message }) => message.includes('database space exceeded'),
    ),
  );
  await until('the deletion', () => etcdctl(guests[0], 'del', '--prefix', '/filler/'));
  expect(await until('a write', write)).toMatch(/created/);
});
