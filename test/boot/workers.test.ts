import { setTimeout as sleep } from 'node:timers/promises';
import { requestCertificate } from './certificate-requests';
import { admin, deploy, kubectl, restarts, startRehearsal, tokenFor, until } from './lab';
import { BRIDGE, get, submit, tryPod } from './pods';

let rehearsal, stack, master, worker;

beforeAll(async () => {
  rehearsal = await startRehearsal();
  const workers = [{ name: 'general', labels: { team: 'blue' }, taints: ['team=blue:NoSchedule'] }];
  stack = await deploy(rehearsal, { workers, files: [BRIDGE] });
  [master, worker] = rehearsal.ec2.instances;
});
afterAll(() => rehearsal?.stop());

const sessionOf = (roleArn, name) => tokenFor(rehearsal, roleArn, 'demo', name);

test('a worker joins under its instance ID, with its labels and taints, and holds no secret', async () => {
  const node = await get(stack, 'node', worker.id);
  expect(node.metadata.labels).toMatchObject({ team: 'blue', 'node.kubernetes.io/group': 'general' });
  expect(node.spec.taints).toContainEqual({ key: 'team', value: 'blue', effect: 'NoSchedule' });
  expect(
    await worker.guest.run('sh', '-c', 'grep -rlE "PRIVATE KEY|token:" /etc/kubernetes /etc/kubeseed || true'),
  ).toBe('');
  expect(rehearsal.iam.refused).toEqual([]);
});

test('a pod runs on it, and logs, exec and a ClusterIP work, with no restart anywhere', async () => {
  expect(await tryPod(stack, 'probe')).toEqual({ node: worker.id, log: 'hello\n', clusterIp: 'ok' });
  expect([restarts(master.guest), restarts(worker.guest)].flatMap(Object.values).filter(Boolean)).toEqual([]);
});

test("its role can read nothing of the masters'", async () => {
  const bucket = stack.output('StoreBucket');
  const keys = await rehearsal.s3.store(bucket).list('v1/');
  const readable = keys.filter((key) => rehearsal.iam.allows(worker, 's3:GetObject', `arn:aws:s3:::${bucket}/${key}`));
  expect(new Set(readable.map((key) => key.replace(/\/(assignments|objects|revisions|[0-9a-f]{64}).*/, '')))).toEqual(
    new Set(['v1/artifacts', 'v1/nodes/workers']),
  );
});

test('an instance with another role is refused', async () => {
  const token = await sessionOf('arn:aws:iam::111122223333:role/Other', worker.id);
  await expect(kubectl(stack, token, 'get', 'node', worker.id)).rejects.toThrow(/logged in|Unauthorized/);
});

test("a worker cannot act under another node's name, or get a certificate for another's address", async () => {
  const token = await sessionOf(worker.roleArn, worker.id);
  const impostor = { apiVersion: 'v1', kind: 'Node', metadata: { name: 'i-0123456789abcdef0' } };
  await expect(submit(stack, impostor, (...args) => kubectl(stack, token, ...args))).rejects.toThrow(
    'is not allowed to modify node',
  );
  expect(
    await requestCertificate(
      stack,
      token,
      'kubelet-serving',
      worker.id,
      '-addext',
      `subjectAltName=IP:${master.address}`,
    ),
  ).toBe(`Denied: ${master.address} does not belong to ${worker.id}`);
});

test('a terminating worker is held until its disruption budget lets it drain', async () => {
  const spec = { minAvailable: 1, selector: { matchLabels: { app: 'probe' } } };
  await submit(stack, { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata: { name: 'probe' }, spec });
  const retirement = rehearsal.autoScaling.groups[1].retire(worker);

  await until('the cordon', async () => (await get(stack, 'node', worker.id)).spec.unschedulable);
  await sleep(4000);
  expect((await get(stack, 'pod', 'probe')).metadata.deletionTimestamp).toBeUndefined();
  expect(rehearsal.ec2.instances).toContain(worker);

  await admin(stack, 'delete', 'poddisruptionbudget', 'probe');
  await retirement;
  expect((await get(stack, 'pods')).items).toEqual([]);
});
