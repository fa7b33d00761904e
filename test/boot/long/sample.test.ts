import { App } from 'aws-cdk-lib';
import { join } from 'node:path';
import { addCluster } from '../../../lib/constructs/app';
import { PATHS } from '../../../lib/protocol/conventions';
import { REGISTRY_HOST } from '../../../lib/rehearsal/site';
import { readAssembly } from '../../../lib/rehearsal/stack/assembly';
import { shapeIn, withStandIns } from '../../../lib/rehearsal/stand-ins';
import { contains } from '../../../lib/spec/cidr';
import { admin, deployed, startRehearsal, until } from '../lab';
import { get, submit, TOOLBOX } from '../pods';
import { isDropped } from '../reach';

const PATIENCE = 240;

let rehearsal, stack, masters, worker;

beforeAll(async () => {
  rehearsal = await startRehearsal();
  const config = join(__dirname, '../../../cluster.yaml');
  const app = new App({ outdir: join(rehearsal.folder, 'cdk.out'), context: { config } });
  addCluster(app);
  const given = readAssembly(app.synth().directory);
  stack = await deployed(rehearsal, rehearsal.deployStacks(withStandIns(given, shapeIn(given), rehearsal).stacks));
  [masters, worker] = [rehearsal.ec2.instances.slice(0, 3), rehearsal.ec2.instances[3]];
}, 720_000);

afterAll(() => rehearsal?.stop());

function pod(name, { id }, container) {
  const spec = { nodeName: id, containers: [{ name, ...container }], terminationGracePeriodSeconds: 1 };
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name, labels: { app: name } }, spec };
}

const inClient = (...command) => admin(stack, 'exec', 'client', '--', ...command);
const addressOf = (name) =>
  until(`the address of ${name}`, async () => (await get(stack, 'pod', name)).status.podIP, PATIENCE);

test('the sample boots to an IAM login, on containerd 2 and Node.js 24', async () => {
  expect(await admin(stack, 'auth', 'whoami', '--output=jsonpath={.status.userInfo.username}')).toBe(
    'kubeseed:admin:laptop',
  );
  const { items } = await get(stack, 'nodes');
  expect(items.map(({ status }) => status.nodeInfo.containerRuntimeVersion)).toEqual(
    Array(4).fill(expect.stringMatching(/^containerd:\/\/2\./)),
  );
  expect(await worker.guest.run(PATHS.agentRuntime, '--version')).toMatch(/^v24\./);
  expect(rehearsal.iam.refused).toEqual([]);
});

test('a pod resolves a Service, and reaches its pod on another node', async () => {
  // Of the programs that have an image here, etcd is one that answers HTTP with its own name.
  const server = {
    image: `${REGISTRY_HOST}/etcd:rehearsal`,
    command: [
      'etcd',
      '--name=web',
      '--listen-client-urls=http://0.0.0.0:8080',
      '--advertise-client-urls=http://web:8080',
    ],
  };
  const spec = { selector: { app: 'web' }, ports: [{ port: 80, targetPort: 8080 }] };
  await until('the default service account', () => get(stack, 'serviceaccount', 'default'));
  await submit(stack, pod('web', masters[0], server));
  await submit(stack, pod('client', worker, { image: TOOLBOX, command: ['sleep', 'infinity'] }));
  await submit(stack, { apiVersion: 'v1', kind: 'Service', metadata: { name: 'web' }, spec });

  const members = await until(
    'the answer',
    () => inClient('curl', '-fsS', '-m10', '-d{}', 'http://web/v3/cluster/member/list'),
    PATIENCE,
  );
  expect(JSON.parse(members).members).toMatchObject([{ name: 'web' }]);
  for (const [name, { id }] of [
    ['web', masters[0]],
    ['client', worker],
  ])
    expect(contains((await get(stack, 'node', id)).spec.podCIDR, await addressOf(name))).toBe(true);
});

test("CoreDNS's replicas are on two nodes", async () => {
  const { items } = await get(stack, 'pods', '--namespace=kube-system', '--selector=k8s-app=kube-dns');
  expect(new Set(items.flatMap(({ spec }) => spec.nodeName ?? [])).size).toBe(2);
});

test('a pod resolves and reaches a name outside the cluster', async () => {
  expect(await until('the registry', () => inClient('curl', '-fsS', '-m10', `https://${REGISTRY_HOST}/v2/`))).toBe(
    '{}',
  );
});

test("a worker reaches a master's API, but not its etcd, which the other masters do", async () => {
  const dropped = ({ guest }) =>
    Promise.all([6443, 2379, 2380].map((port) => isDropped(guest, `https://${masters[0].address}:${port}`)));
  expect(await dropped(worker)).toEqual([false, true, true]);
  expect(await dropped(masters[1])).toEqual([false, false, false]);
});

test("pods on two nodes need the security group's rule for VXLAN", async () => {
  const url = `http://${await addressOf('web')}:8080/version`;
  expect(await isDropped(worker.guest, url)).toBe(false);
  for (const [id, { properties }] of stack.resources) if (properties.FromPort === 8472) stack.resources.delete(id);
  await rehearsal.network.enforce();
  expect(await isDropped(worker.guest, url)).toBe(true);
});
