import { shapeChanges } from '../../lib/checks/changes';
import { shapeOf } from '../../lib/plan/shape';
import { stringifyYaml } from '../../lib/spec/yaml';
import { addonsOf } from '../support/addons';
import { expectFindings, fileOf, findingsOf, planOf, pod } from '../support/projects';
import { controlPlane, propertiesOf } from '../support/stacks';

const using = (podNetwork, more = {}) => ({ addons: { podNetwork, ...more } });
const podOf = (cluster, kind, name) => addonsOf(cluster).object(kind, name).spec.template.spec;
const envOf = ({ env = [] }) => Object.fromEntries(env.map(({ name, value }) => [name, value]));

describe.each([
  ['cilium', 'cilium'],
  ['calico', 'calico-node'],
])('%s', (name, agent) => {
  const cluster = { ...using(name), workers: [{ name: 'general' }] };

  test("takes Flannel's place beside kube-proxy, with no finding and no IAM role", () => {
    expect(addonsOf(cluster).names.slice(0, 2)).toEqual(['kube-proxy', name]);
    expect(findingsOf(cluster)).toEqual([]);
    expect(planOf(cluster).masters.aws.podRoles).toEqual([]);
  });

  test('starts on any node, before Services or DNS work', () => {
    const { hostNetwork, dnsPolicy, tolerations, containers } = podOf(cluster, 'DaemonSet', agent);
    expect([hostNetwork, dnsPolicy, tolerations]).toEqual([true, undefined, [{ operator: 'Exists' }]]);
    expect(envOf(containers[0]).KUBERNETES_SERVICE_HOST).toBe('api.example.com');
  });

  test("takes its images from the user's registry", () => {
    const { objects } = addonsOf({ ...cluster, artifacts: { imageRegistry: 'registry.example.com' } });
    const registries = stringifyYaml(objects).match(/(?<=image: "?)[^/"]+/g);
    expect(new Set(registries)).toEqual(new Set(['registry.example.com']));
  });
});

test("Cilium's operator, which no node is ready without, starts on a first master", () => {
  const { hostNetwork, tolerations, containers } = podOf(using('cilium'), 'Deployment', 'cilium-operator');
  expect([hostNetwork, envOf(containers[0]).KUBERNETES_SERVICE_HOST]).toEqual([true, 'api.example.com']);
  expect(tolerations.map(({ key }) => key)).toEqual(
    expect.arrayContaining([
      'node-role.kubernetes.io/control-plane',
      'node.kubernetes.io/not-ready',
      'node.cloudprovider.kubernetes.io/uninitialized',
    ]),
  );
});

test('only with Cilium does every node turn the reverse path filter off', () => {
  const nodesWith = (podNetwork) => {
    const { masters, workers } = planOf({ ...using(podNetwork), workers: [{ name: 'general' }] });
    return [masters, ...workers].filter((node) => fileOf(node, '/etc/sysctl.d/99-kubeseed-cilium.conf')).length;
  };
  expect(['cilium', 'calico', 'flannel'].map(nodesWith)).toEqual([2, 0, 0]);
});

describe('Calico', () => {
  const agentWith = (cluster) => envOf(podOf(cluster, 'DaemonSet', 'calico-node').containers[0]);

  test("makes its pool of the cluster's range", () => {
    const cluster = { ...using('calico'), network: { podCidr: '172.24.0.0/16' } };
    expect(agentWith(cluster).CALICO_IPV4POOL_CIDR).toBe('172.24.0.0/16');
  });

  test('uses nftables if kube-proxy does', () => {
    const modeWith = (flags) => agentWith(using('calico', { kubeProxy: { flags } })).FELIX_NFTABLESMODE;
    expect([modeWith({}), modeWith({ '--proxy-mode': 'nftables' })]).toEqual(['Disabled', 'Enabled']);
  });

  test('installs its plugin without a ClusterIP, and leaves the seeded plugins alone', () => {
    const env = envOf(podOf(using('calico'), 'DaemonSet', 'calico-node').initContainers[0]);
    const seeded = planOf().masters.files.flatMap(({ path }) => path.match(/(?<=^\/opt\/cni\/bin\/).*/) ?? []);
    expect(env.KUBERNETES_SERVICE_HOST).toBe('api.example.com');
    expect(env.SKIP_CNI_BINARIES.split(',')).toEqual(seeded);
    expect(JSON.parse(env.CNI_NETWORK_CONFIG).plugins.map(({ type }) => type)).toEqual(['calico', 'portmap']);
  });
});

