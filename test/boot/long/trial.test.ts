import { buildSync } from 'esbuild';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { parse, stringify } from 'yaml';
import { writeTree } from '../../../lib/rehearsal/machine/machine-image';
import { SERVICE_ADDRESS } from '../../../lib/rehearsal/site';
import { etcdctl } from '../etcd';
import { deploy, restarts, startRehearsal, until } from '../lab';

const CONTROLLERS = ['kube-controller-manager', 'kube-scheduler'];
const ALL = ['containerd', 'kubelet', 'etcd', 'kube-apiserver', 'aws-iam-authenticator', ...CONTROLLERS];
const FOLDER = '/var/lib/trial-test';
const SCRATCH = '/var/lib/kubeseed/trial';
const AGENT_CONFIG = '/etc/kubeseed/agent.json';
const KUBELET_CONFIG = '/var/lib/kubelet/config.yaml';
const CONTAINERD_CONFIG = '/etc/containerd/config.toml';
const AUDIT_POLICY = '/etc/kubernetes/audit-policy.yaml';

const DRIVER = `
  import { readFileSync } from 'node:fs';
  import { serverProcesses, processesWith } from './lib/agent/node';
  import { tryRevision } from './lib/agent/trial';

  const config = JSON.parse(readFileSync('${AGENT_CONFIG}', 'utf8'));
  const servers = new Set();
  const look = () => [...serverProcesses(config), ...processesWith('--config=' + config.login.config)];
  setInterval(() => look().forEach((pid) => servers.add(pid)), 500).unref();
  const began = Date.now();
  tryRevision(...JSON.parse(readFileSync(process.argv[2], 'utf8'))).then((verdict) =>
    console.log(JSON.stringify({ verdict, ms: Date.now() - began, servers: servers.size })),
  );`;

let rehearsal, guest, installed, before;
let copies = 0;
const times = [];

beforeAll(async () => {
  rehearsal = await startRehearsal();
  await deploy(rehearsal);
  [{ guest }] = rehearsal.ec2.instances;
  const stdin = { contents: DRIVER, resolveDir: process.cwd() };
  const [driver] = buildSync({ stdin, bundle: true, platform: 'node', write: false }).outputFiles;
  writeTree(guest.path(FOLDER), { 'driver.js': driver.text });

  const indexes = await guest.run('find', '/var/lib/kubeseed/cache', '-type', 'f', '-exec', 'cat', '{}', '+');
  installed = [...indexes.matchAll(/^(?:file|inline) \S+ (\S+) (\d+):(\d+) \S+ (.*)$/gm)].map(
    ([, mode, uid, gid, path]) => ({ path, mode, uid: Number(uid), gid: Number(gid), source: path }),
  );
  before = await stateOfNode();
});
afterAll(() => {
  console.log(times.join('\n'));
  return rehearsal?.stop();
});

const read = (path) => readFileSync(guest.path(path), 'utf8');
const manifestOf = (name) => `/etc/kubernetes/manifests/${name}.yaml`;

/** The installed revision with other texts for some files, and without those whose text is null. */
function revisionWith(texts) {
  const edited = Object.entries(texts).flatMap(([path, text]) => {
    if (text === null) return [];
    const source = `${FOLDER}/${copies++}`;
    writeTree(guest.path('/'), { [source]: text });
    return [{ mode: '0600', uid: 0, gid: 0, ...installed.find((file) => file.path === path), path, source }];
  });
  return [...installed.filter(({ path }) => !(path in texts)), ...edited];
}

function flag(name, word) {
  const unit = `/etc/systemd/system/${name}.service`;
  if (existsSync(guest.path(unit))) return { [unit]: `${read(unit).trimEnd()} \\\n  ${word}\n` };
  const pod = parse(read(manifestOf(name)));
  pod.spec.containers[0].args.push(word);
  return { [manifestOf(name)]: stringify(pod) };
}

async function drive(next, changed, current = installed) {
  writeTree(guest.path(FOLDER), { 'arguments.json': JSON.stringify([next, current, changed]) });
  const answer = JSON.parse(await guest.run('/opt/kubeseed/node', `${FOLDER}/driver.js`, `${FOLDER}/arguments.json`));
  times.push(`${answer.ms} ms  ${expect.getState().currentTestName}`);
  return answer;
}

const trial = async (texts, changed) => (await drive(revisionWith(texts), changed)).verdict;

