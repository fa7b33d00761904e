/** What a master restarts, between the real plans of two configurations. */
import { changesBetween } from '../../lib/agent/switch/changes';
import { preview } from '../../lib/protocol/content';
import { PATHS } from '../../lib/protocol/conventions';
import { KEY_FILES } from '../../lib/protocol/key-files';
import { sha256 } from '../../lib/store/digest';
import { formatRevision } from '../../lib/store/index-format';
import { planOf } from '../support/projects';

function described(cluster, changedPath = undefined) {
  const { files, units } = planOf(cluster).masters;
  const stored = files
    .filter(({ live }) => !live)
    .map((file) => ({ ...file, key: 'key', sha256: sha256(file.path === changedPath ? '' : preview(file.content)) }));
  const programs = files.find(({ path }) => path === PATHS.programs).content.value;
  return { digest: 'digest', index: formatRevision({ files: stored, liveSets: [], units }), programs };
}

const between = (before, after) => changesBetween(described(before), described(after));
const unit = (name, command = 'sleep infinity') => ({ name, content: `[Service]\nExecStart=${command}\n` });
const file = (path, content, more) => ({ path, content, ...more });

test.each([
  [{}, []],
  [{ apiServer: { flags: { 'event-ttl': '2h' } } }, ['kube-apiserver']],
  [{ scheduler: { flags: { v: '2' } } }, ['kube-scheduler']],
  [{ kubelet: { flags: { v: '2' } } }, ['kubelet.service']],
  [{ etcd: { flags: { 'snapshot-count': '20000' } } }, ['kube-apiserver', 'etcd.service']],
  [{ authentication: { oidc: { issuerUrl: 'https://login.example.com', clientId: 'a' } } }, ['kube-apiserver']],
  [{ files: [file('/opt/a', 'a')] }, []],
  [{ files: [file('/etc/containerd/certs.d/a/hosts.toml', '')] }, ['containerd.service']],
  [{ files: [file('/etc/systemd/system/kubelet.service.d/20-a.conf', '[Service]\n')] }, ['kubelet.service']],
])('%j restarts %j', (cluster, affected) => {
  expect(between({}, cluster).affected).toEqual(affected);
});

test('a new agent restarts its own services and the API server behind its relay, but not the drain, etcd or kubelet', () => {
  expect(changesBetween(described({}), described({}, PATHS.agentScript)).affected).toEqual([
    'kube-apiserver',
    ...['follower', 'lifecycle', 'login', 'maintenance'].map((name) => `kubeseed-${name}.service`),
  ]);
});

test('another kubelet restarts every static pod, since it may give each a new UID', () => {
  const { affected } = changesBetween(described({}), described({}, PATHS.kubelet));
  expect(affected.toSorted()).toEqual([
    ...['aws-iam-authenticator', 'cloud-controller-manager'],
    ...['kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'kubelet.service'],
  ]);
});

test('a unit restarts for a file that it names, and every unit of the user for a file that none names', () => {
  const units = [unit('a.service', '/opt/a.sh'), unit('b.service'), { ...unit('c.service'), start: false }];
  const cluster = (a, other) => ({
    units,
    files: [file('/opt/a.sh', '#!/bin/sh\n', { mode: a }), file('/opt/other', other)],
  });
  expect(between(cluster('0755', '1'), cluster('0700', '1'))).toMatchObject({
    restart: ['a.service'],
    restartIfRunning: [],
  });
  expect(between(cluster('0755', '1'), cluster('0755', '2'))).toMatchObject({
    restart: ['a.service', 'b.service'],
    restartIfRunning: ['c.service'],
  });
});

test('what a revision drops is stopped, and the way back starts it again', () => {
  const [before, after] = [{ units: [unit('a.service')] }, { cloudController: { enabled: false } }];
  expect(between(before, after)).toMatchObject({ stop: ['a.service'], pods: [{ name: 'cloud-controller-manager' }] });
  expect(between(before, after).affected).not.toContain('cloud-controller-manager');
  expect(between(after, before).affected).toEqual(expect.arrayContaining(['cloud-controller-manager', 'a.service']));
});

const CONTROLLERS = ['kube-controller-manager', 'kube-scheduler', 'cloud-controller-manager'];

test.each([
  [
    'clusterCa',
    ['kube-apiserver', 'aws-iam-authenticator', ...CONTROLLERS, 'kubelet.service', 'kubeseed-login.service'],
  ],
  ['etcdCa', ['kube-apiserver', 'etcd.service']],
  ['frontProxyCa', ['kube-apiserver']],
  ['serviceAccountKey', ['kube-apiserver', 'kube-controller-manager']],
  ['encryptionKey', ['kube-apiserver']],
])('a step of rotating %s restarts %j', (name, affected) => {
  const running = described({});
  expect(changesBetween(running, running, Object.values(KEY_FILES[name])).affected).toEqual(affected);
});
