import { createPrivateKey } from 'node:crypto';
import { within } from '../../../lib/aws/retry';
import { issueBreakGlass } from '../../../lib/deploy/break-glass';
import { Credentials } from '../../../lib/deploy/credentials';
import { renewCertificates } from '../../../lib/deploy/scheduled-jobs/renew';
import { generateKey } from '../../../lib/pki/keys';
import { KEY_NAMES } from '../../../lib/protocol/keyring';
import { takeBackup } from '../../../lib/store/backups';
import { formatRevision } from '../../../lib/store/index-format';
import { keys } from '../../../lib/store/keys';
import { storeOfFormat1 } from '../../support/format-1';
import { certificatesIn, Cluster } from './cluster';

jest.mock('node:timers/promises', () => ({ ...jest.requireActual('node:timers/promises'), setTimeout: jest.fn() }));
jest.mock('../../../lib/store/backups', () => ({
  ...jest.requireActual('../../../lib/store/backups'),
  takeBackup: jest.fn(),
}));

const all = (generation, dropOld = false) =>
  Object.fromEntries(KEY_NAMES.map((name) => [name, { generation, dropOld }]));
const subjectsIn = (pem) => certificatesIn(pem).map(({ subject }) => subject.replace('CN=kubeseed-', ''));
const stepsOf = ({ turns }) => [...new Set(turns.map((turn) => turn.split(' ')[0]))];

let cluster;

beforeEach(async () => {
  jest.spyOn(console, 'log').mockImplementation();
  takeBackup.mockClear();
  cluster = await Cluster.create();
});

afterEach(() => jest.restoreAllMocks());

test.each([
  ['clusterCa', ['trust', 'sign', 'convert'], [2, 1]],
  ['serviceAccountKey', ['trust', 'sign', 'convert'], [2, 1]],
  ['encryptionKey', ['trust', 'sign', 'convert'], [2, 1]],
  ['etcdCa', ['trust', 'sign', 'drop'], [2]],
  ['frontProxyCa', ['trust', 'sign', 'drop'], [2]],
])('%s takes the steps %j on one master after another, and no other key changes', async (name, steps, trusted) => {
  const before = (await cluster.keyring()).keys;
  await cluster.rotate({ ...all(1), [name]: { generation: 2, dropOld: false } });
  expect(cluster.turns).toEqual(steps.flatMap((step) => [`${step} master-0-a`, `${step} master-1-a`]));
  expect((await cluster.keyring()).keys).toEqual({
    ...before,
    [name]: { asked: 2, signer: 2, trusted, since: expect.any(Number) },
  });
  expect(takeBackup).toHaveBeenCalledTimes(name === 'encryptionKey' ? 1 : 0);
});

test('at no moment of two whole rotations does a master refuse what another presents or writes', async () => {
  const found = [];
  cluster.beforeTurn = async () => void found.push(...(await cluster.misunderstandings()));
  for (const wish of [all(2), all(2, true), all(3), all(3, true)]) await cluster.rotate(wish);
  expect([cluster.turns.length, found]).toEqual([20, []]);

  const files = cluster.loaded['master-1'];
  expect(['ca.crt', 'etcd/ca.crt'].map((file) => subjectsIn(files[file]))).toEqual([['cluster-3'], ['etcd-3']]);
  expect(files['sa.pub'].match(/BEGIN/g)).toHaveLength(1);
  // A backup may need any of them.
  expect(files['/etc/kubernetes/encryption.yaml'].match(/kubeseed-\d/g)).toEqual(
    [3, 2, 1].map((generation) => `kubeseed-${generation}`),
  );
});

test("the API server's kubeconfig for the authenticator follows the trusted cluster CAs", async () => {
  const embedded = () => {
    const [, data] = /certificate-authority-data: (\S+)/.exec(
      cluster.loaded['master-0']['/etc/kubernetes/authn.config'],
    );
    return subjectsIn(Buffer.from(data, 'base64').toString());
  };
  await cluster.rotate({ clusterCa: { generation: 2 } });
  expect(embedded().sort()).toEqual(['cluster', 'cluster-2']);
  await cluster.rotate({ clusterCa: { generation: 2, dropOld: true } });
  expect(embedded()).toEqual(['cluster-2']);
});

test('the first generation keeps its place in the store, and no key is ever changed or deleted', async () => {
  const privateObjects = () => [...cluster.aws.store.objects].filter(([key]) => key.startsWith('v1/private/'));
  const before = privateObjects();
  for (const wish of [all(2), all(2, true)]) await cluster.rotate(wish);
  expect(privateObjects()).toEqual(expect.arrayContaining(before));
  expect(before.map(([key]) => key)).toContain('v1/private/authorities/cluster/1.json');
});

