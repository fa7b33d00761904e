/** One running cluster gets charts, manifests and IAM roles for its pods, and loses them again. */
import { App, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { buildSync } from 'esbuild';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { ControlPlane, WorkerGroup } from '../../lib';
import { writeTree } from '../../lib/rehearsal/machine/machine-image';
import { run } from '../../lib/rehearsal/processes';
import { admin, clusterOptions, deployed, journal, kubectl, startRehearsal, until } from './lab';
import { operator } from './operator';
import { BRIDGE, get, submit, TOOLBOX } from './pods';

const CHART = {
  'web/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
  'web/values.yaml': 'maps: { first: default }\n',
  'web/templates/maps.yaml': `{{- range $name, $text := .Values.maps }}
---
{ apiVersion: v1, kind: ConfigMap, metadata: { name: {{ quote $name }} }, data: { text: {{ quote $text }} } }
{{- end }}`,
  'web/templates/claim.yaml': `apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: data }
spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }`,
  'web/templates/hook.yaml': `apiVersion: batch/v1
kind: Job
metadata: { name: migrate, annotations: { helm.sh/hook: post-install } }
spec: { template: { spec: { restartPolicy: Never, containers: [{ name: a, image: '${TOOLBOX}', command: [sleep, '0'] }] } } }`,
};

/** It knows nothing of roles: the SDK finds its credentials as it does in any pod. */
const PROBE = `
  const { S3 } = require('@aws-sdk/client-s3');
  const read = (Bucket) => new S3().getObject({ Bucket, Key: 'motd' }).then(({ Body }) => Body.transformToString(), String);
  Promise.all(process.argv.slice(2).map(read)).then((texts) => console.log(JSON.stringify(texts)));`;

let rehearsal, stack, folder;

const map = (name, text) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { text } });
const textsIn = async (namespace) => {
  const { items } = await get(stack, 'configmaps', `--namespace=${namespace}`);
  return Object.fromEntries(items.flatMap(({ metadata, data }) => (data.text ? [[metadata.name, data.text]] : [])));
};
const states = async () => {
  const { addons } = await operator(rehearsal).json('status');
  return Object.fromEntries(addons.map(({ name, state }) => [name.replace(/-[0-9a-f]{8}$/, ''), state]));
};

async function deploy({ iamRoles, chart, objects }) {
  const app = new App({ outdir: mkdtempSync(join(folder, 'cdk.out-')) });
  const { artifacts, ...options } = clusterOptions(rehearsal);
  const controlPlane = new ControlPlane(new Stack(app, 'kubeseed-demo'), 'Cluster', {
    ...options,
    artifacts: { ...artifacts, helm: rehearsal.tools.helm },
    serviceAccounts: { iamRoles },
    files: [BRIDGE, { path: '/opt/probe/index.js', source: 'probe.js', nodes: ['workers'] }],
    baseDirectory: folder,
  });
  const workers = new Stack(app, 'workers');
  new WorkerGroup(workers, 'General', { controlPlane, name: 'general' });
  const release = chart && controlPlane.addHelmChart('Web', { name: 'web', namespace: 'web', ...chart });
  // So it has changed by the time that the chart fails.
  if (objects) release.node.addDependency(controlPlane.addManifest('Settings', ...objects(controlPlane)));
  if (iamRoles) {
    const [own] = ['Own', 'Other'].map((id) => new Bucket(workers, id, { removalPolicy: RemovalPolicy.DESTROY }));
    own.grantRead(controlPlane.addServiceAccount('Reader', { namespace: 'app', name: 'reader' }));
  }
  stack = await deployed(rehearsal, rehearsal.deploy(app.synth().directory));
}

/** Runs the probe on the worker's own Node.js, and gives back what it read from each bucket. */
async function probe(name, serviceAccountName, ...buckets) {
  const mounts = ['/opt', '/usr/lib/x86_64-linux-gnu'].map((path, index) => ({
    name: `host-${index}`,
    path,
  }));
  const container = {
    name,
    image: TOOLBOX,
    command: ['/opt/kubeseed/node', '--no-warnings', '/opt/probe/index.js', ...buckets],
    env: [
      { name: 'NODE_EXTRA_CA_CERTS', value: '/etc/ssl/certs/ca-certificates.crt' },
      { name: 'AWS_EC2_METADATA_DISABLED', value: 'true' },
    ],
    volumeMounts: mounts.map((one) => ({ name: one.name, mountPath: one.path, readOnly: true })),
  };
  const volumes = mounts.map((one) => ({ name: one.name, hostPath: { path: one.path } }));
  const spec = { serviceAccountName, restartPolicy: 'Never', dnsPolicy: 'Default', containers: [container], volumes };
  await submit(stack, { apiVersion: 'v1', kind: 'Pod', metadata: { name, namespace: 'app' }, spec });
  const said = await until(`what ${name} read`, () => admin(stack, 'logs', '--namespace=app', name));
  expect((await get(stack, 'pod', '--namespace=app', name)).spec.nodeName).toBe(rehearsal.ec2.instances[1].id);
  return JSON.parse(said);
}

beforeAll(async () => {
  rehearsal = await startRehearsal();
  folder = mkdtempSync(join(rehearsal.folder, 'app-'));
  writeTree(folder, CHART);
  await run(['tar', '-czf', join(folder, 'web.tgz'), '-C', folder, 'web']);
  const stdin = { contents: PROBE, resolveDir: __dirname };
  buildSync({ stdin, bundle: true, platform: 'node', minify: true, outfile: join(folder, 'probe.js') });
});

