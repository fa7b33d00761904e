import fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments, stringify } from 'yaml';
import { fromKops } from '../../lib/cli/project/kops';
import { formatKey } from '../../lib/spec/findings';
import { project } from '../support/projects';

const SHOP = 'test/kops/shop.yaml';
const object = (kind, name, spec) => ({ apiVersion: 'kops.k8s.io/v1alpha2', kind, metadata: { name }, spec });
const cluster = (spec = {}) => object('Cluster', 'a.example.com', { kubernetesVersion: '1.34.3', ...spec });
const group = (name, spec) => object('InstanceGroup', name, { role: 'Node', ...spec });

function imported(...documents) {
  const text = documents.map((one) => stringify(one)).join('---\n');
  return fromKops([join(project({ 'kops.yaml': text }), 'kops.yaml')]);
}

const statusOf = ({ outcomes }, setting) => outcomes.find((one) => one.setting === setting)?.status;

describe('a cluster that uses most of what the import knows', () => {
  const result = fromKops([SHOP]);
  const { options, sideFiles, outcomes } = result;

  test('keeps its network, and the ranges that kops derives', () => {
    const subnets = (prefix) =>
      ['a', 'b', 'c'].map((zone) => ({ id: `subnet-${prefix}${zone}`, zone: `eu-west-1${zone}` }));
    expect(options.network).toEqual({
      vpcId: 'vpc-0123abcd',
      vpcCidr: '10.20.0.0/16',
      subnets: subnets(0),
      publicSubnets: subnets(2),
      podCidr: '172.28.0.0/14',
      serviceCidr: '172.24.0.0/16',
    });
    expect(options.endpoint).toEqual({
      public: true,
      allowedCidrs: ['203.0.113.0/24'],
      extraNames: ['api.shop.example.com', 'kube.example.com'],
    });
    expect(options.proxy).toEqual({
      url: 'http://proxy.example.com:3128',
      noProxy: ['corp.example.com', '10.99.0.0/16'],
    });
  });

  test('has its three groups of masters as one, and each group of workers', () => {
    expect(options.masters).toEqual({
      count: 3,
      instanceType: 'm6i.large',
      etcdVolumeGiB: 30,
      labels: { tier: 'control' },
    });
    const containerd = { mirrors: [{ registry: 'docker.io', urls: ['https://mirror.example.com'] }] };
    expect(options.workers).toEqual([
      {
        name: 'web',
        min: 2,
        max: 10,
        instanceType: 'm6i.xlarge',
        rootVolumeGiB: 100,
        zones: ['eu-west-1a', 'eu-west-1b'],
        labels: { tier: 'web' },
        surgePercent: 25,
        containerd,
      },
      {
        name: 'batch-spot',
        min: 0,
        max: 8,
        instanceTypes: ['c6i.xlarge', 'c5.xlarge'],
        spot: true,
        onDemandBase: 1,
        subnets: [{ id: 'subnet-1a', zone: 'eu-west-1a' }],
        taints: ['batch=true:NoSchedule'],
        surgePercent: 50,
        kubelet: { flags: { 'max-pods': '40', 'kube-reserved': 'cpu=100m,memory=1Gi' } },
        containerd,
      },
    ]);
  });

  test("has its components' fields as flags", () => {
    expect(options.apiServer).toEqual({
      resources: { requests: { cpu: '500m' } },
      flags: { 'audit-log-maxbackup': '3', 'enable-admission-plugins': 'AlwaysPullImages', 'event-ttl': '3h0m0s' },
    });
    expect(options.controllerManager.flags).toEqual({ v: '3', 'leader-elect-lease-duration': '30s' });
    expect(options.kubelet.flags).toEqual({
      'image-gc-high-threshold': '82',
      'kube-reserved': 'cpu=100m,memory=256Mi',
    });
    expect(String(sideFiles.get(options.kubelet.configFile))).toContain('shutdownGracePeriod: 45s');
    expect(options.etcd).toEqual({
      flags: { 'heartbeat-interval': 250, 'election-timeout': 2500 },
      env: { ETCD_SNAPSHOT_COUNT: '20000' },
    });
    expect(options).toMatchObject({ backupInterval: '30m0s', backupRetention: '30d', tags: { team: 'shop' } });
  });

  test('keeps who may log in, and the roles of pods', () => {
    expect(options.authentication).toEqual({
      mapRoles: [
        { roleArn: 'arn:aws:iam::111122223333:role/Ops', username: 'ops:{{SessionName}}', groups: ['operators'] },
      ],
      mapUsers: [{ userArn: 'arn:aws:iam::111122223333:user/deployer', username: 'deployer', groups: [] }],
      oidc: { issuerUrl: 'https://login.example.com', clientId: 'kubernetes', requiredClaims: { hd: 'example.com' } },
    });
    expect(options.serviceAccounts).toEqual({
      iamRoles: true,
      roles: [{ namespace: 'shop', name: 'web', policyArns: ['arn:aws:iam::111122223333:policy/Web'] }],
    });
  });

  test('keeps its add-ons, with the EBS driver that kops installs unasked', () => {
    expect(options.addons).toEqual({
      podNetwork: 'cilium',
      ebsCsi: { enabled: true },
      loadBalancerController: { enabled: true },
      clusterAutoscaler: { enabled: true, flags: { expander: 'least-waste', 'skip-nodes-with-system-pods': 'false' } },
    });
  });

  test("gives each node its files and hooks, and a group's own file hides the cluster's", () => {
    const contentOf = ({ source, content, ...entry }) => ({ ...entry, text: content ?? String(sideFiles.get(source)) });
    expect(options.files.map(contentOf)).toEqual([
      { path: '/etc/shop/motd', mode: '0440', nodes: ['batch-spot'], text: 'Batch\n' },
      { path: '/etc/shop/motd', mode: '0644', nodes: ['masters', 'web'], text: 'Welcome\n' },
      {
        path: '/etc/sysctl.d/99-kops-cluster.conf',
        nodes: ['masters', 'workers'],
        text: 'net.ipv4.tcp_keepalive_time=123\n',
      },
    ]);
    expect(String(sideFiles.get(options.audit.policyFile))).toContain('kind: Policy');
    expect(contentOf(options.units[0])).toEqual({
      name: 'mark.service',
      nodes: ['masters', 'workers'],
      text: expect.stringMatching(/Before=kubelet.service\n\n\[Service\]\nType=oneshot\nExecStart=\/usr\/bin\/touch/),
    });
  });

  test.each([
    ['spec.authorization.rbac', 'rbac: {}', 'already the default'],
    ['spec.kubeAPIServer.enableAdmissionPlugins[0]', 'NodeRestriction', 'already the default'],
    ['spec.kubeAPIServer.enableAdmissionPlugins[2]', 'PodSecurityPolicy', 'obsolete'],
    ['spec.kubeAPIServer.insecurePort', 'insecurePort', 'obsolete'],
    ['spec.configBase', 'configBase', 'obsolete'],
    ['spec.kubeAPIServer.securePort', 'securePort: 443', 'not supported'],
    ['spec.kubernetesApiAccess[1]', "'2001:db8", 'not supported'],
    ['spec.networking.cilium.enableEncryption', 'enableEncryption', 'not supported'],
    ['spec.serviceAccountIssuerDiscovery.discoveryStore', 'discoveryStore', 'not supported'],
    ['spec.hooks[1]', 'execContainer', 'not supported'],
    ['spec.masterKubelet', 'masterKubelet', 'not supported'],
    ['spec.machineType', 'machineType: m5.large', 'not supported'],
    ['spec.nodeLabels.node-role.kubernetes.io/web', 'node-role', 'not supported'],
  ])('lists %s, at the place of %s, as %s', (setting, text, status) => {
    const lines = readFileSync(SHOP, 'utf8').split('\n');
    const line = lines.findIndex((one) => one.includes(text));
    const at = `${SHOP}:${line + 1}:${lines[line].indexOf(text) + 1}`;
    expect(outcomes).toContainEqual({ at, setting, status, note: expect.any(String) });
  });
});