test.each([
  [using('flannel'), ['udp 8472']],
  [using('cilium'), ['udp 8472', 'tcp 4240', 'icmp -1']],
  [using('calico'), ['udp 4789']],
  [using('calico', { podNetworkPorts: ['udp/51820', 'udp/4789'] }), ['udp 4789', 'udp 51820']],
  [using('none'), ['udp 8472']],
  [using('none', { podNetworkPorts: [] }), []],
  [using('none', { podNetworkPorts: ['tcp/179', 'ip/4', 'ip/1'] }), ['tcp 179', '4', 'icmp -1']],
])('with %j, the masters admit %j from each other and from workers', (props, expected) => {
  const rules = propertiesOf(controlPlane(props), 'AWS::EC2::SecurityGroupIngress').filter(
    ({ GroupId, Description }) => /NodeSecurityGroup/.test(JSON.stringify(GroupId)) && /pod network/i.test(Description),
  );
  const from = (group) =>
    rules
      .filter(({ SourceSecurityGroupId }) => JSON.stringify(SourceSecurityGroupId).includes(group))
      .map(({ IpProtocol, FromPort = '' }) => `${IpProtocol} ${FromPort}`.trim());
  expect([from('NodeSecurityGroup'), from('WorkerSecurityGroup')]).toEqual([expected, expected]);
  expect(rules).toHaveLength(2 * expected.length);
});

describe('a running cluster', () => {
  const shapeWith = (podNetwork) => shapeOf(planOf(using(podNetwork)).spec);
  const refusals = (from, to) => shapeChanges(shapeWith(from), shapeWith(to)).refused;

  test.each([
    ['flannel', 'cilium', 'from flannel or none to cilium'],
    ['none', 'calico', 'from flannel or none to calico'],
    ['cilium', 'calico', 'from cilium to calico'],
    ['calico', 'flannel', 'from calico to flannel or none'],
  ])('cannot go from %s to %s', (from, to, words) => {
    expect(refusals(from, to)).toEqual([expect.stringContaining(`addons.podNetwork cannot change ${words}`)]);
  });

  test('can keep its network, or go between Flannel and none as in 0.1.0', () => {
    expect([refusals('cilium', 'cilium'), refusals('flannel', 'none'), refusals('none', 'flannel')].flat()).toEqual([]);
    expect(shapeWith('flannel')).not.toHaveProperty('PodNetwork');
  });
});

describe('findings', () => {
  const unranged = { controllerManager: { flags: { 'allocate-node-cidrs': 'false' } } };
  const small = { network: { podCidr: '172.30.0.0/24' }, masters: { count: 3 } };
  const template = { metadata: { labels: { app: 'net' } }, spec: pod().spec };
  const antrea = {
    apiVersion: 'apps/v1',
    kind: 'DaemonSet',
    metadata: { name: 'antrea-agent', namespace: 'kube-system' },
    spec: { selector: { matchLabels: { app: 'net' } }, template },
  };

  expectFindings([
    ['none says which port it assumes', using('none'), {}, /^notice ports-assumed: .*UDP 8472.*podNetworkPorts/],
    ['none with its ports says nothing', using('none', { podNetworkPorts: ['udp/6081'] })],
    ...['4789', 'udp/0', 'udp/65536', 'sctp/1', 'UDP/4789', 'tcp/1-9', 'ip/255', 'ip/6', 'ip/17'].map((entry) => [
      `${entry} is no opening`,
      using('none', { podNetworkPorts: [entry] }),
      {},
      /value-invalid: .*such as udp\/4789/,
    ]),
    ['an unknown network is refused', using('weave'), {}, /value-invalid: .*cilium/],
    ['Cilium needs the ranges of nodes', { ...using('cilium'), ...unranged }, {}, /warning .*range for Cilium/],
    ['Calico does not', { ...using('calico'), ...unranged }],
    ['Cilium needs a range for each master', { ...using('cilium'), ...small }, {}, /error range-unfit/],
    ['Calico may do with fewer', { ...using('calico'), ...small }, {}, /warning setting-doubtful/],
    ['Cilium is no proxy', using('cilium', { kubeProxy: { enabled: false } }), {}, /warning .*kube-proxy's place/],
    ['a second network is warned of', using('calico', { manifests: ['a'] }), { a: antrea }, /calico is on too/],
  ]);
});
