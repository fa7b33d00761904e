import { App, CfnParameter, Fn, Lazy, Stack } from 'aws-cdk-lib';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { HelmChart, Manifest, WorkerGroup } from '../../lib';
import { Publisher } from '../../lib/deploy/publisher';
import { evaluate } from '../../lib/rehearsal/stack/intrinsics';
import { parseYaml } from '../../lib/spec/yaml';
import { parseRevision } from '../../lib/store/index-format';
import { NodeContents } from '../../lib/testing';
import { project } from '../support/projects';
import { services } from '../support/services';
import { controlPlane, resources, statementsOf } from '../support/stacks';

const TYPE = 'Custom::KubeseedAddon';
const CHART = { 'web/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n' };
const map = (data = {}) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' }, data });

const nameOf = ({ Properties }) => Properties.Name.replace(/-[0-9a-f]{8}$/, '');
const addonsIn = (construct) =>
  Object.fromEntries(Object.values(resources(construct, TYPE)).map((one) => [nameOf(one), one]));

/** The add-ons that a resource names as its dependencies. */
function after(construct, { DependsOn }) {
  const addons = resources(construct, TYPE);
  return DependsOn.flatMap((id) => (addons[id] ? nameOf(addons[id]) : [])).sort();
}

/** A file of an add-on's revision, as the handler publishes it. Helm's download is left out. */
async function published(construct, name, path, references = {}) {
  const { Seed, Values } = evaluate(addonsIn(construct)[name].Properties, {
    ref: (id) => references[id] ?? id,
    attribute: String,
  });
  const seed = JSON.parse(readFileSync(join(App.of(construct).outdir, `asset.${Seed.split('/').pop()}`), 'utf8'));
  const aws = services();
  aws.outside.set(Seed, JSON.stringify({ ...seed, files: seed.files.filter((file) => file.path !== '/helm') }));
  const { digest } = await (await Publisher.of({ Seed, Values, Slot: name }, aws)).publishRevision();
  const read = (key) => aws.store.objects.get(key).toString();
  return parseYaml(read(parseRevision(read(`v1/nodes/addons/revisions/${digest}`)).get(path).key)).values;
}

test('ours follow the masters and precede the workers; then come accounts, and manifests beside the charts', () => {
  const cluster = controlPlane({
    baseDirectory: project({ ...CHART, 'a.yaml': map() }),
    serviceAccounts: { roles: [{ namespace: 'app', name: 'a' }] },
    addons: { manifests: ['a.yaml'], charts: ['one', 'two'].map((name) => ({ name, chart: 'web' })) },
  });
  new WorkerGroup(Stack.of(cluster), 'Workers', { controlPlane: cluster, name: 'general' });
  const first = cluster.addManifest('First', map());
  cluster.addHelmChart('Then', { name: 'then', chart: 'web' }).node.addDependency(first);

  const ours = ['coredns', 'flannel', 'kube-proxy'];
  const addons = Object.entries(addonsIn(cluster));
  expect(
    Object.fromEntries(
      addons.map(([name, one]) => [name, after(cluster, one).filter((other) => !ours.includes(other))]),
    ),
  ).toEqual({
    ...Object.fromEntries(ours.map((name) => [name, []])),
    'account.app.a': [],
    manifests: ['account.app.a'],
    'chart.default.one': ['account.app.a'],
    'chart.default.two': ['account.app.a', 'chart.default.one'],
    'manifest.first': [],
    'chart.default.then': ['manifest.first'],
  });
  for (const [name, one] of addons) {
    expect(one.DependsOn.join()).toMatch(/MastersReady.*MastersSlot2Group/);
    expect(after(cluster, one)).toEqual(ours.includes(name) ? [] : expect.arrayContaining(ours));
  }
  const groups = Object.entries(resources(cluster, 'AWS::AutoScaling::AutoScalingGroup'));
  expect(groups.map(([id, one]) => [id.startsWith('Workers'), after(cluster, one)])).toEqual([
    ...Array(3).fill([false, []]),
    [true, ours],
  ]);
});