afterAll(() => rehearsal?.stop());

const SECOND = { iamRoles: true, chart: { chart: 'web.tgz', values: { maps: { first: null, second: 'two' } } } };
let token;

test("a chart's hook does not hold up the first deploy, and runs once there is a worker", async () => {
  const objects = ({ endpoint }) => [map('endpoint', endpoint), map('leaves', 'soon')];
  await deploy({ chart: { chart: 'web' }, objects });
  await until('the chart', async () => (await states())['chart.web.web'] === 'applied');

  expect(await journal(rehearsal.ec2.instances[0].guest, '--unit=kubeseed-maintenance')).toContain(
    'chart.web.web is waiting',
  );
  expect((await get(stack, 'job', 'migrate', '--namespace=web')).status.succeeded).toBe(1);
  expect(await textsIn('web')).toEqual({ first: 'default' });
  expect(await textsIn('default')).toEqual({ endpoint: stack.output('Server'), leaves: 'soon' });
  token = (await admin(stack, 'create', 'token', 'default')).trim();
});

test('an upgrade, here from an archive, prunes what has left the chart and the manifest', async () => {
  await deploy({ ...SECOND, objects: () => [map('endpoint', 'second')] });
  expect([await textsIn('web'), await textsIn('default')]).toEqual([{ second: 'two' }, { endpoint: 'second' }]);
  expect(await states()).toEqual({
    'account.app.reader': 'applied',
    'chart.web.web': 'applied',
    'manifest.settings': 'applied',
  });
});

test('turning the IAM roles on has invalidated no token', async () => {
  expect(await kubectl(stack, token, 'auth', 'whoami')).toContain('system:serviceaccount:default:default');
});

test("a pod reads its bucket and is denied another, and another account's pod is denied the role", async () => {
  const buckets = [...rehearsal.stack('workers').resources].filter(([, { type }]) => type === 'AWS::S3::Bucket');
  const [own, other] = ['Own', 'Other'].map((name) => buckets.find(([id]) => id.startsWith(name))[1].ref);
  for (const bucket of [own, other]) await rehearsal.s3.store(bucket).put('motd', Buffer.from('hello'));
  const { annotations } = (await get(stack, 'serviceaccount', 'reader', '--namespace=app')).metadata;
  await submit(stack, {
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    metadata: { name: 'thief', namespace: 'app', annotations },
  });

  expect(await probe('reader', 'reader', own, other)).toEqual([
    'hello',
    expect.stringMatching(/^AccessDenied.*s3:GetObject/),
  ]);
  expect(await probe('thief', 'thief', own)).toEqual([
    expect.stringMatching(/Not authorized to perform sts:AssumeRoleWithWebIdentity/),
  ]);
});

test("the published keys are the API server's own, and STS takes no token that is altered or for another audience", async () => {
  const configuration = JSON.parse(await admin(stack, 'get', '--raw=/.well-known/openid-configuration'));
  const published = JSON.parse(await rehearsal.cloudFront.read(new URL(configuration.jwks_uri)));
  expect(published).toEqual(JSON.parse(await admin(stack, 'get', '--raw=/openid/v1/jwks')));

  const arn = (await get(stack, 'serviceaccount', 'reader', '--namespace=app')).metadata.annotations[
    'eks.amazonaws.com/role-arn'
  ];
  const tokenOf = async (account, audience) =>
    (await admin(stack, 'create', 'token', account, '--namespace=app', `--audience=${audience}`)).trim().split('.');
  const assume = (parts) => rehearsal.webIdentity.expectTrusted(parts.join('.'), arn);
  const [reader, thief] = [await tokenOf('reader', 'sts.amazonaws.com'), await tokenOf('thief', 'sts.amazonaws.com')];
  await expect(assume(reader)).resolves.toMatchObject({ sub: 'system:serviceaccount:app:reader' });
  await expect(assume(thief.with(1, reader[1]))).rejects.toThrow('the signature is wrong');
  await expect(assume(await tokenOf('reader', 'vault'))).rejects.toThrow('Incorrect token audience');
});

test("a failed upgrade fails the deploy with the API's message, and the rollback restores chart and manifest", async () => {
  const chart = { chart: 'web', values: { maps: { second: 'changed', third: 'new', Bad_Name: 'x' } } };
  const objects = () => [map('endpoint', 'third'), map('added', 'third')];
  await expect(deploy({ ...SECOND, chart, objects })).rejects.toThrow(
    /The add-on chart.web.web was not applied: helm upgrade: .*ConfigMap "Bad_Name" is invalid/,
  );
  expect(stack.statusOf()).toBe('UPDATE_ROLLBACK_COMPLETE');
  expect([await textsIn('web'), await textsIn('default')]).toEqual([{ second: 'two' }, { endpoint: 'second' }]);
  expect(new Set(Object.values(await states()))).toEqual(new Set(['applied']));
});

test("a removal deletes the objects, and leaves the chart's claim and namespace", async () => {
  await deploy({ iamRoles: true });
  expect([await textsIn('web'), await textsIn('default')]).toEqual([{}, {}]);
  expect((await get(stack, 'secrets', '--namespace=web')).items).toEqual([]);
  expect((await get(stack, 'pvc', 'data', '--namespace=web')).metadata).not.toHaveProperty('deletionTimestamp');
  expect((await operator(rehearsal).run('status')).stdout).toMatch(
    /\nADD-ON +SINCE +STATE\naccount.app.reader .* applied\n\n/,
  );
  expect(rehearsal.iam.refused.filter(({ resource }) => !resource.endsWith('/motd'))).toEqual([]);
});
