/** One master, an API-server-only node and a worker that joins by token. The tests run in order, on one cluster. */
import { KEY_NAMES } from '../../../lib/protocol/keyring';
import { keyringOf, keysInDatabase, secretOf, statusFrom, stealFrom } from '../keys';
import { admin, deploy, startRehearsal, until, whoami } from '../lab';
import { mastersOf } from '../masters';
import { BRIDGE, get } from '../pods';

const OPTIONS = {
  apiServers: { min: 1, max: 2 },
  workers: [{ name: 'general', min: 1, max: 2 }],
  files: [BRIDGE],
  authentication: { workerJoin: 'token', staticTokens: [{ user: 'robot' }] },
};
const TOKENS = ['bootstrapToken', 'staticTokens'];

let rehearsal, stack, rotation, old;

const nodeIn = (group) => rehearsal.autoScaling.groups.find(({ name }) => name.includes(group)).instances[0];
const servers = () => [mastersOf(rehearsal)[0], nodeIn('ApiServers')];
const at = ({ address }) => [`--server=https://${address}:6443`, '--tls-server-name=kubernetes'];

function rotate(names, dropOld) {
  rotation = { ...rotation, ...Object.fromEntries(names.map((name) => [name, { generation: 2, dropOld }])) };
  return deploy(rehearsal, { ...OPTIONS, rotation });
}

/** Whom each API server takes a token for, or `nobody`. */
function usersOf(token) {
  const refused = ({ message }) => (/Unauthorized|logged in/.test(message) ? 'nobody' : message);
  return Promise.all(
    servers().map((one) => whoami(stack, token, ...at(one)).then(({ username }) => username, refused)),
  );
}

beforeAll(async () => {
  rehearsal = await startRehearsal();
  stack = await deploy(rehearsal, OPTIONS);
  await admin(stack, 'create', 'secret', 'generic', 'note', '--from-literal=text=kept');
  await admin(stack, 'create', 'serviceaccount', 'robot');
  old = { ...stealFrom(nodeIn('ApiServers')), token: (await admin(stack, 'create', 'token', 'robot')).trim() };
});

afterAll(() => rehearsal?.stop());

test('an API-server-only node takes every step of every key in place', async () => {
  const before = servers();
  await rotate(KEY_NAMES, false);

  expect(servers()).toEqual(before);
  expect((await keyringOf(stack)).keys).toMatchObject({ etcdCa: { trusted: [2] }, clusterCa: { trusted: [2, 1] } });
  expect(await keysInDatabase(before[0])).toEqual(['kubeseed-2']);
  expect(atob((await get(stack, 'secret', 'note', ...at(before[1]))).data.text)).toBe('kept');
  expect(await statusFrom(before[1], `https://${before[0].address}:2379/version`, old.etcd)).toBe(0);
  const token = (await admin(stack, 'create', 'token', 'robot', ...at(before[1]))).trim();
  for (const one of [old.token, token])
    expect(await usersOf(one)).toEqual(Array(2).fill('system:serviceaccount:default:robot'));
});

test('new tokens work beside the old, and the old keys are dropped in the same deploy', async () => {
  rotation = { ...rotation, ...Object.fromEntries(TOKENS.map((name) => [name, { generation: 2 }])) };
  await rotate(['clusterCa', 'serviceAccountKey'], true);

  expect(await usersOf(old.token)).toEqual(['nobody', 'nobody']);
  for (const { id, address } of rehearsal.ec2.instances) {
    // The new worker serves only once a master has approved its certificate.
    const reach = () => admin(stack, 'get', `--raw=/api/v1/nodes/${id}/proxy/healthz`);
    expect(await until('kubelet', reach, 30)).toBe('ok');
    expect(await statusFrom(servers()[0], `https://${address}:10250/healthz`, old.admin)).toBe(401);
  }
  for (const name of ['static-tokens/robot', 'static-tokens.2/robot'])
    expect(await usersOf(await secretOf(stack, name))).toEqual(['robot', 'robot']);
  const { items } = await get(stack, 'certificatesigningrequests');
  expect(items.map(({ spec }) => spec.username)).toContain('system:bootstrap:wkr002');
  expect(await usersOf(`worker.${await secretOf(stack, 'worker-join')}`)).toEqual(
    Array(2).fill('system:bootstrap:worker'),
  );
});

test('with dropOld, the old tokens are refused and the worker stays', async () => {
  const worker = nodeIn('general');
  await rotate(TOKENS, true);

  for (const token of [await secretOf(stack, 'static-tokens/robot'), `worker.${await secretOf(stack, 'worker-join')}`])
    expect(await usersOf(token)).toEqual(['nobody', 'nobody']);
  expect(await usersOf(await secretOf(stack, 'static-tokens.2/robot'))).toEqual(['robot', 'robot']);
  expect(nodeIn('general')).toBe(worker);
  expect(rehearsal.iam.refused).toEqual([]);
});
