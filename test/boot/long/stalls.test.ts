import { startRehearsal } from '../lab';
import { failureOf, imageThatHolds, NEVER } from '../stalls';

let rehearsal;

beforeEach(async () => {
  rehearsal = await startRehearsal();
});
afterEach(() => rehearsal.stop());

test('a boot fails at once with a unit that systemd cannot load', async () => {
  const units = [{ name: 'ship.service', content: '[Service]\nExecStart=./ship.sh\n' }];
  expect(await failureOf(rehearsal, { bootTimeout: NEVER, units, acknowledge: ['unit-invalid'] })).toMatch(
    /^seed: ship.service cannot be loaded: .*ship\.sh/,
  );
});

test('a boot fails at once with an agent that cannot run', async () => {
  const dropIn = { path: '/etc/systemd/system/service.d/options.conf' };
  const files = [{ ...dropIn, content: '[Service]\nEnvironment=NODE_OPTIONS=--no-such-option\n' }];
  expect(await failureOf(rehearsal, { bootTimeout: NEVER, files })).toMatch(/^agent: .*--no-such-option/);
});

test('a boot fails at once with a service that keeps exiting', async () => {
  const etcd = { ...rehearsal.tools.optionsFor().etcd, env: { ETCD_HEARTBEAT_INTERVAL: '900' } };
  expect(await failureOf(rehearsal, { bootTimeout: NEVER, etcd, acknowledge: ['flags-conflict'] })).toMatch(
    /^etcd: etcd: .*election-timeout.*heartbeat/,
  );
});

test('a boot fails at its deadline if a unit holds kubelet back', async () => {
  const masters = { count: 1, image: imageThatHolds(rehearsal, 'kubelet.service') };
  expect(await failureOf(rehearsal, { bootTimeout: '45s', masters })).toMatch(/systemd is still starting slow.service/);
});

test('a boot fails at its deadline if the network never comes online', async () => {
  const masters = { count: 1, image: imageThatHolds(rehearsal, 'network-online.target') };
  expect(await failureOf(rehearsal, { bootTimeout: '10s', masters })).toBe(
    'seed: systemd has not brought the network online',
  );
});
