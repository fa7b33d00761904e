/** Three spot workers that roll with a surge, under a disruption budget and requests to a Service. */
import { setTimeout as sleep } from 'node:timers/promises';
import { REGISTRY_HOST } from '../../../lib/rehearsal/site';
import { admin, deploy, startRehearsal, until } from '../lab';
import { get, submit } from '../pods';

const PATIENCE = 240;
const metadata = { name: 'web', labels: { app: 'web' } };
const selector = { matchLabels: metadata.labels };

/** Of the programs that have an image here, etcd is one that answers HTTP. */
const SERVER = {
  name: 'web',
  image: `${REGISTRY_HOST}/etcd:rehearsal`,
  command: ['etcd', '--listen-client-urls=http://0.0.0.0:8080', '--advertise-client-urls=http://web:8080'],
  readinessProbe: { httpGet: { path: '/version', port: 8080 }, periodSeconds: 2, timeoutSeconds: 5 },
  // As any server should, it goes on until every kube-proxy has heard that it is going.
  lifecycle: { preStop: { sleep: { seconds: 10 } } },
};

let rehearsal, stack, master, group, url;

function deployWorkers(more) {
  const capacity = { min: 3, max: 3, spot: true, instanceTypes: ['m7i.large', 'm6i.large'], surgePercent: 50 };
  const addons = { podNetwork: 'flannel' };
  return deploy(rehearsal, {
    addons,
    acknowledge: ['flag-unknown'],
    workers: [{ name: 'spot', ...capacity, ...more }],
  });
}

const readyPods = async () => (await get(stack, 'deployment', 'web')).status.readyReplicas;

/** Does something while the master asks the Service without a retry, and while the group's size is watched. */
async function watching(work) {
  const seen = { sent: 0, failures: [], fewestServing: Infinity, most: 0 };
  let isOver = false;
  const requests = async () => {
    for (; !isOver; seen.sent++, await sleep(100))
      await master.guest.run('curl', '-fsS', '-m20', url).catch(({ message }) => seen.failures.push(message));
  };
  const sizes = async () => {
    for (; !isOver; await sleep(20)) {
      const serving = group.inService.filter(({ id }) => !group.pending.has(id));
      seen.fewestServing = Math.min(seen.fewestServing, serving.length);
      seen.most = Math.max(seen.most, group.inService.length);
    }
  };
  const watchers = Promise.all([requests(), sizes()]);
  try {
    await work();
    await until('the group to have no more than its size', () => group.instances.length === 3, PATIENCE);
  } finally {
    isOver = true;
    await watchers;
  }
  console.log(`${seen.failures.length} of ${seen.sent} requests failed`);
  return seen;
}

beforeAll(async () => {
  rehearsal = await startRehearsal();
  stack = await deployWorkers();
  [[master], [, group]] = [rehearsal.ec2.instances, rehearsal.autoScaling.groups];

  const spread = { maxSkew: 1, topologyKey: 'kubernetes.io/hostname', whenUnsatisfiable: 'ScheduleAnyway' };
  const spec = { containers: [SERVER], topologySpreadConstraints: [{ ...spread, labelSelector: selector }] };
  for (const object of [
    { apiVersion: 'apps/v1', kind: 'Deployment', spec: { replicas: 3, selector, template: { metadata, spec } } },
    { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', spec: { maxUnavailable: 1, selector } },
    { apiVersion: 'v1', kind: 'Service', spec: { selector: metadata.labels, ports: [{ port: 80, targetPort: 8080 }] } },
  ])
    await submit(stack, { ...object, metadata });
  await until('three pods', async () => (await readyPods()) === 3, PATIENCE);
  url = `http://${(await get(stack, 'service', 'web')).spec.clusterIP}/version`;
  await until('the Service', () => master.guest.run('curl', '-fsS', '-m5', url), PATIENCE);
}, 900_000);
afterAll(() => rehearsal?.stop());

test('a roll replaces two workers at once, each after its successor is ready, and no request fails', async () => {
  const old = [...group.instances];
  const seen = await watching(() => deployWorkers({ labels: { round: 'second' } }));

  expect(seen).toMatchObject({ failures: [], fewestServing: 3, most: 5 });
  expect(seen.sent).toBeGreaterThan(50);
  expect(group.instances.filter((one) => old.includes(one))).toEqual([]);
  const ids = group.instances.map(({ id }) => id);
  expect(
    (await admin(stack, 'get', 'nodes', '--selector=round=second', '--output=name')).match(/i-\w+/g).sort(),
  ).toEqual(ids.sort());
  await until('three pods', async () => (await readyPods()) === 3, PATIENCE);
  expect((await get(stack, 'pods')).items.filter(({ spec }) => !ids.includes(spec.nodeName))).toEqual([]);
  expect(rehearsal.iam.refused).toEqual([]);
}, 900_000);

test('new workers that cannot boot fail the deploy, drain nobody, and leave no extra instance', async () => {
  const old = [...group.instances];
  const broken = { labels: { round: 'second' }, kubelet: { flags: { 'no-such-flag': 'true' } } };
  const seen = await watching(() => expect(deployWorkers(broken)).rejects.toThrow('refresh has ended as Cancelled'));

  expect(seen).toMatchObject({ failures: [], fewestServing: 3, most: 5 });
  expect(group.instances).toEqual(old);
  expect(rehearsal.stack('kubeseed-demo-workers').statusOf()).toBe('UPDATE_ROLLBACK_COMPLETE');
  expect(rehearsal.iam.refused).toEqual([]);
}, 900_000);
