/**
 * kubelet lets go of no static pod until it has heard from its API server. That takes up to a minute after a boot, and
 * never happens while the server is broken.
 */
import { readFileSync, writeFileSync } from 'node:fs';
import { deploy, journal, startRehearsal, until } from '../lab';
import { kubeletsCaughtUp, mastersOf, runningWith } from '../masters';

let rehearsal;

beforeAll(async () => {
  rehearsal = await startRehearsal();
  await deploy(rehearsal);
});

afterAll(() => rehearsal?.stop());

/** Restarts kubelet with a kubeconfig that leads nowhere, which only this one process gets to see. */
async function cutOffKubelet(guest) {
  const file = guest.path('/etc/kubernetes/kubelet.conf');
  const original = readFileSync(file, 'utf8');
  writeFileSync(file, original.replace(':6443', ':1'));
  await guest.run('systemctl', 'restart', 'kubelet');
  await until('kubelet to try it', async () => (await journal(guest, '--unit=kubelet')).includes('127.0.0.1:1/'));
  writeFileSync(file, original);
}

test('a master whose kubelet has not heard from its API server takes a flag change in place', async () => {
  const [master] = mastersOf(rehearsal);
  await cutOffKubelet(master.guest);

  await deploy(rehearsal, { apiServer: { flags: { 'event-ttl': '2h' } } });
  expect(mastersOf(rehearsal)).toEqual([master]);
  expect(await runningWith(rehearsal, '--event-ttl=2h')).toEqual([true]);
  await kubeletsCaughtUp(rehearsal);
});