test('tokens are filled in, as text or as a number, and no value can break the syntax', async () => {
  const cluster = controlPlane({ baseDirectory: project(CHART) });
  const text = new CfnParameter(Stack.of(cluster), 'Text').valueAsString;
  const port = new CfnParameter(Stack.of(cluster), 'Port', { type: 'Number' }).valueAsNumber;
  const service = { apiVersion: 'v1', kind: 'Service', metadata: { name: text }, spec: { ports: [{ port }] } };
  cluster.addManifest(
    'Tokens',
    map({ a: `x ${text}`, lazy: Lazy.any({ produce: () => 'late' }), own: '<kubeseed:value:vpc>' }),
    service,
  );
  cluster.addHelmChart('Web', { name: 'web', chart: 'web', values: { port, deep: [{ text }], line: 'a\n' } });

  const references = { Text: 'a"\n---\nb: c', Port: '5432' };
  expect(await published(cluster, 'manifest.tokens', '/objects.yaml', references)).toEqual([
    map({ a: `x ${references.Text}`, lazy: 'late', own: '<kubeseed:value:vpc>' }),
    { ...service, metadata: { name: references.Text }, spec: { ports: [{ port: 5432 }] } },
  ]);
  expect(await published(cluster, 'chart.default.web', '/values.yaml', references)).toEqual([
    { port: 5432, deep: [{ text: references.Text }], line: 'a\n' },
  ]);
});

test("in another stack they leave the control plane's as it is, and are removed with their own", () => {
  const [alone, cluster] = [0, 1].map(() => controlPlane({ baseDirectory: project(CHART) }));
  const team = new Stack(App.of(cluster), 'Team');
  new Manifest(team, 'Settings', { controlPlane: cluster, objects: [map()] });
  new HelmChart(team, 'Web', { controlPlane: cluster, name: 'web', chart: 'web' });
  expect(resources(cluster)).toEqual(resources(alone));
  const goesWithCluster = (construct) =>
    Object.values(addonsIn(construct)).map(({ Properties }) => Properties.GoesWithCluster);
  expect([goesWithCluster(cluster), goesWithCluster(team)]).toEqual([Array(3).fill('true'), Array(2).fill('false')]);
  expect(
    statementsOf(team, 'HandlerRole')
      .map(({ Action }) => Action)
      .sort(),
  ).toEqual(['cloudformation:DescribeStacks', 's3:GetObject']);
});

test('the handler may pull a chart from ECR, and only that one', () => {
  const cluster = controlPlane();
  const repository = 'oci://111122223333.dkr.ecr.eu-west-1.amazonaws.com/charts';
  cluster.addHelmChart('Web', { name: 'web', chart: 'web', repository, version: '1.0.0' });
  const pulls = statementsOf(cluster, 'HandlerRole').filter(({ Action }) => Action.includes('ecr:BatchGetImage'));
  expect(JSON.stringify(pulls.map(({ Resource }) => Resource))).toMatch(
    /^[^*]*:111122223333:repository\/charts\/web"[^*]*$/,
  );
});

test.each([
  [
    (one) => one.addManifest('A', { kind: 'ConfigMap' }),
    /Manifest-A error object-invalid\n {2}Object 1 needs apiVersion and kind/,
  ],
  [(one) => one.addManifest('A', map({ a: 1 })), /ConfigMap a: data.a must be a string/],
  [
    (one) => one.addManifest('A', { ...map(), metadata: { name: 'a', finalizers: Fn.getAzs() } }),
    /The list finalizers is a CDK token/,
  ],
  [
    (one) => one.addHelmChart('A', { name: 'a', chart: 'web', value: {} }),
    /Chart-A value error key-unknown\n {2}value is not a known prop. Closest: values/,
  ],
  [
    (one) => one.addHelmChart('A', { name: 'a', chart: 'a', repository: 'https://example.com' }),
    /The chart needs version/,
  ],
  [
    (one) => ['A', 'B'].map((id) => one.addHelmChart(id, { name: 'a', chart: 'web' })),
    /Chart-A is chart.default.a already/,
  ],
])('bad props are refused at synth: %#', (add, message) => {
  expect(() => add(controlPlane({ baseDirectory: project(CHART) }))).toThrow(message);
});

test('a test that was written for 0.1.0 still finds the objects', () => {
  const { content } = NodeContents.of(controlPlane({ addons: { coreDns: { replicas: 7 } } })).file(
    '/etc/kubeseed/addons/1.36.3.yaml',
  );
  expect(content).toContain('replicas: 7');
});
