import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { admin, consoleSays, deploy, restarts, startRehearsal, until } from '../lab';
import { operator } from '../operator';
import { masterIds, startTraffic } from '../traffic';

let rehearsal, stack, firstExpiry;

beforeAll(async () => {
  rehearsal = await startRehearsal();
  stack = await deploy(rehearsal, { masters: { count: 3 }, certificateLifetime: '10m' });
  const expiryOn = ({ guest }) =>
    Date.parse(new X509Certificate(readFileSync(guest.path('/etc/kubernetes/pki/apiserver.crt'))).validTo);
  firstExpiry = Math.max(...rehearsal.ec2.instances.map(expiryOn));
});

afterAll(() => rehearsal?.stop());

test('the cluster serves past the expiry of its first certificates, with no roll, restart or failed request', async () => {
  const before = masterIds(rehearsal);
  expect(firstExpiry - Date.now()).toBeLessThan(600_000);
  const stop = startTraffic(stack);
  await sleep(firstExpiry + 60_000 - Date.now());
  const { requests, failures, lost, mostDown } = await stop();
  console.log(`${failures.length} of ${requests} requests failed`);

  expect({ failures, lost, mostDown }).toEqual({ failures: [], lost: [], mostDown: 0 });
  expect(requests).toBeGreaterThan(1000);
  expect(masterIds(rehearsal)).toEqual(before);
  expect(rehearsal.ec2.instances.flatMap(({ guest }) => Object.values(restarts(guest))).filter(Boolean)).toEqual([]);
  for (const { certificateExpires } of (await operator(rehearsal).json('status')).masters)
    expect(Date.parse(certificateExpires)).toBeGreaterThan(Date.now());
});

test('the controllers, the kubelets and the backups still work', async () => {
  await admin(stack, 'create', 'namespace', 'late');
  await until('the controller manager', () => admin(stack, 'get', 'serviceaccount', 'default', '--namespace=late'), 30);
  for (const id of masterIds(rehearsal))
    expect(await admin(stack, 'logs', '--namespace=kube-system', `aws-iam-authenticator-${id}`)).not.toBe('');
  expect((await operator(rehearsal).json('backup', 'take')).backup.reason).toBe('request');
});

test('a replacement boots with valid certificates, and its peers take it', async () => {
  const { guest } = await rehearsal.autoScaling.groups[0].replace();
  expect(await consoleSays(guest, /the node is ready/, 200)).toBeDefined();
});
