/** The seeds here are written by hand, as a faulty plan or the release's reading of a user's file would give them. */
import { slotOf } from '../support/publishing';
import { services } from '../support/services';

const file = (content, live) => ({ path: '/opt/a', mode: '0600', uid: 0, gid: 0, content, live });
const holding = (name, live) => ({ files: [file({ kind: 'yaml', documents: [{ a: `<kubeseed:${name}>` }] }, live)] });
const signing = (authority, usages, commonName = 'a') => ({
  ...holding('leaf-certificate:a', 'certificates'),
  leaves: { a: { authority, usages, commonName } },
});
const slot = (aws, kind, seed) => slotOf(aws, JSON.stringify({ kind, leaves: {}, units: [], ...seed }));

const KINDS = ['masters', 'apiServers', 'workers', 'nodes', 'others'];
const SERVERS = ['masters', 'apiServers'];

/** The kinds of node for which a seed is published. A refusal has to leave the store untouched. */
async function kindsThatGet(seed) {
  const outcomes = KINDS.map(async (kind) => {
    const aws = services();
    const { revision, live } = slot(aws, kind, seed);
    const results = await Promise.allSettled([revision(), live()]);
    if (results.every(({ status }) => status === 'fulfilled')) return [kind];
    expect(results.map(({ reason }) => reason?.message)).toEqual(Array(2).fill(expect.stringContaining('is refused')));
    expect([...aws.store.objects.keys()]).toEqual([]);
    return [];
  });
  return (await Promise.all(outcomes)).flat();
}

test.each([
  ['authority-key:cluster', ['masters']],
  ['authority-key:etcd', []],
  ['authority-key:front-proxy', []],
  ['authority-key:authenticator', []],
  ['signing-key:service-account', SERVERS],
  ['secret:encryption/1', SERVERS],
  ['secret:static-tokens/ci', SERVERS],
  ['token-secret:worker-join', ['masters', 'workers']],
  ['token-secret:encryption/1', []],
  ['secret:worker-join', []],
  ['authority-certificate:cluster', KINDS],
])('%s goes only to %j', async (name, kinds) => {
  expect(await kindsThatGet(holding(name))).toEqual(kinds);
});

test.each([
  ['cluster', ['client'], SERVERS],
  ['etcd', ['client'], SERVERS],
  ['etcd', ['server', 'client'], ['masters']],
  ['front-proxy', ['client'], SERVERS],
  ['authenticator', ['server'], ['nodes']],
  ['authenticator', [], []],
  ['unknown', ['client'], []],
])('the %s authority signs for %j only on %j', async (authority, usages, kinds) => {
  expect(await kindsThatGet(signing(authority, usages))).toEqual(kinds);
});

test.each([
  ['among the add-ons', holding('authority-key:cluster', 'addons')],
  ['among the mappings', holding('secret:encryption/1', 'mappings')],
  [
    'among the add-ons, as the key of a leaf',
    { ...signing('cluster', ['client']), ...holding('leaf-key:a', 'addons') },
  ],
  ['in the name of a certificate', signing('cluster', ['client'], '<kubeseed:secret:encryption/1>')],
  ['in the address of a source', { files: [file({ kind: 's3', uri: 's3://a/<kubeseed:secret:encryption/1>' })] }],
])('no node gets a secret %s', async (_, seed) => {
  expect(await kindsThatGet(seed)).toEqual([]);
});

test('a refusal names the file, the secret and the way out', async () => {
  await expect(slot(services(), 'workers', holding('authority-key:cluster')).revision()).rejects.toThrow(
    /for workers is refused. \/opt\/a asks for <kubeseed:authority-key:cluster>.*synthesize again/,
  );
});

test('an s3Uri cannot copy a secret out of the store', async () => {
  const copy = (uri) => {
    const aws = { ...services(), bucket: 'store' };
    aws.outside.set(uri, 'bytes');
    return slot(aws, 'workers', { files: [file({ kind: 's3', uri, version: '' })] })
      .revision()
      .then(
        () => 'copied',
        ({ cause }) => cause.message,
      );
  };
  for (const key of ['private/authorities/cluster/1.json', 'nodes/masters/objects/a', 'backups/a', 'a/../private/a'])
    expect(await copy(`s3://store/v1/${key}`)).toMatch('a part of the store that workers may not read');
  for (const uri of ['s3://store/mine/a', 's3://store/v1/nodes/workers/objects/a', 's3://other/v1/private/a'])
    expect(await copy(uri)).toBe('copied');
});