test('a new VPC gets the zones of the masters first, and a group moves to a private subnet in its zone', () => {
  const subnets = ['a', 'b'].map((name) => ({ name, zone: `eu-west-1${name}`, type: 'Public' }));
  const { options } = imported(
    cluster({ subnets, api: { dns: {} } }),
    group('m', { role: 'Master', subnets: ['b'] }),
    group('n', { subnets: ['a'] }),
  );
  expect(options).toMatchObject({
    endpoint: { public: true },
    masters: { count: 1, zones: ['eu-west-1b', 'eu-west-1a'] },
    workers: [{ name: 'n', min: 2, zones: ['eu-west-1a'] }],
  });
});

test('API-server-only groups become one, with the sum of their sizes', () => {
  const servers = ['a', 'b'].map((name) =>
    group(name, { role: 'APIServer', minSize: 1, maxSize: 3, machineType: 'c6i.large' }),
  );
  expect(imported(cluster(), ...servers).options.apiServers).toEqual({ min: 2, max: 6, instanceType: 'c6i.large' });
});

test('groups whose names would clash, or are ours, get names of their own', () => {
  const names = ['workers', 'a.b', 'a-b', `${'x'.repeat(40)}1`, `${'x'.repeat(40)}2`];
  const { workers } = imported(cluster(), ...names.map((name) => group(name))).options;
  expect(workers.map(({ name }) => name)).toEqual(['workers-2', 'a-b', 'a-b-2', 'x'.repeat(40), `${'x'.repeat(38)}-2`]);
});