test('until dropOld, a new leaf comes with a certificate by which the old CA alone verifies it', async () => {
  const old = cluster.loaded['master-0'];
  await cluster.rotate(all(2));
  const files = cluster.loaded['master-0'];
  const [[leaf, cross], [oldRoot]] = [files['apiserver-kubelet-client.crt'], old['ca.crt']].map(certificatesIn);
  expect([leaf.verify(cross.publicKey), cross.verify(oldRoot.publicKey), cross.ca]).toEqual([true, true, true]);
  expect(files['apiserver-kubelet-client.key']).not.toBe(old['apiserver-kubelet-client.key']);
  expect(
    certificatesIn(files['ca-signer.crt']).map((one) => one.checkPrivateKey(createPrivateKey(files['ca.key']))),
  ).toEqual([true]);

  await cluster.rotate(all(2, true));
  expect(certificatesIn(cluster.loaded['master-0']['apiserver-kubelet-client.crt'])).toHaveLength(1);
});

test('renewals, the break-glass function and the output for kubeconfigs follow the keyring', async () => {
  await cluster.rotate(all(2));
  const before = certificatesIn(cluster.loaded['master-0']['apiserver.crt']);
  jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 100 * 86_400_000);
  await renewCertificates(cluster.aws.store);
  const [leaf, ...chain] = certificatesIn((await cluster.filesOf('master-0'))['apiserver.crt']);
  expect([leaf.verify(chain[0].publicKey), leaf.validTo === before[0].validTo, chain.length]).toEqual([true, false, 3]);

  const [glass] = certificatesIn(await issueBreakGlass(generateKey('ecdsa'), cluster.aws.store));
  expect(glass.issuer).toBe('CN=kubeseed-cluster-2');
  const { Data } = await cluster.send('Authority', { Name: 'cluster' });
  expect(subjectsIn(atob(Data.CertificateData))).toEqual(['cluster-2', 'cluster']);
});

describe('a deploy that ends early', () => {
  test.each([0, 2, 3, 5, 7])('by a cancellation at turn %i is taken up by the next', async (count) => {
    cluster.beforeTurn = () =>
      void (cluster.status = cluster.turns.length === count ? 'UPDATE_ROLLBACK_IN_PROGRESS' : cluster.status);
    await cluster.rotate(all(2));
    const interrupted = await cluster.keyring();
    await cluster.rotate(all(1));
    expect([await cluster.keyring(), await cluster.misunderstandings()]).toEqual([interrupted, []]);

    cluster.status = 'UPDATE_IN_PROGRESS';
    await cluster.rotate(all(2));
    expect([cluster.turns.length, (await cluster.keyring()).keys.etcdCa.trusted]).toEqual([8, [2]]);
  });

  test("by a master's failure says so, and gives that master its turn again", async () => {
    cluster.beforeTurn = ({ step }) => (step === 'sign' ? { state: 'failed', detail: 'its own words' } : undefined);
    await expect(cluster.rotate(all(2))).rejects.toThrow(
      /step sign .* at master-0 \(master-0-a\): its own words.*goes on/,
    );
    cluster.beforeTurn = () => undefined;
    await cluster.rotate(all(2));
    expect(cluster.turns.slice(2, 4)).toEqual(['sign master-0-a', 'sign master-1-a']);
  });

  test('by a master that waits too long says for what', async () => {
    cluster.beforeTurn = () => {
      jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 200_000);
      return { state: 'waiting', detail: 'master-1 is not healthy' };
    };
    await expect(cluster.rotate(all(2))).rejects.toThrow('master-1 is not healthy');
  });

  test('for want of time hands on to the next resource, and only the last one fails', async () => {
    const hurried = (IsLast) => within(60_000, () => cluster.rotate(all(2), { IsLast }));
    await hurried('false');
    await expect(hurried('true')).rejects.toThrow('run out of time');
  });

  test('is not finished by the dropOld of the generation before, when the options go back', async () => {
    for (const wish of [all(2), all(2, true), all(3), all(2, true)]) await cluster.rotate(wish);
    expect((await cluster.keyring()).keys.clusterCa.trusted).toEqual([3, 2]);
  });
});

test('a round waits for an empty slot, and gives a turn to the successor of a master that has had one', async () => {
  cluster.beforeTurn = ({ turn }) => {
    if (turn.slot !== 'master-1' || cluster.turns.length > 1) return;
    cluster.instances.set('master-0', []);
    setTimeout(() => cluster.instances.set('master-0', ['master-0-b']), 50);
  };
  await cluster.rotate({ etcdCa: { generation: 2 } });
  expect(cluster.turns.slice(0, 4)).toEqual([
    'trust master-0-a',
    'trust master-1-a',
    'trust master-0-b',
    'sign master-0-b',
  ]);
});

