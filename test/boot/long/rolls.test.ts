/** Changes that work, on three masters under traffic. The tests run in order, on one cluster. */
import { rmSync, symlinkSync } from 'node:fs';
import { createAuthority } from '../../../lib/pki/certificates';
import { admin, deploy, deployed, journal, startRehearsal, synthesize, until } from '../lab';
import { allServers, kubeletsCaughtUp, mastersOf, raftTerm, restartedBetween, runningWith } from '../masters';
import { operator } from '../operator';
import { allHealthy, masterIds, underTraffic } from '../traffic';

const SMOOTH = { error: undefined, failures: [], lost: [], mostDown: 1 };

let rehearsal, stack, files;
// The load balancer goes on sending for 40 s.
let options = { masters: { count: 3 }, kubernetesVersion: '1.33.4', endpoint: { drainTime: '45s' } };

beforeAll(async () => {
  rehearsal = await startRehearsal();
  stack = await deploy(rehearsal, options);
});

beforeEach(() => allHealthy(rehearsal).then(() => kubeletsCaughtUp(rehearsal)));

afterAll(() => rehearsal?.stop());

function change(more) {
  options = { ...options, ...more };
  const assembly = synthesize(rehearsal, options, files);
  return underTraffic(stack, () => deployed(rehearsal, rehearsal.deploy(assembly)));
}

/** Puts another program in front of a master's iptables. */
const overrideIptables = ({ guest }, program) => symlinkSync(program, guest.path('/usr/local/sbin/iptables'));
const restoreIptables = ({ guest }) => rmSync(guest.path('/usr/local/sbin/iptables'));

test('an upgrade from 1.33.4 to 1.34.3 is made in place, and leaves etcd alone', async () => {
  const [ids, before, term] = [
    masterIds(rehearsal),
    await allServers(rehearsal),
    await raftTerm(mastersOf(rehearsal)[0]),
  ];
  expect(await change({ kubernetesVersion: '1.34.3' })).toMatchObject({ ...SMOOTH, dropped: [] });

  expect(masterIds(rehearsal)).toEqual(ids);
  expect(restartedBetween(before, await allServers(rehearsal))).toEqual(
    Array(3).fill(['authenticator', 'kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'kubelet']),
  );
  expect(await raftTerm(mastersOf(rehearsal)[0])).toBe(term);
  expect(JSON.parse(await admin(stack, 'get', '--raw=/version')).minor).toBe('34');
  const kubelets = await admin(stack, 'get', 'nodes', '--output=jsonpath={.items[*].status.nodeInfo.kubeletVersion}');
  expect(kubelets.match(/1\.\d+\.\d+/g)).toEqual(Array(3).fill('1.34.3'));
  const { backups } = await operator(rehearsal).json('backup', 'list');
  expect(backups.filter(({ reason }) => reason === 'roll')).toMatchObject([{ kubernetesVersion: '1.33.4' }]);
});

test('the way back down is refused before any master is touched', async () => {
  const before = await allServers(rehearsal);
  await expect(deploy(rehearsal, { ...options, kubernetesVersion: '1.33.4' })).rejects.toThrow(
    '1.34.3 to 1.33.4 is a downgrade',
  );
  expect(await allServers(rehearsal)).toEqual(before);
});

test("a new trust bundle restarts every server in place, and moves etcd's leader once", async () => {
  files = { 'root.pem': (await createAuthority('Example Corp Root')).certificate };
  const [ids, before, term] = [
    masterIds(rehearsal),
    await allServers(rehearsal),
    await raftTerm(mastersOf(rehearsal)[0]),
  ];
  expect(await change({ trustedCaFiles: ['root.pem'] })).toMatchObject(SMOOTH);

  expect(masterIds(rehearsal)).toEqual(ids);
  expect(restartedBetween(before, await allServers(rehearsal))).toEqual(before.map((one) => Object.keys(one).sort()));
  expect(await raftTerm(mastersOf(rehearsal)[0])).toBe(term + 1);
});

test("a new instance type replaces each master, and moves etcd's leader once", async () => {
  const [ids, term] = [masterIds(rehearsal), await raftTerm(mastersOf(rehearsal)[0])];
  expect(await change({ masters: { count: 3, instanceType: 'm7i.xlarge' } })).toMatchObject(SMOOTH);
  expect(masterIds(rehearsal).filter((id) => ids.includes(id))).toEqual([]);
  expect(await raftTerm(mastersOf(rehearsal)[0])).toBe(term + 1);
});

test('a termination that no rollout ordered drains under the lifecycle hook', async () => {
  const [group] = rehearsal.autoScaling.groups;
  const result = await underTraffic(stack, async () => {
    await group.retire(group.instances[0]);
    await group.launch();
    await allHealthy(rehearsal);
  });
  expect(result).toMatchObject(SMOOTH);
});

test('a master that cannot hand its traffic over drains instead', async () => {
  const [master] = mastersOf(rehearsal);
  overrideIptables(master, '/bin/false');
  const result = await change({ apiServer: { flags: { 'event-ttl': '2h' } } }).finally(() => restoreIptables(master));
  expect(result).toMatchObject(SMOOTH);
  expect(await journal(master.guest, '--unit=kubeseed-follower')).toContain('this master drains');
});

test('the control: with the hand-over taken out, the same change fails requests', async () => {
  for (const master of mastersOf(rehearsal)) overrideIptables(master, '/bin/true');
  const { error, failures } = await change({ apiServer: { flags: { 'event-ttl': '3h' } } });
  for (const master of mastersOf(rehearsal)) restoreIptables(master);
  expect(error).toBeUndefined();
  expect(failures.length).toBeGreaterThan(5);
});

test('a change is refused while a master is down; a harmless deploy then touches nothing, and a repair starts with it', async () => {
  const down = mastersOf(rehearsal)[1];
  rmSync(down.guest.path('/etc/kubernetes/manifests/kube-apiserver.yaml'));
  await until('its API server to go', async () => !(await runningWith(rehearsal, '--event-ttl=3h'))[1]);
  const [ids, before] = [masterIds(rehearsal), await allServers(rehearsal)];

  const refused = { ...options, masters: { count: 3, instanceType: 'm7i.2xlarge' } };
  await expect(deploy(rehearsal, refused, files)).rejects.toThrow(
    /is down, so a roll could cost quorum.*allowDegradedRoll/,
  );
  const authentication = { mapRoles: [{ roleArn: 'arn:aws:iam::111122223333:role/Ops', username: 'ops' }] };
  await deploy(rehearsal, { ...options, authentication }, files);
  expect(masterIds(rehearsal)).toEqual(ids);
  // The authenticators restart for the mapping.
  const restarted = restartedBetween(before, await allServers(rehearsal)).flat();
  expect(restarted.filter((name) => /apiserver|etcd|kubelet/.test(name))).toEqual([]);

  rehearsal.functions.output = '';
  const masters = { ...options.masters, allowDegradedRoll: true };
  await deploy(rehearsal, { ...options, authentication, masters, apiServer: { flags: { 'event-ttl': '4h' } } }, files);
  expect(/(\S+) is switching in place/.exec(rehearsal.functions.output)[1]).toBe('master-1');
  expect(await runningWith(rehearsal, '--event-ttl=4h')).toEqual([true, true, true]);
  expect(rehearsal.iam.refused).toEqual([]);
});
