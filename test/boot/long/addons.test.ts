/** The deploy's handler and the agents of two masters, on a real API server. */
import { AddonReconciler } from '../../../lib/agent/addons';
import { applyObject } from '../../../lib/agent/api';
import { unless } from '../../../lib/agent/http';
import { addonStates } from '../../../lib/cli/operate/addon-status';
import { until } from '../../../lib/rehearsal/processes';
import { AddonResource } from '../../support/addon-resources';
import { services } from '../../support/services';
import { startBareApi } from '../bare-api';

const MAPS = '/api/v1/namespaces/default/configmaps';
const DEFINITIONS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

let server, timer;
const statuses = {};
const aws = services({ stackStatus: async () => statuses.now ?? 'UPDATE_IN_PROGRESS' });

const resource = (name) => new AddonResource(aws, name);
const read = (path) => server.ask(path).catch(unless(404));
const dataOf = async (name) => (await read(`${MAPS}/${name}`))?.data;
const stateOf = async (name) => (await addonStates(aws.store)).find((one) => one.name === name);
const map = (name, data = { a: '1' }, metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, ...metadata },
  data,
});
const thing = (group, name = 'one') => ({ apiVersion: `${group}/v1`, kind: 'Thing', metadata: { name } });
const definition = (group, annotations) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `things.${group}`, annotations },
  spec: {
    group,
    scope: 'Cluster',
    names: { kind: 'Thing', plural: 'things' },
    versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
  },
});

function startMasters() {
  clearInterval(timer);
  const reconcilers = [0, 1].map(() => new AddonReconciler(server.api, aws.store));
  timer = setInterval(() => reconcilers.forEach((reconciler) => reconciler.look()), 300);
}

beforeAll(async () => {
  process.env.KUBESEED_INSTANCE_ID = 'i-0';
  jest.spyOn(console, 'log').mockImplementation(() => undefined);
  server = await startBareApi();
  startMasters();
});

afterEach(() => delete statuses.now);

afterAll(async () => {
  clearInterval(timer);
  await until('the masters to rest', async () =>
    (await server.ask('/apis/coordination.k8s.io/v1/namespaces/kube-system/leases')).items.every(
      ({ metadata }) => !metadata.name.startsWith('kubeseed'),
    ),
  ).finally(server.stop);
});

test('what leaves an add-on is deleted once the whole deploy has succeeded, and a removal leaves nothing', async () => {
  const addon = resource('prune');
  await addon.deploy(map('stays'), { apiVersion: 'v1', kind: 'List', items: [map('leaves')] });
  await addon.put(map('stays', { a: '---\n---\n' }));
  expect([await dataOf('stays'), await dataOf('leaves')]).toEqual([{ a: '---\n---\n' }, { a: '1' }]);
  await addon.cleanUp();
  expect(await dataOf('leaves')).toBeUndefined();
  expect(await stateOf('prune')).toMatchObject({ state: 'applied' });

  await addon.delete();
  expect([await dataOf('stays'), await stateOf('prune')]).toEqual([undefined, undefined]);
  await until(
    'no inventory',
    async () => !(await read('/api/v1/namespaces/kube-system/configmaps/kubeseed-addon-prune')),
  );
});

test("one that cannot be applied fails with the API's own message, and the old objects are back", async () => {
  const addon = resource('refused');
  await addon.deploy(map('edited'));
  await expect(addon.put(map('edited', { b: '2' }), map('added'), map('bad', { 'a b': '' }))).rejects.toThrow(
    /^The add-on refused was not applied: ConfigMap default\/bad: ConfigMap "bad" is invalid: data\[a b\]: Invalid value/,
  );
  expect([await dataOf('edited'), await dataOf('added')]).toEqual([{ a: '1' }, undefined]);
});

test('a field that the kind lacks is refused, and not waited for', async () => {
  await expect(resource('field').put({ ...map('field'), date: {} })).rejects.toThrow('field not declared in schema');
});

test.each([
  ['an update and a deletion', (addon) => addon.deploy(map(addon.name))],
  ['only a deletion', (addon) => addon.delete()],
])('a rollback that sends %s restores the old objects', async (words, rollBack) => {
  const addon = resource(`back-${words.length}`);
  await addon.deploy(map(addon.name));
  await addon.put(map(addon.name, { b: '2' }), map('new'));
  statuses.now = 'UPDATE_ROLLBACK_IN_PROGRESS';
  await rollBack(addon);
  expect([await dataOf(addon.name), await dataOf('new')]).toEqual([{ a: '1' }, undefined]);
});

test('a custom resource waits for its definition, in its own add-on or in a later one', async () => {
  const early = resource('early').deploy(thing('later.test'));
  await resource('together').deploy(thing('together.test'), definition('together.test'));
  await until(
    'the reason',
    async () => (await stateOf('early'))?.detail === 'Thing one: the API has no Thing in later.test/v1',
  );
  await Promise.all([resource('later').deploy(definition('later.test')), early]);
  for (const group of ['together.test', 'later.test']) expect(await read(`/apis/${group}/v1/things/one`)).toBeDefined();
});

