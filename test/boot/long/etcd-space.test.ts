import { allowFullQuota, etcdctl, fill, MIB, quotaOf, shrinkQuota } from '../etcd';
import { admin, deploy, journal, startRehearsal, until } from '../lab';
import { operator } from '../operator';

let rehearsal, stack, guest, kubeseed;
let serial = 0;

beforeAll(async () => {
  rehearsal = await startRehearsal();
  stack = await deploy(rehearsal);
  [{ guest }] = rehearsal.ec2.instances;
  kubeseed = operator(rehearsal);
});
afterAll(() => rehearsal?.stop());

const write = () => admin(stack, 'create', 'configmap', `note-${serial++}`);
const master = async () => (await kubeseed.json('status')).masters[0];

/** The data comes first, so that there is more of it than the quota allows even after a defragmentation. */
async function fillUp() {
  await shrinkQuota(guest, 64 * MIB);
  await fill(guest, 18);
  await shrinkQuota(guest, 16 * MIB);
  await until('a refused write', () =>
    write().then(
      () => false,
      ({ message }) => message.includes('database space exceeded'),
    ),
  );
}

test("etcd's quota is a quarter of its volume", async () => {
  expect(await quotaOf(guest)).toBe(5 * 1024 * MIB);
});

describe('once the quota is full', () => {
  let backup;

  beforeAll(fillUp);

  test('status and the metric say so', async () => {
    await until('the report', async () => (await master()).etcdAlarms?.length && (await master()).healthy);
    expect((await master()).quotaUsedPercent).toBeGreaterThan(100);
    expect((await kubeseed.run('status')).stdout).toMatch(/master-0 +i-\w+ +read-only [^]*etcd is full/);

    await rehearsal.functions.runSchedules();
    const metrics = JSON.parse(rehearsal.functions.output.match(/\{"_aws".*/g).at(-1));
    expect(metrics.EtcdQuotaUsedPercent).toBeGreaterThanOrEqual(100);
    ({ backup } = await kubeseed.json('backup', 'take'));
  });

  test('writes come back by themselves after data is deleted', async () => {
    await etcdctl(guest, 'del', '--prefix', '/filler/');
    await until('a write', write);
    await until('the report', async () => (await master()).etcdAlarms?.length === 0);
    expect((await master()).quotaUsedPercent).toBeLessThan(50);
    expect(await journal(guest, '--unit=kubeseed-maintenance')).toMatch(/is defragmented[^]*has room again/);
  });

  test('writes come back by themselves after the volume has grown, and nothing rolls', async () => {
    await fillUp();
    await allowFullQuota(guest);
    await deploy(rehearsal, { masters: { count: 1, etcdVolumeGiB: 24 } });
    await until('a write', write);
    expect([await quotaOf(guest), rehearsal.ec2.instances[0].guest]).toEqual([6 * 1024 * MIB, guest]);
  });

  test('the alarm in a restored backup is cleared too', async () => {
    expect((await kubeseed.run('restore', backup.id, '--yes')).status).toBe(0);
    await until('a write', write);
    expect(await etcdctl(guest, 'alarm', 'list')).toBe('');
    expect((await journal(guest, '--unit=kubeseed-maintenance')).match(/has room again/g)).toHaveLength(3);
  });
});