async function stateOfNode() {
  const programs = /^\d+ (etcd|kubelet|containerd|kube-\S+|authenticator)$/;
  const processes = await guest.run('bash', '-c', 'for p in /proc/[0-9]*; do echo ${p##*/} $(<$p/comm); done; true');
  const { header, members } = JSON.parse(await etcdctl(guest, 'member', 'list', '--write-out=json'));
  return {
    processes: processes.split('\n').filter((line) => programs.test(line)),
    restarts: restarts(guest),
    etcd: { cluster: header.cluster_id, term: header.raft_term, members },
    mounts: await guest.run('cat', '/proc/1/mounts'),
    addresses: await guest.run('ip', '-brief', 'address'),
    files: await guest.run('sha256sum', ...installed.map(({ path }) => path)),
    images: await guest.run('ctr', '--namespace=k8s.io', 'content', 'list', '--quiet'),
  };
}

test('the unchanged revision passes with every program judged, and none is taken for a serving one', async () => {
  const { verdict, servers } = await drive(installed, ALL);
  expect(verdict).toEqual({ unjudged: [] });
  expect(servers).toBe(4);
});

test.each(['kube-apiserver', 'kube-controller-manager', 'kubelet', 'etcd'])('a good %s passes alone', async (name) => {
  expect(await trial({}, [name])).toEqual({ unjudged: [] });
});

test("the user's programs and the agent's are not tried", async () => {
  const { verdict, ms } = await drive(installed, ['kubeseed-maintenance', 'my-unit', 'my-pod']);
  expect(verdict).toEqual({ unjudged: [] });
  expect(ms).toBeLessThan(100);
});

test.each([
  ['kube-apiserver', '--no-such-flag=1', /unknown flag: --no-such-flag/],
  ['kube-apiserver', '--enable-admission-plugins=Nonesuch', /Nonesuch/],
  ['kube-controller-manager', '--no-such-flag=1', /unknown flag: --no-such-flag/],
  // Only a controller checks this one, when the program is serving already.
  ['kube-controller-manager', '--node-cidr-mask-size=8', /mask size/i],
  ['kube-scheduler', '--feature-gates=Nonesuch=true', /unrecognized feature gate: Nonesuch/],
  ['aws-iam-authenticator', '--no-such-flag=1', /unknown flag: --no-such-flag/],
  ['etcd', '--no-such-flag=1', /not defined: -no-such-flag/],
  ['etcd', '--heartbeat-interval=900', /election-timeout/],
  ['kubelet', '--no-such-flag=1', /unknown flag: --no-such-flag/],
  ['kubelet', '--kube-reserved=memory=9000Gi', /invalid Node Allocatable/],
])('%s fails on %s', async (name, word, words) => {
  const { failure } = await trial(flag(name, word), [name]);
  expect(failure).toMatch(new RegExp(`^${name}: `));
  expect(failure).toMatch(words);
});

test('a bad kubelet configuration fails', async () => {
  const texts = { [KUBELET_CONFIG]: `${read(KUBELET_CONFIG)}imageGCHighThresholdPercent: 150\n` };
  expect((await trial(texts, ['kubelet'])).failure).toMatch(/^kubelet: .*imageGCHighThresholdPercent/);
});

test('a bad containerd configuration fails', async () => {
  const texts = { [CONTAINERD_CONFIG]: `${read(CONTAINERD_CONFIG)}[unclosed\n` };
  expect((await trial(texts, ['containerd'])).failure).toMatch(/^containerd: .*toml/i);
});

test('a containerd that runs but does not serve kubelet fails', async () => {
  const texts = { [CONTAINERD_CONFIG]: `disabled_plugins = ["io.containerd.grpc.v1.cri"]\n${read(CONTAINERD_CONFIG)}` };
  expect((await trial(texts, ['containerd'])).failure).toMatch(/^kubelet: .*unknown service/);
});

test('a broken audit policy fails', async () => {
  const texts = { [AUDIT_POLICY]: read(AUDIT_POLICY).replace('level: Metadata', 'level: Loud') };
  expect((await trial(texts, ['kube-apiserver'])).failure).toMatch(/^kube-apiserver: .*Loud/);
});

test('a file that the revision drops is not there', async () => {
  const { failure } = await trial({ '/etc/kubernetes/pki/etcd/peer.key': null }, ['etcd']);
  expect(failure).toMatch(/^etcd: .*peer\.key: no such file/);
});

test('a new binary is the one that runs, whatever the rights of its download', async () => {
  const script = `#!/bin/sh\necho Error: the new one >&2\nexit 1\n${'#'.repeat(2 ** 21)}`;
  expect((await trial({ '/usr/local/bin/etcd': script }, ['etcd'])).failure).toBe('etcd: Error: the new one');
});