test('no master gets a turn while another is being terminated', async () => {
  cluster.instances.set('master-1', []);
  await expect(cluster.rotate(all(2), { PatienceSeconds: '0' })).rejects.toThrow('master-1 has no instance');
  expect(cluster.turns).toEqual([]);
});

describe('dropOld', () => {
  const dependent = (kind) => ({ key: 'serviceAccountKey', kind, name: 'it', reason: 'it is old' });
  beforeEach(async () => {
    await cluster.rotate(all(2));
    cluster.turns = [];
  });

  test('is refused while a node needs the old key, before any other key has moved', async () => {
    cluster.dependents = [dependent('Node')];
    const wish = { ...all(2, true), etcdCa: { generation: 3 } };
    await expect(cluster.rotate(wish)).rejects.toThrow('The node it needs the old serviceAccountKey: it is old.');
    expect(cluster.turns).toEqual([]);
  });

  test("is not refused for a Secret, or for another key's node", async () => {
    cluster.dependents = [dependent('Secret'), { ...dependent('Node'), key: 'clusterCa' }];
    await cluster.rotate({ serviceAccountKey: { generation: 2, dropOld: true } });
    expect(stepsOf(cluster)).toEqual(['drop']);
  });

  test('is refused while a group without nodes would launch them with the old CA alone', async () => {
    const { store } = cluster.aws;
    const file = { path: '/etc/kubernetes/pki/ca.crt', key: 'ca', sha256: 'a', mode: '0600', uid: 0, gid: 0 };
    await store.put('ca', Buffer.from(await new Credentials(store).trustedByWorkers({ generation: 1 })));
    await store.put(
      keys.revision('workers.gpu', 'a'),
      Buffer.from(formatRevision({ files: [file], liveSets: [], units: [] })),
    );
    await store.put(keys.holder('a', 'stack'), Buffer.from(''));
    await expect(cluster.rotate(all(2, true))).rejects.toThrow('know only the old clusterCa');
  });
});

test('workers trust what their own options say, and are refused a generation that does not sign yet', async () => {
  const trusted = async (generation, dropOld) =>
    subjectsIn(await new Credentials(cluster.aws.store).trustedByWorkers({ generation, dropOld }));
  await expect(trusted(2, false)).rejects.toThrow('Deploy its stack first');
  await cluster.rotate(all(2));
  expect([await trusted(1, false), await trusted(2, false), await trusted(2, true)]).toEqual([
    ['cluster'],
    ['cluster-2', 'cluster'],
    ['cluster-2'],
  ]);
  await cluster.rotate(all(2, true));
  expect(await trusted(2, false)).toEqual(['cluster-2']);
});

test('a new cluster starts at the generation of its options, with nothing to rotate', async () => {
  const fresh = await Cluster.create(all(3));
  await fresh.rotate(all(3));
  expect([fresh.turns, subjectsIn(fresh.loaded['master-0']['ca.crt'])]).toEqual([[], ['cluster-3']]);
});

describe('a cluster that is restored from a rotated one', () => {
  async function heir(wish) {
    const source = cluster.aws.store;
    for (const [key, bytes] of (await storeOfFormat1()).store.objects)
      if (/cluster.json|backups/.test(key)) source.objects.set(key, bytes);
    const Shape = { ...JSON.parse(await source.get(keys.cluster)), kubernetesVersion: '1.34.3' };
    return Cluster.create(wish, { RestoreFrom: { Source: 'old', Shape } }, { old: source });
  }

  test('has its keys whatever the options say, and the next generation is a new one', async () => {
    for (const wish of [all(2), all(2, true)]) await cluster.rotate(wish);
    const restored = await heir(all(1));
    for (const file of ['ca.crt', 'sa.key', '/etc/kubernetes/encryption.yaml'])
      expect(restored.loaded['master-0'][file]).toBe(cluster.loaded['master-0'][file]);
    await restored.rotate(all(2));
    expect(subjectsIn(restored.loaded['master-0']['ca.crt'])).toEqual(['cluster-3', 'cluster-2']);
  });

  test('has the newest tokens, and none that was replaced', async () => {
    const names = ['worker-join', 'worker-join.2', 'static-tokens/ci', 'static-tokens.2/ci'];
    for (const name of names) await cluster.aws.store.put(keys.secret(name), Buffer.from(name));
    const { aws } = await heir({ staticTokens: { generation: 2 } });
    expect(names.map((name) => aws.store.objects.get(keys.secret(name))?.toString())).toEqual([
      'worker-join.2',
      undefined,
      'static-tokens/ci',
      'static-tokens.2/ci',
    ]);
  });
});