test('a group that is half spot becomes on-demand, and the report says so', () => {
  const result = imported(
    cluster(),
    group('n', { mixedInstancesPolicy: { instances: ['m6i.large'], onDemandAboveBase: 50 } }),
  );
  expect(result.options.workers[0].spot).toBeUndefined();
  expect(statusOf(result, 'spec.mixedInstancesPolicy.onDemandAboveBase')).toBe('not supported');
});

test('a gate that Kubernetes no longer has is obsolete in an old cluster, and left to the checks in a current one', () => {
  const kubeScheduler = { featureGates: { LongGone: 'true' } };
  expect(
    statusOf(
      imported(cluster({ kubeScheduler, kubernetesVersion: '1.20.1' })),
      'spec.kubeScheduler.featureGates.LongGone',
    ),
  ).toBe('obsolete');
  expect(imported(cluster({ kubeScheduler })).options.scheduler.flags).toEqual({ 'feature-gates': 'LongGone=true' });
});

test("no asset's name or path takes a side file out of its folder, or overwrites another", () => {
  const fileAssets = [{ name: '../../x' }, { name: 'b', path: '/a/..' }, { name: 'c', path: '/etc/X' }];
  expect([...imported(cluster({ fileAssets })).sideFiles.keys()]).toEqual(['files/x', 'files/file', 'files/2-X']);
});

test.each([
  ['no Cluster', [group('n')], 'There is no kops Cluster'],
  ['two Clusters', [cluster(), cluster()], 'has a second Cluster'],
  ['another API version', [{ ...cluster(), apiVersion: 'kops/v1alpha1' }], 'has to be kops.k8s.io/v1alpha2'],
  ['another cloud', [cluster({ cloudProvider: 'gce' })], 'is not on AWS'],
  ['a group twice', [cluster(), group('n'), group('n')], 'repeats the group n'],
  [
    'a group of another cluster',
    [cluster(), { ...group('n'), metadata: { name: 'n', labels: { 'kops.k8s.io/cluster': 'b' } } }],
    'belongs to another cluster',
  ],
])('input with %s is refused', (_, documents, message) => {
  expect(() => imported(...documents)).toThrow(message);
});

describe('no setting is dropped in silence', () => {
  const documents = parseAllDocuments(readFileSync(SHOP, 'utf8')).map((one) => one.toJS());
  const isBranch = (value) => typeof value === 'object' && value !== null;
  const keysIn = (value, key = []) => [
    key,
    ...(isBranch(value) ? Object.entries(value) : []).flatMap(([step, one]) =>
      keysIn(one, [...key, Array.isArray(value) ? Number(step) : step]),
    ),
  ];
  const at = (root, key) => key.reduce((value, step) => value[step], root);
  const places = keysIn(documents).filter((key) => key[1] === 'spec' && key.length > 2);

  /** As one JSON document for each line, so that an outcome's line tells its document. */
  function outcomesOf(changed) {
    const text = changed.map((one) => JSON.stringify(one)).join('\n---\n');
    const { outcomes, options, sideFiles } = fromKops([join(project({ 'kops.yaml': text }), 'kops.yaml')]);
    const covering = ([index, ...key]) =>
      outcomes.findLast(({ at: place, setting }) => {
        const path = formatKey(key);
        const isAbove =
          setting === '' || path === setting || path.startsWith(`${setting}.`) || path.startsWith(`${setting}[`);
        return isAbove && Number(place.split(':').at(-2)) === 2 * index + 1;
      });
    return { covering, written: JSON.stringify(options) + [...sideFiles.values()].join() };
  }

  test('whatever takes the place of a setting is in the result, or is listed as not carried over', () => {
    const marker = 'marker.example';
    const strangers = [marker, [marker], { constructor: marker }, [{ constructor: marker }]];
    // These steer the import, and have no value of their own in cluster.yaml.
    const steering = /(role|roles\[\d\]|type|name|instanceGroup|subnets\[\d\]|enabled|maxPrice)$/;
    fc.assert(
      fc.property(fc.constantFrom(...places), fc.constantFrom(...strangers), (key, stranger) => {
        fc.pre(key.at(-1) !== 'cloudProvider');
        const changed = structuredClone(documents);
        at(changed, key.slice(0, -1))[key.at(-1)] = stranger;
        const leaf = [...key, ...keysIn(stranger).at(-1)];
        const { covering, written } = outcomesOf(changed);
        const { status } = covering(leaf);
        if (status === 'carried over' && !steering.test(formatKey(leaf))) expect(written).toContain(marker);
      }),
      { seed: 16, numRuns: 150 },
    );
  });
});