test('an exit that the running revision shares is no failure', async () => {
  const broken = revisionWith(flag('etcd', '--no-such-flag=1'));
  expect((await drive(broken, ['etcd'], broken)).verdict).toEqual({
    unjudged: [expect.stringMatching(/^etcd: the running revision fails a trial in the same way/)],
  });
});

test('a trial that cannot be set up is no failure', async () => {
  expect(await trial({ '/opt/kubeseed/agent.js': 'console.error("no overlay"); process.exit(1)' }, ['etcd'])).toEqual({
    unjudged: ['etcd: the trial cannot run here: no overlay'],
  });
});

test('without mirrored images, those that the node holds are tried', async () => {
  const scheduler = manifestOf('kube-scheduler');
  const texts = {
    [AGENT_CONFIG]: JSON.stringify({ ...JSON.parse(read(AGENT_CONFIG)), images: [] }),
    [scheduler]: read(scheduler).replace(/(image: .*):v\S+/, '$1:v9.9.9'),
  };
  expect(await trial(texts, ['kube-scheduler'])).toEqual({
    unjudged: ['kube-scheduler: its image is not mirrored, and the node does not hold it'],
  });
});

test('a trial reaches no mock, and sees nothing of the node that it could change', async () => {
  const callers = [];
  const server = createServer(({ url }, response) => response.end(String(callers.push(url))));
  await once(server.listen(0, SERVICE_ADDRESS), 'listening');
  const url = `http://${SERVICE_ADDRESS}:${server.address().port}`;
  try {
    await guest.run('curl', '-sS', '-m', '5', `${url}/node`);
    const verdict = trial(flag('kubelet', `--manifest-url=${url}/trial`), ALL);
    const pid = await until('the trial', () =>
      readdirSync(guest.path('/proc')).find(
        (pid) => Number(pid) && existsSync(guest.path(`/proc/${pid}/root/var/log/etcd.trial`)),
      ),
    );
    const within = (path) => guest.path(`/proc/${pid}/root${path}`);
    const mounts = read(`/proc/${pid}/mounts`).trim().split('\n');
    const writable = mounts.map((line) => line.split(' ')).filter(([, , , options]) => options.startsWith('rw'));
    const onDisk = writable.filter(([, , type]) => type !== 'tmpfs').map(([, path]) => path);
    const seen = {
      onDisk: onDisk.filter((path) => !path.startsWith(SCRATCH)),
      devices: readdirSync(within('/dev')).sort(),
      sockets: ['/run/systemd', '/run/dbus'].filter((path) => existsSync(within(path))),
      routes: read(`/proc/${pid}/net/route`).trim().split('\n').slice(1),
    };

    expect(await verdict).toEqual({ unjudged: [] });
    expect(seen).toEqual({
      onDisk: ['/'],
      devices: ['full', 'kmsg', 'null', 'random', 'urandom', 'zero'],
      sockets: [],
      routes: [],
    });
    expect(callers).toEqual(['/node']);
  } finally {
    server.close();
  }
});

test("what a trial's API server stores does not reach the real etcd", async () => {
  expect(await trial(flag('kube-apiserver', '--etcd-prefix=/on-trial'), ['kube-apiserver'])).toEqual({ unjudged: [] });
  expect((await etcdctl(guest, 'get', '--prefix', '--keys-only', '/on-trial')).trim()).toBe('');
});

test('a trial that was left running gives way to the next', async () => {
  await guest.run('systemd-run', '--unit=kubeseed-trial', 'sleep', 'infinity');
  writeTree(guest.path(SCRATCH), { 'outcomes.json': 'stale' });
  expect(await trial({}, ['etcd'])).toEqual({ unjudged: [] });
});

test('run by hand, the command refuses', async () => {
  await expect(guest.run('/opt/kubeseed/node', '/opt/kubeseed/agent.js', 'trial')).rejects.toThrow(
    'A trial runs only in the namespaces',
  );
});

test('after all these trials, the node is as it was', async () => {
  // systemd removes an empty cgroup a moment after its unit.
  await sleep(1000);
  expect(before.processes).toHaveLength(ALL.length);
  expect(await stateOfNode()).toEqual(before);
  expect(await guest.run('systemctl', 'list-units', '--all', '--no-legend', '*trial*')).toBe('');
  expect(await guest.run('find', '/sys/fs/cgroup', '-name', '*trial*')).toBe('');
  expect(existsSync(guest.path(SCRATCH))).toBe(false);
});