test('namespaces, definitions and claims stay, unless an annotation says otherwise', async () => {
  const told = (wish) => ({ 'kubeseed/on-removal': wish });
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  const addon = resource('data');
  await addon.deploy(
    { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name: 'claim', namespace: 'data' }, spec },
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'data' } },
    definition('kept.test'),
    definition('deleted.test', told('delete')),
    map('kept', undefined, { annotations: told('keep') }),
  );
  await addon.delete();
  const kept = [
    '/api/v1/namespaces/data',
    '/api/v1/namespaces/data/persistentvolumeclaims/claim',
    `${DEFINITIONS}/things.kept.test`,
    `${MAPS}/kept`,
  ];
  for (const path of kept) expect((await read(path)).metadata).not.toHaveProperty('deletionTimestamp');
  expect(await read(`${DEFINITIONS}/things.deleted.test`)).toBeUndefined();
});

test('an object that moves to another add-on is never deleted', async () => {
  const [from, to] = [resource('from'), resource('to')];
  await from.deploy(map('moves'));
  const { uid } = (await read(`${MAPS}/moves`)).metadata;
  await to.deploy(map('moves'));
  await from.delete();
  expect((await read(`${MAPS}/moves`)).metadata.uid).toBe(uid);
  await to.delete();
  expect(await dataOf('moves')).toBeUndefined();
});

test('what an earlier release applied is adopted: a rollback leaves it, and a removal deletes it', async () => {
  const account = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'released' } };
  const objects = {
    [`${MAPS}/released`]: map('released'),
    '/api/v1/namespaces/default/serviceaccounts/released': account,
  };
  for (const [path, object] of Object.entries(objects)) await applyObject(server.api, path, JSON.stringify(object));
  const left = async () => (await Promise.all(Object.keys(objects).map(read))).filter(Boolean).length;

  const [first, second] = [resource('adopts'), resource('adopts')];
  await first.put(...Object.values(objects));
  statuses.now = 'UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS';
  await first.delete();
  expect(await left()).toBe(2);

  delete statuses.now;
  await second.put(...Object.values(objects));
  await second.delete();
  expect(await left()).toBe(0);
});

test("of someone else's object, only the add-on's fields are removed", async () => {
  await server.ask(`${MAPS}?fieldManager=someone`, 'POST', map('theirs'));
  const addon = resource('patch');
  await addon.deploy(map('theirs', { b: '2' }), map('remade'));
  expect(await dataOf('theirs')).toEqual({ a: '1', b: '2' });
  await server.ask(`${MAPS}/remade`, 'DELETE');
  await server.ask(`${MAPS}?fieldManager=someone`, 'POST', map('remade'));
  await addon.delete();
  expect([await dataOf('theirs'), await dataOf('remade')]).toEqual([{ a: '1' }, { a: '1' }]);
});

test('a removal waits for finalizers, and says so', async () => {
  const addon = resource('held');
  await addon.put(map('held', undefined, { finalizers: ['example.com/hold'] }));
  const removal = addon.delete();
  const reason = 'ConfigMap default/held is being deleted, and waits for its finalizers';
  await until('the reason', async () => (await stateOf('held')).detail === reason);
  await server.ask(`${MAPS}/held`, 'PATCH', { metadata: { finalizers: null } });
  await removal;
  expect(await stateOf('held')).toBeUndefined();
});

test('a master takes over from one that died, and applies again what a restore has lost', async () => {
  const addon = resource('restored');
  await addon.deploy(map('restored'));
  clearInterval(timer);
  const leases = '/apis/coordination.k8s.io/v1/namespaces/kube-system/leases';
  const spec = {
    holderIdentity: 'i-dead',
    renewTime: new Date(Date.now() - 28_000).toISOString().replace('Z', '000Z'),
  };
  await until('the lease', () => server.ask(leases, 'POST', { metadata: { name: 'kubeseed-addon-restored' }, spec }));
  await server.ask(`${MAPS}/restored`, 'DELETE');
  await server.ask('/api/v1/namespaces/kube-system/configmaps/kubeseed-addon-restored', 'DELETE');
  startMasters();
  await until('the object', () => dataOf('restored'));
  expect(Date.now() - Date.parse(spec.renewTime)).toBeGreaterThanOrEqual(30_000);
});

test("without a worker, what needs its operator's definition waits and lets the deploy go on", async () => {
  const labels = { app: 'operator' };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'a', image: 'example.com/operator:1' }] } };
  const spec = { selector: { matchLabels: labels }, template };
  const operator = { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'operator' }, spec };
  await resource('operator').deploy(operator, thing('operator.test'));
  expect(await stateOf('operator')).toMatchObject({ state: 'waiting' });
  await server.ask(DEFINITIONS, 'POST', definition('operator.test'));
  await until('the object', async () => (await stateOf('operator')).state === 'applied');
});

test('without a worker, what needs a webhook waits and lets the deploy go on', async () => {
  const hook = {
    name: 'pods.example.com',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig: { service: { namespace: 'default', name: 'absent' } },
    objectSelector: { matchLabels: { judged: '' } },
    rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['configmaps'] }],
  };
  const hooks = '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations';
  await server.ask(hooks, 'POST', { metadata: { name: 'hook' }, webhooks: [hook] });
  const judged = map('judged', undefined, { labels: { judged: '' } });
  await until('the webhook', () =>
    server.ask(`${MAPS}?dryRun=All`, 'POST', judged).then(
      () => false,
      () => true,
    ),
  );

  await resource('judged').deploy(judged);
  expect(await stateOf('judged')).toMatchObject({
    state: 'waiting',
    detail: expect.stringMatching(/failed calling webhook/),
  });
  await server.ask(`${hooks}/hook`, 'DELETE');
  await server.ask('/api/v1/nodes', 'POST', {
    metadata: { name: 'worker', labels: { 'node.kubernetes.io/group': 'a' } },
  });
  await until('the object', () => dataOf('judged'));
});
