/** What can go wrong with a chart, by the keys of cluster.yaml. The tests run in order, on one cluster. */
import { admin, deploy, startRehearsal, until } from '../lab';
import { BRIDGE, get, TOOLBOX } from '../pods';

const FILES = {
  'web/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
  'web/templates/deployment.yaml': `apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      terminationGracePeriodSeconds: 0
      containers:
        - name: web
          image: '${TOOLBOX}'
          command: [sleep, infinity]
          readinessProbe: { exec: { command: [bash, -c, {{ required "probe is required" .Values.probe | quote }}] }, periodSeconds: 1 }`,
  'web/templates/namespace.yaml': '{ apiVersion: v1, kind: Namespace, metadata: { name: scratch } }',
};

let rehearsal, stack;

function deployWith(chart, serviceAccounts) {
  const artifacts = { ...rehearsal.tools.optionsFor().artifacts, helm: rehearsal.tools.helm };
  const charts = chart ? [{ name: 'web', chart: 'web', wait: true, keepData: false, ...chart }] : [];
  const options = { artifacts, addons: { charts }, serviceAccounts, workers: [{ name: 'general' }], files: [BRIDGE] };
  return deploy(rehearsal, options, FILES);
}

const deployment = () => get(stack, 'deployment', 'web');
const probe = async () => (await deployment()).spec.template.spec.containers[0].readinessProbe.exec.command[2];
const history = async () => {
  const { items } = await get(stack, 'secrets', '--selector=owner=helm');
  return items.map(({ metadata }) => metadata.labels.status);
};

beforeAll(async () => {
  rehearsal = await startRehearsal();
  stack = await deployWith(undefined, { iamRoles: true });
});

afterAll(() => rehearsal?.stop());

const deployChart = (chart) => deployWith(chart, { iamRoles: true });

test("a chart that does not render fails with Helm's message", async () => {
  await expect(deployChart({})).rejects.toThrow(/chart.default.web was not applied: helm upgrade: .*probe is required/);
  expect(await history()).toEqual([]);
});

test('a first installation whose pod never gets ready is uninstalled', async () => {
  await expect(deployChart({ values: { probe: 'false' }, timeoutSeconds: 10 })).rejects.toThrow(
    /helm upgrade: .*web.* not ready/,
  );
  expect([await history(), (await get(stack, 'deployments')).items]).toEqual([[], []]);
  await until('its namespace to go', async () => !(await admin(stack, 'get', 'namespaces')).includes('scratch'));
});

test('with wait, the deploy ends once the pod is ready', async () => {
  await deployChart({ values: { probe: 'true' } });
  expect((await deployment()).status.readyReplicas).toBe(1);
});

test('an upgrade whose pod never gets ready is rolled back', async () => {
  await expect(deployChart({ values: { probe: 'false' }, timeoutSeconds: 10 })).rejects.toThrow(/not ready/);
  expect([await probe(), await history()]).toEqual(['true', ['superseded', 'failed', 'deployed']]);
});

test('an upgrade whose agent is killed is finished by the next', async () => {
  // The pod is ready only from its fifteenth probe on.
  const slow = 'echo >> /dev/shm/probes; mapfile all < /dev/shm/probes; ((${#all[@]} >= 15))';
  const deploying = deployChart({ values: { probe: slow } });
  await until('the upgrade', async () => (await history()).includes('pending-upgrade') && (await probe()) === slow);
  await rehearsal.ec2.instances[0].guest.run('systemctl', 'kill', '--signal=KILL', 'kubeseed-maintenance');
  await deploying;
  expect([await probe(), (await history()).at(-1)]).toEqual([slow, 'deployed']);
});

test("without keepData, the chart's namespace goes with it", async () => {
  await deployChart(undefined);
  expect(await history()).toEqual([]);
  await until('its namespace to go', async () => !(await admin(stack, 'get', 'namespaces')).includes('scratch'));
});

test('the IAM roles are turned off in two deploys and not in one, and leave no bucket behind', async () => {
  await expect(deployWith()).rejects.toThrow(/Refused; no master was touched. The issuer/);
  await deployWith(undefined, { iamRoles: true, issuer: 'https://kubernetes.default.svc.cluster.local' });
  await deployWith();
  expect([...stack.resources.keys()].filter((id) => id.includes('Issuer'))).toEqual([]);
  expect(rehearsal.iam.refused).toEqual([]);
}, 900_000);
