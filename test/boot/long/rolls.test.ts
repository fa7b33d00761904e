import { rmSync } from 'node:fs';
import { createAuthority } from '../../../lib/pki/certificates';
import { admin, deploy, startRehearsal } from '../lab';
import { operator } from '../operator';
import { allHealthy, masterIds, startTraffic } from './traffic';

let rehearsal, stack, files;
let options = { masters: { count: 3 }, kubernetesVersion: '1.33.4' };

beforeAll(async () => {
  rehearsal = await startRehearsal();
  stack = await deploy(rehearsal, options);
});

afterAll(() => rehearsal?.stop());

async function expectSmoothRoll(change) {
  const before = masterIds(rehearsal);
  const guests = rehearsal.ec2.instances.map(({ guest }) => guest);
  const stop = startTraffic(stack);
  options = { ...options, ...change };
  await deploy(rehearsal, options, files);
  const { requests, failures, lost, mostDown } = await stop();
  const shutdowns = rehearsal.ec2.shutdownSeconds.splice(0);
  console.log(`${failures.length} of ${requests} requests failed; the shutdowns took ${shutdowns.join(', ')} s`);

  expect(masterIds(rehearsal).filter((id) => before.includes(id))).toEqual([]);
  expect({ failures, lost, mostDown }).toEqual({ failures: [], lost: [], mostDown: 1 });
  expect(guests.map((guest) => guest.console).join()).toContain('etcd has another leader');
  expect(requests).toBeGreaterThan(300);
  expect(shutdowns.map((seconds) => seconds < 30)).toEqual([true, true, true]);
}

test('an upgrade from 1.33.4 to 1.34.3 rolls all three masters, and fails no request', async () => {
  await expectSmoothRoll({ kubernetesVersion: '1.34.3' });
  expect(JSON.parse(await admin(stack, 'get', '--raw=/version')).minor).toBe('34');
  const { backups } = await operator(rehearsal).json('backup', 'list');
  expect(backups.filter(({ reason }) => reason === 'roll')).toMatchObject([{ kubernetesVersion: '1.33.4' }]);
});

test('the way back down is refused before any master is touched', async () => {
  const before = masterIds(rehearsal);
  await expect(deploy(rehearsal, { ...options, kubernetesVersion: '1.33.4' })).rejects.toThrow(
    '1.34.3 to 1.33.4 is a downgrade',
  );
  expect(masterIds(rehearsal)).toEqual(before);
});

test('a changed trust bundle rolls all three masters, and fails no request', async () => {
  files = { 'root.pem': (await createAuthority('Example Corp Root')).certificate };
  await expectSmoothRoll({ trustedCaFiles: ['root.pem'] });
});

test('the control: with the drain taken out, a shutdown does fail requests', async () => {
  await allHealthy(rehearsal);
  const [group] = rehearsal.autoScaling.groups;
  const [master] = group.instances;
  rmSync(master.guest.path('/etc/systemd/system/cri-containerd-.scope.d'), { recursive: true });
  await master.guest.run(
    'sed',
    '-i',
    's|^ExecStop=.*|ExecStop=/bin/true|',
    '/etc/systemd/system/kubeseed-drain.service',
  );
  await master.guest.run('systemctl', 'daemon-reload');

  const stop = startTraffic(stack);
  await group.retire(master);
  expect((await stop()).failures).not.toEqual([]);
});

test('a roll is refused while a master is down', async () => {
  const changed = { ...options, apiServer: { flags: { 'event-ttl': '2h' } } };
  const before = masterIds(rehearsal);
  await expect(deploy(rehearsal, changed, files)).rejects.toThrow(
    /is down, so a roll could cost quorum.*allowDegradedRoll/,
  );
  expect(masterIds(rehearsal)).toEqual(before);
});
