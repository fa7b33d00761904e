/** Logs on their way to CloudWatch. The tests of each group run in order, on one cluster. */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { admin, deploy, deployed, journal, startRehearsal, synthesize, unitProperty, until } from '../lab';
import { allServers, kubeletsCaughtUp, mastersOf } from '../masters';
import { allArrive, arrives, shipped } from '../shipped';
import { failureOf, NEVER } from '../stalls';
import { allHealthy, masterIds, underTraffic } from '../traffic';

let rehearsal;

function inNewAccount() {
  beforeAll(async () => {
    rehearsal = await startRehearsal();
  });
  afterAll(() => rehearsal?.stop());
}

/** Each stream has three of every four calls refused. */
function throttle() {
  const calls = {};
  rehearsal.logs.fault = (stream) => ((calls[stream] = (calls[stream] ?? 0) + 1) % 4 ? 'throttled' : undefined);
}

/** Waits for the audit entry of each of these creations, and gives back the names that have none. */
async function unaudited(names) {
  const missing = () => {
    const entries = shipped(rehearsal, 'audit').map((line) => JSON.parse(line));
    const created = entries.filter(({ verb, responseStatus }) => verb === 'create' && responseStatus?.code === 201);
    const audited = new Set(created.map(({ objectRef }) => objectRef.name));
    return names.filter((name) => !audited.has(name));
  };
  for (let tries = 0; tries < 60 && missing().length > 0; tries++) await sleep(1000);
  return missing();
}

