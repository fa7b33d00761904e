import { dependentsOf } from '../../lib/agent/rotation/dependents';
import { FIRST_KEYRING } from '../../lib/protocol/keyring';

const SINCE = Date.parse('2027-01-01T12:00:00Z');
const [BEFORE, AFTER] = ['2027-01-01T11:00:00Z', '2027-01-01T12:00:01Z'];
const MINUTE = 60_000;

const master = { name: 'master', creationTimestamp: BEFORE, labels: { 'node-role.kubernetes.io/control-plane': '' } };
const worker = (creationTimestamp, trusts = '2') => ({
  name: 'worker',
  creationTimestamp,
  labels: { 'node.kubernetes.io/group': 'general' },
  annotations: { 'kubeseed/cluster-ca': trusts },
});

function pod(startTime, { expirationSeconds = 3607, phase = 'Running', hasToken = true } = {}) {
  const volumes = hasToken ? [{ projected: { sources: [{ serviceAccountToken: { expirationSeconds } }] } }] : [];
  return {
    metadata: { namespace: 'a', name: 'web' },
    spec: { nodeName: 'master', volumes },
    status: { phase, startTime },
  };
}

function found(key, holdings, minutes = 1, state = {}) {
  const keys = { ...FIRST_KEYRING.keys, [key]: { signer: 2, trusted: [2, 1], since: SINCE, ...state } };
  const all = { nodes: [master], pods: [], tokenSecrets: [], ...holdings };
  return dependentsOf({ keys }, all, SINCE + minutes * MINUTE).map(({ name, reason }) => `${name}: ${reason}`);
}

test.each([
  ['a worker from before', { nodes: [worker(BEFORE)] }, /^worker: its certificates are older/],
  ['a later worker of a stack that was not deployed', { nodes: [worker(AFTER, '1')] }, /^worker: it does not trust/],
  ['a node of your own from before', { nodes: [{ name: 'own', creationTimestamp: BEFORE }] }, /^own: its certif/],
  ['a pod from before, however long ago', { pods: [pod(BEFORE)] }, /^master: the pod a\/web may have read only/],
])('%s needs the old cluster CA', (_, holdings, reason) => {
  expect(found('clusterCa', holdings, 100_000)).toEqual([expect.stringMatching(reason)]);
});

test('a master, a later worker, and a pod that is later, has ended or has no token need neither old key', () => {
  const pods = [pod(AFTER), pod(BEFORE, { phase: 'Succeeded' }), pod(BEFORE, { hasToken: false }), pod(undefined)];
  for (const key of ['clusterCa', 'serviceAccountKey'])
    expect(found(key, { nodes: [master, worker(AFTER)], pods })).toEqual([]);
});

test.each([
  [3607, 53, '12:53:05'],
  [86_400, 1156, '2027-01-02T07:17:00'],
  [30 * 86_400, 1444, '2027-01-02T12:05:00'],
])('a token of %i s needs the old signing key until kubelet has replaced it', (expirationSeconds, minutes, time) => {
  const pods = [pod(BEFORE, { expirationSeconds: 600 }), pod(BEFORE, { expirationSeconds })];
  expect(found('serviceAccountKey', { pods }, minutes)).toEqual([expect.stringContaining(time)]);
  expect(found('serviceAccountKey', { pods }, minutes + 2)).toEqual([]);
});

test('the token Secrets from before are named', () => {
  const tokenSecrets = [BEFORE, AFTER].map((creationTimestamp) => ({
    namespace: 'ci',
    name: 'robot',
    creationTimestamp,
  }));
  expect(found('serviceAccountKey', { tokenSecrets })).toEqual([expect.stringMatching(/^ci\/robot: .*create it anew/)]);
});

test('nothing depends on a key that is dropped', () => {
  expect(found('clusterCa', { nodes: [worker(BEFORE)] }, 1, { trusted: [2] })).toEqual([]);
});
