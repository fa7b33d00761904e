/** One master alone and a worker take changes in place. The tests run in order, on one cluster. */
import { appendFileSync, cpSync, existsSync, mkdtempSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { PATHS } from '../../../lib/protocol/conventions';
import { packagePath } from '../../../lib/spec/assets';
import { sha256 } from '../../../lib/store/digest';
import {
  admin,
  consoleSays,
  deploy,
  deployed,
  journal,
  startRehearsal,
  synthesizeWith,
  until,
  writeCluster,
} from '../lab';
import { mastersOf, restartedBetween, serversOn } from '../masters';
import { BRIDGE, get, TOOLBOX } from '../pods';

const unit = (name, command) => ({ name: `${name}.service`, content: `[Service]\nExecStart=${command}\n` });
const mount = (name) => ({ name: `mnt-${name}\\x2ddata.mount`, content: '[Mount]\nWhat=tmpfs\nType=tmpfs\n' });
const pod = (name) =>
  stringify({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, namespace: 'kube-system' },
    spec: {
      hostNetwork: true,
      containers: [{ name, image: TOOLBOX, command: ['bash', '-c', 'trap exit TERM; sleep infinity & wait'] }],
    },
  });
const script = (word) => ({
  path: '/opt/team/run.sh',
  mode: '0755',
  content: `#!/bin/sh\necho ${word} >/run/said\nexec sleep infinity\n`,
});

const FILES = { 'going.yaml': pod('going'), 'coming.yaml': pod('coming'), 'staying.yaml': pod('staying') };
const WORKERS = { workers: [{ name: 'general', min: 1, max: 2 }] };
const BEFORE = {
  ...WORKERS,
  files: [
    BRIDGE,
    script('old'),
    { path: '/etc/team/going', content: 'a' },
    { path: '/etc/issue', content: 'ours' },
    { path: '/etc/team/mode', content: 'm' },
  ],
  units: [mount('going'), unit('going', 'sleep infinity'), unit('team', '/opt/team/run.sh')],
  staticPods: ['going.yaml', 'staying.yaml'],
  kubelet: { flags: { v: '1' } },
};
const AFTER = {
  ...WORKERS,
  files: [
    BRIDGE,
    script('new'),
    { path: '/etc/team/coming', content: 'b' },
    { path: '/etc/team/mode', content: 'm', mode: '0600', owner: '7:7' },
  ],
  units: [mount('coming'), unit('coming', 'sleep infinity'), unit('team', '/opt/team/run.sh')],
  staticPods: ['coming.yaml', 'staying.yaml'],
  kubelet: { flags: { 'node-labels': 'team=blue' } },
  etcd: { flags: { 'snapshot-count': '20000' } },
  scheduler: { flags: { v: '2' } },
};

let rehearsal, stack;
const master = () => mastersOf(rehearsal)[0];
const worker = () => rehearsal.autoScaling.groups.find(({ name }) => name.includes('general')).instances[0];

beforeAll(async () => {
  rehearsal = await startRehearsal();
  const { etcd } = rehearsal.tools.optionsFor();
  AFTER.etcd = { ...etcd, ...AFTER.etcd };
  stack = await deploy(rehearsal, BEFORE, FILES);
});

afterAll(() => rehearsal?.stop());

/** All that a revision decides about a master: its files, its units, its servers' arguments, its pods and its labels. */
async function portraitOf(instance) {
  const { id, guest } = instance;
  await guest.run('systemctl', 'start', 'kubeseed-sync');
  const folders = [
    '/etc/kubernetes',
    '/etc/kubeseed',
    '/etc/systemd/system',
    '/etc/team',
    '/etc/issue',
    '/opt',
    '/srv',
    '/usr/local',
    '/var/lib/kubeseed/images',
  ];
  const paths = (await guest.run('find', ...folders, '-type', 'f')).trim().split('\n');
  const describe = (path) => {
    const { mode, uid, gid } = statSync(guest.path(path));
    return `${path} ${mode.toString(8)} ${uid}:${gid} ${sha256(readFileSync(guest.path(path)))}`;
  };
  const pods = await until('the pods', async () => {
    const { items } = await get(stack, 'pods', '--all-namespaces', `--field-selector=spec.nodeName=${id}`);
    const names = items
      .filter(({ metadata }) => metadata.name.endsWith(id))
      .map(({ metadata }) => metadata.name)
      .sort();
    return names.length === 6 && names.includes(`coming-${id}`) && names;
  });
  const portrait = {
    files: paths.sort().map(describe),
    units: (
      await guest.run(
        'systemctl',
        'list-units',
        '--plain',
        '--no-legend',
        '--state=active',
        'kubeseed-*.service',
        'team*',
        'going*',
        'coming*',
        'mnt-*',
      )
    ).match(/^\S+/gm),
    servers: Object.fromEntries(Object.entries(await serversOn(instance)).map(([name, { args }]) => [name, args])),
    said: readFileSync(guest.path('/run/said'), 'utf8'),
    pods,
    labels: (await get(stack, 'node', id)).metadata.labels,
  };
  return JSON.parse(JSON.stringify(portrait).replaceAll(id, 'INSTANCE'));
}