describe('one master and a worker', () => {
  const options = {
    workers: [{ name: 'general' }],
    apiServer: { flags: { 'audit-log-maxsize': '1', 'audit-log-compress': 'true' } },
  };
  const types = ['audit', 'apiServer', 'authenticator', 'controllerManager', 'scheduler', 'etcd', 'journal'];
  let stack, master, worker;
  let serial = 0;

  /** The default policy logs a Role's body, so ten of these fill a file of the audit log. */
  async function write(count) {
    const items = Array.from({ length: count }, () => ({
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'Role',
      metadata: { name: `write-${serial++}`, annotations: { padding: 'x'.repeat(100_000) } },
    }));
    const file = join(rehearsal.folder, 'roles.json');
    writeFileSync(file, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
    await admin(stack, 'create', '--validate=false', `--filename=${file}`);
    return items.map(({ metadata }) => metadata.name);
  }
  const shipperOn = ({ guest }) => unitProperty(guest, 'kubeseed-shipper', 'ActiveState');

  inNewAccount();
  afterEach(() => void (rehearsal.logs.fault = () => undefined));

  test('turning logging on restarts no server, and each log arrives from its start', async () => {
    stack = await deploy(rehearsal, options);
    [master, worker] = rehearsal.ec2.instances;
    const before = await allServers(rehearsal);
    await deploy(rehearsal, { ...options, logging: { types: [...types, 'workerJournal'], retention: '90d' } });

    await allArrive(rehearsal, master);
    await until("the worker's shipper", async () => (await shipperOn(worker)) === 'active');
    await arrives(rehearsal, 'workerJournal', worker, /^kubelet\[\d+\]: /);
    expect(await allServers(rehearsal)).toEqual(before);
    expect(rehearsal.ec2.instances).toHaveLength(2);
    expect(shipped(rehearsal, 'journal').filter((line) => line.startsWith('etcd['))).toEqual([]);
    expect(rehearsal.iam.refused).toEqual([]);
  });

  test('every audit entry arrives through rotation and throttling', async () => {
    throttle();
    expect(await unaudited(await write(40))).toEqual([]);
  });

  test('and through an outage with a reboot in it, from files that were compressed meanwhile', async () => {
    rehearsal.logs.fault = () => 'down';
    const written = await write(40);
    const compressed = readdirSync(master.guest.path('/var/log/kubernetes/audit')).filter((one) => one.endsWith('.gz'));
    expect(compressed.length).toBeGreaterThan(5);
    await master.guest.run('systemd-cat', '--identifier=test', 'echo', 'before the reboot');
    await master.guest.run('journalctl', '--sync');
    await master.guest.powerOff();
    await master.guest.powerOn();
    await until('the boot', async () => (await journal(master.guest)).includes('the node is ready'), 240);
    await until('the API', () => admin(stack, 'get', 'namespaces'));
    written.push(...(await write(10)));

    rehearsal.logs.fault = () => undefined;
    expect(await unaudited(written)).toEqual([]);
    await arrives(rehearsal, 'journal', master, /before the reboot/);
    await arrives(rehearsal, 'journal', master, /cannot send the audit log yet: The service is unavailable/);
    expect(shipped(rehearsal, 'audit').filter((line) => line.includes('"name":"write-0"'))).toHaveLength(1);
    expect(shipped(rehearsal, 'journal').filter((line) => /LOG GAP/.test(line))).toEqual([]);

    const pid = await unitProperty(master.guest, 'kubeseed-shipper', 'MainPID');
    const peakMiB = /VmHWM:\s*(\d+)/.exec(readFileSync(master.guest.path(`/proc/${pid}/status`), 'utf8'))[1] / 1024;
    console.log(`The shipper took ${Math.round(peakMiB)} MiB at most.`);
    expect(peakMiB).toBeLessThan(256);
  });

  test('a journal that has dropped lines before they were read leaves a record of the gap', async () => {
    await master.guest.run('systemctl', 'stop', 'kubeseed-shipper');
    await master.guest.run('journalctl', '--rotate', '--vacuum-size=1');
    await master.guest.run('systemctl', 'start', 'kubeseed-shipper');
    await arrives(rehearsal, 'journal', master, /^kubeseed: LOG GAP: The journal no longer has/);
    await master.guest.run('systemd-cat', '--identifier=test', 'printf', 'not \\377 UTF-8\\n');
    await arrives(rehearsal, 'journal', master, /^test\[\d+\]: not \ufffd UTF-8$/);
  });

  test('a master that is terminated waits for CloudWatch, and sends the last lines of its API server', async () => {
    rehearsal.logs.fault = () => 'down';
    const written = await write(3);
    const [group] = rehearsal.autoScaling.groups;
    const retired = group.retire(master);
    await until('the drain', async () =>
      (await journal(master.guest, '--unit=kubeseed-lifecycle')).includes('drained'),
    );
    // Longer than a shutdown lasts.
    await sleep(8000);
    expect([...group.held.keys()]).toEqual([master.id]);
    rehearsal.logs.fault = () => undefined;
    await retired;

    expect(await unaudited(written)).toEqual([]);
    await arrives(rehearsal, 'apiServer', master, /Stopped listening on .*:6443/);
    master = await group.launch();
    await arrives(rehearsal, 'journal', master, /is installed/);
    await until('the boot', () => master.guest.console.includes('the node is ready'), 240);
  });

  test('turning every type off stops the shippers, and keeps what they sent', async () => {
    await until('the API', () => admin(stack, 'get', 'namespaces'));
    await deploy(rehearsal, { ...options, logging: { types: [] } });
    expect(await shipperOn(master)).toBe('inactive');
    await until("the worker's shipper to stop", async () => (await shipperOn(worker)) === 'inactive');
    expect(await unaudited(['write-0'])).toEqual([]);
  });
});

describe('three masters', () => {
  inNewAccount();

  test('every audit entry of a run of numbered writes arrives, across a rollout that replaces them', async () => {
    // The load balancer goes on sending for 40 s.
    const options = { masters: { count: 3 }, endpoint: { drainTime: '45s' }, logging: {} };
    const stack = await deploy(rehearsal, options);
    await allHealthy(rehearsal);
    await kubeletsCaughtUp(rehearsal);
    const old = masterIds(rehearsal);
    // Each shipper is behind, as its master goes.
    throttle();

    const assembly = synthesize(rehearsal, { ...options, masters: { count: 3, instanceType: 'm7i.xlarge' } });
    const { error, written } = await underTraffic(stack, () => deployed(rehearsal, rehearsal.deploy(assembly)));
    rehearsal.logs.fault = () => undefined;
    expect(error).toBeUndefined();
    expect(masterIds(rehearsal).filter((id) => old.includes(id))).toEqual([]);
    expect(written.length).toBeGreaterThan(100);
    expect(await unaudited(written)).toEqual([]);
    console.log(`${written.length} writes, all audited.`);
    for (const id of old) await arrives(rehearsal, 'apiServer', { id }, /Stopped listening on .*:6443/);
    for (const master of mastersOf(rehearsal)) await allArrive(rehearsal, master);
  });
});

describe('a first boot that fails', () => {
  inNewAccount();

  test('leaves its journal and the last words of its API server, in groups that outlast the stack', async () => {
    const apiServer = { flags: { 'no-such-flag': 'true' } };
    await failureOf(rehearsal, { bootTimeout: NEVER, logging: {}, apiServer, acknowledge: ['flag-unknown'] });
    await arrives(rehearsal, 'journal', undefined, /BOOT FAILED at step api-server/);
    await arrives(rehearsal, 'apiServer', undefined, /unknown flag: --no-such-flag/);
  });
});
