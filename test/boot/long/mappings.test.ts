import { setTimeout as sleep } from 'node:timers/promises';
import { call } from '../../../lib/agent/http';
import { formatLiveSet, parseLiveSet } from '../../../lib/store/index-format';
import { clusterAuthority, deploy, startRehearsal, tokenFor, unitProperty, until } from '../lab';
import { operator } from '../operator';

const role = (name) => `arn:aws:iam::111122223333:role/${name}`;
const mapping = (...names) => ({
  apiServers: { min: 1 },
  authentication: { mapRoles: names.map((name) => ({ roleArn: role(name), username: name })) },
});

let rehearsal, stack, nodes, kubeseed;

beforeAll(async () => {
  rehearsal = await startRehearsal();
  stack = await deploy(rehearsal, mapping('stays', 'first', 'second', 'third'));
  nodes = [...rehearsal.ec2.instances];
  kubeseed = operator(rehearsal);
});
afterAll(() => rehearsal?.stop());

/** One request, never repeated, straight to one node's API server. Gives back the user's name, or the error. */
function logIn({ address }, token) {
  const options = { method: 'POST', ca: clusterAuthority(stack), servername: 'kubernetes' };
  return call(
    `https://${address}:6443/apis/authentication.k8s.io/v1/selfsubjectreviews`,
    { ...options, headers: { authorization: `Bearer ${token}` }, signal: AbortSignal.timeout(40_000) },
    { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' },
  ).then((answer) => JSON.parse(answer).status.userInfo.username, String);
}

const isRefused = async (token) =>
  (await Promise.all(nodes.map((node) => logIn(node, token)))).every((answer) => answer.includes('401'));
const freshToken = (name) => tokenFor(rehearsal, role(name));
const mappings = async () => (await kubeseed.json('status')).mappings;

test('the authenticator here survives a SIGTERM, as v0.7.18 does', async () => {
  const [{ guest }] = nodes;
  const find = ['--full', '--', '--config=/srv/kubernetes/aws-iam-authenticator/config.yaml'];
  const pid = await guest.run('pgrep', ...find);
  await guest.run('sh', '-c', `kill ${pid}`);
  await sleep(2000);
  expect([await guest.run('pgrep', ...find), await logIn(nodes[0], await freshToken('first'))]).toEqual([pid, 'first']);
});

test('three quick removals each take effect within a minute, and no valid login fails meanwhile', async () => {
  const kubelets = () => Promise.all(nodes.map(({ guest }) => unitProperty(guest, 'kubelet', 'MainPID')));
  const [before, kubeletsBefore] = [await mappings(), await kubelets()];
  const cached = await freshToken('third');

  // Each login has a token of its own, so that the API server's cache answers none of them.
  const answers = [];
  let isOver = false;
  const traffic = nodes.map(async (node) => {
    for (let count = 0; count < 2000 && !isOver; count++, await sleep(100))
      answers.push(await logIn(node, await freshToken('stays')));
  });
  try {
    const kept = ['first', 'second', 'third'];
    while (kept.length > 0) {
      const removed = kept.shift();
      expect(await Promise.all(nodes.map((node) => logIn(node, cached)))).toEqual(['third', 'third']);
      await deploy(rehearsal, mapping('stays', ...kept));
      const token = () => (kept.length > 0 ? freshToken(removed) : cached);
      await until(`the refusal of ${removed}`, async () => isRefused(await token()), 60);
    }
  } finally {
    isOver = true;
    await Promise.all(traffic);
  }

  expect(answers.length).toBeGreaterThan(50);
  expect(answers.filter((answer) => answer !== 'stays')).toEqual([]);
  expect(await kubelets()).toEqual(kubeletsBefore);

  const after = await mappings();
  expect(after).toMatchObject([
    { node: 'master-0', instance: nodes[0].id, inForce: true },
    { node: 'api-server', instance: nodes[1].id, inForce: true },
  ]);
  expect(after[0].sha256).not.toBe(before[0].sha256);
  expect((await kubeseed.run('status')).stdout).toMatch(/master-0 +i-\w+ +\w{12} +in force since/);
  expect(rehearsal.iam.refused).toEqual([]);
});

test('a login waits while the relay itself restarts', async () => {
  await nodes[0].guest.run('systemctl', 'kill', '--signal=KILL', 'kubeseed-login.service');
  await sleep(200);
  expect(await logIn(nodes[0], await freshToken('stays'))).toBe('stays');
});

test('mappings that the authenticator cannot load show in status, until they are mended', async () => {
  const store = rehearsal.s3.store(stack.output('StoreBucket'));
  const key = 'v1/nodes/masters/live/master-0/iam-mappings';
  const whole = await store.get(key);
  const [file] = parseLiveSet(String(whole));
  await store.put(key, Buffer.from(formatLiveSet([{ ...file, bytes: Buffer.from('{') }])));

  await until('the problem', async () => !(await mappings())[0].inForce);
  expect((await kubeseed.run('status')).stdout).toMatch(/not current: aws-iam-authenticator: Can't read configuration/);

  await store.put(key, whole);
  await until('the cure', async () => (await mappings())[0].inForce);
  expect(await logIn(nodes[0], await freshToken('stays'))).toBe('stays');
});
