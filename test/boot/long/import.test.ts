import { existsSync, readFileSync } from 'node:fs';
import { fromKops } from '../../../lib/cli/project/kops';
import { deployed, startRehearsal, synthesize, unitProperty } from '../lab';

let rehearsal;

afterAll(() => rehearsal?.stop());

test("a master boots with a kops cluster's flags, files, hooks and kernel settings", async () => {
  rehearsal = await startRehearsal();
  const { options, sideFiles } = fromKops(['test/kops/shop.yaml']);
  const { apiServer, controllerManager, kubelet, etcd, audit, files, units } = options;
  const forMasters = (entries) =>
    entries.flatMap((one) => (one.nodes.includes('masters') ? { ...one, nodes: ['masters'] } : []));
  const onNodes = {
    apiServer,
    controllerManager,
    kubelet,
    etcd,
    audit,
    files: forMasters(files),
    units: forMasters(units),
  };
  await deployed(
    rehearsal,
    rehearsal.deploy(synthesize(rehearsal, { ...onNodes, masters: { count: 1 } }, Object.fromEntries(sideFiles))),
  );

  const [{ guest }] = rehearsal.ec2.instances;
  const time = async (unit, property) => Number(await unitProperty(guest, unit, `${property}TimestampMonotonic`));
  expect(await guest.run('cat', '/proc/sys/net/ipv4/tcp_keepalive_time')).toBe('123\n');
  expect(await time('kops-sysctl', 'ExecMainExit')).toBeLessThan(await time('kubelet', 'ExecMainStart'));
  expect(existsSync(guest.path('/var/marked'))).toBe(true);
  expect(readFileSync(guest.path('/etc/shop/motd'), 'utf8')).toBe('Welcome\n');
  expect(await guest.run('sh', '-c', 'cat /proc/[0-9]*/cmdline 2>/dev/null; true')).toContain('--event-ttl=3h0m0s');
});
