import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { writeTree } from '../../lib/rehearsal/machine/machine-image';
import { startRehearsal, synthesize } from './lab';
import { operator } from './operator';

/** Longer than a test may take, so a test with this deadline passes only if the boot fails at once. */
const NEVER = '20m';

let rehearsal;

beforeEach(async () => {
  rehearsal = await startRehearsal();
});
afterEach(() => rehearsal.stop());

/** Deploys a cluster that cannot boot. Gives back its failure, which the stack, the console and the store all have. */
async function failureOf(options, files) {
  await expect(rehearsal.deploy(synthesize(rehearsal, options, files))).rejects.toThrow('Received FAILURE signal');
  const [{ failure }] = (await operator(rehearsal).json('logs')).boots;
  expect(rehearsal.ec2.instances[0].guest.console).toContain(`BOOT FAILED at step ${failure.step}: `);
  return `${failure.step}: ${failure.reason}`;
}

/** An image with an enabled unit that never finishes starting. */
function imageThatHolds(unit) {
  const layer = join(rehearsal.folder, 'holding');
  const text = `[Unit]\nBefore=${unit}\n[Service]\nType=oneshot\nExecStart=sleep infinity\n`;
  writeTree(layer, { 'etc/systemd/system/slow.service': text });
  mkdirSync(join(layer, `etc/systemd/system/${unit}.wants`));
  symlinkSync('../slow.service', join(layer, `etc/systemd/system/${unit}.wants/slow.service`));
  return rehearsal.ec2.registerImage([layer, ...rehearsal.image]);
}

describe('a boot fails at once', () => {
  test('with a unit that systemd cannot load', async () => {
    const units = [{ name: 'ship.service', content: '[Service]\nExecStart=./ship.sh\n' }];
    expect(await failureOf({ bootTimeout: NEVER, units })).toMatch(/^seed: ship.service cannot be loaded: .*ship\.sh/);
  });

  test('with an agent that cannot run', async () => {
    const dropIn = { path: '/etc/systemd/system/service.d/options.conf' };
    const files = [{ ...dropIn, content: '[Service]\nEnvironment=NODE_OPTIONS=--no-such-option\n' }];
    expect(await failureOf({ bootTimeout: NEVER, files })).toMatch(/^agent: .*--no-such-option/);
  });

  test('with a service that keeps exiting', async () => {
    const etcd = { ...rehearsal.tools.optionsFor().etcd, env: { ETCD_HEARTBEAT_INTERVAL: '900' } };
    expect(await failureOf({ bootTimeout: NEVER, etcd })).toMatch(/^etcd: etcd: .*election-timeout.*heartbeat/);
  });
});

describe('a boot fails at its deadline', () => {
  test('if the network never comes online', async () => {
    const masters = { count: 1, image: imageThatHolds('network-online.target') };
    expect(await failureOf({ bootTimeout: '10s', masters })).toBe('seed: systemd has not brought the network online');
  });

  test('if a unit holds kubelet back', async () => {
    const masters = { count: 1, image: imageThatHolds('kubelet.service') };
    expect(await failureOf({ bootTimeout: '45s', masters })).toMatch(/systemd is still starting slow.service/);
  });
});