test('a master that has switched equals one that has booted the same revision', async () => {
  const [switched, before] = [master(), await serversOn(master())];
  await deploy(rehearsal, AFTER, FILES);
  expect(master()).toBe(switched);
  const restarted = restartedBetween([before], [await serversOn(switched)]).flat();
  expect(restarted).toEqual(expect.arrayContaining(['etcd', 'kube-apiserver', 'kube-scheduler', 'kubelet']));
  expect(restarted).not.toContain('containerd');
  expect(restarted).not.toContain('authenticator');
  const inPlace = await portraitOf(switched);
  expect(inPlace).toMatchObject({ said: 'new\n', labels: { team: 'blue' } });
  expect(inPlace.units.filter((name) => name.startsWith('mnt-'))).toEqual([mount('coming').name]);
  expect(existsSync(switched.guest.path('/etc/team/going'))).toBe(false);

  const fresh = await rehearsal.autoScaling.groups[0].replace();
  await consoleSays(fresh.guest, /the node is ready/);
  expect(inPlace).toEqual(await portraitOf(fresh));
});

/** The bundles of a copy of this library, with another agent and another seeder. */
function laterRelease(agentTail) {
  const folder = mkdtempSync(join(rehearsal.folder, 'release-'));
  for (const part of ['package.json', 'assets', 'dist/bundles'])
    cpSync(packagePath(part), join(folder, part), { recursive: true });
  symlinkSync(packagePath('node_modules'), join(folder, 'node_modules'));
  appendFileSync(join(folder, 'assets/seeder/aws.sh'), 'later=1\n');
  appendFileSync(join(folder, 'dist/bundles/agent.js'), agentTail);
  return join(folder, 'dist/bundles');
}

const hasAgentOf = (bundles, { guest }) =>
  readFileSync(guest.path(PATHS.agentScript)).equals(readFileSync(join(bundles, 'agent.js')));
const deployWith = async (bundles) =>
  deployed(rehearsal, rehearsal.deploy(await synthesizeWith(bundles, writeCluster(rehearsal, AFTER, FILES))));

let later;

test('a later release replaces neither the master nor the worker, and restarts nothing of the worker but its agent', async () => {
  later = laterRelease('// later\n');
  const [instances, servers] = [[master(), worker()], await serversOn(worker())];
  await deployWith(later);
  expect(hasAgentOf(later, master())).toBe(true);
  await until("the worker's new agent", async () =>
    (await journal(worker().guest, '--unit=kubeseed-sync')).includes('is healthy'),
  );

  expect(hasAgentOf(later, worker())).toBe(true);
  expect([master().id, worker().id]).toEqual(instances.map(({ id }) => id));
  expect(await serversOn(worker())).toEqual(servers);
  await admin(stack, 'wait', '--for=condition=Ready', '--timeout=60s', `node/${worker().id}`);
});

test('a worker whose new agent does not work goes back to the one that did', async () => {
  await deployWith(
    laterRelease("if (process.env.KUBESEED_SLOT === 'general') { console.error('a fault'); process.exit(1); }\n"),
  );
  const says = async () =>
    (await journal(worker().guest, '--unit=kubeseed-sync')).includes('has not taken the revision');
  await until('the refusal', says);
  expect(hasAgentOf(later, worker())).toBe(true);
  expect(await worker().guest.run('systemctl', 'is-active', 'kubeseed-lifecycle')).toBe('active\n');
  expect(rehearsal.iam.refused).toEqual([]);
});
