import { containerOf, expectFindings, flagsOf, planOf, pod, textAt } from '../support/projects';

const group = (options) => ({ workers: [{ name: 'a', ...options }] });
const withPod = (spec, container, cluster) => [{ staticPods: ['p'], ...cluster }, { p: pod(spec, container) }];
const mounting = (hostPath, readOnly, cluster) =>
  withPod(
    { volumes: [{ name: 'v', hostPath }] },
    { volumeMounts: [{ name: 'v', mountPath: '/v', readOnly }] },
    cluster,
  );

describe('a group of workers', () => {
  expectFindings([
    ...['a/b/c=d', 'Example.com/a', '/a', 'a-', 'a=-b', `a=${'b'.repeat(64)}`, '=b'].map((taint) => [
      `cannot have the taint ${taint}`,
      group({ taints: [`${taint}:NoSchedule`] }),
      {},
      /taints\[0\] must be a taint/,
    ]),
    ['may have these taints', group({ taints: ['example.com/A_b=c.d:NoExecute', 'a:NoSchedule', 'a=:NoExecute'] }), {}],
    ['has one taint of a key and effect', group({ taints: ['a=b:NoSchedule', 'a:NoSchedule'] }), {}, /Keep one/],
    ['has no comma in a label', group({ labels: { team: 'a,b=c' } }), {}, /labels.team must be/],
    ["has no = in a label's name", group({ labels: { 'a=b,c': 'd' } }), {}, /A name in workers\[0\].labels/],
    ['may have these labels', group({ labels: { 'example.com/A_b': '', c: 'D.e' } }), {}],
  ]);
});

describe("a variable's name", () => {
  expectFindings([
    ['has no space', { kubelet: { env: { 'HTTP PROXY': 'a' } } }, {}, /A name in kubelet.env .*"HTTP PROXY"/],
    ['has no dot under systemd', { etcd: { env: { 'a.b': 'a' } } }, {}, /A name in etcd.env/],
    ['may have one in a pod', { scheduler: { env: { 'a.b-c': 'a' } } }, {}],
    ['has no =', { apiServer: { env: { 'A=b': 'a' } } }, {}, /A name in apiServer.env/],
  ]);
});

describe('an issuer of service accounts', () => {
  const issuer = (text) => ({ serviceAccounts: { extraIssuers: [text] } });
  expectFindings([
    ...['https://a:port', 'https://a b', '10.0.0.1:443', '://a', 'https://a/%zz', 'https://{a}', ''].map((text) => [
      `is not "${text}"`,
      issuer(text),
      {},
      /extraIssuers\[0\] must be a URL/,
    ]),
    ...['kubernetes.default.svc', 'urn:a:b', 'https://[::1]:6443/a b', 'https://a:b@c'].map((text) => [
      `may be ${text}`,
      issuer(text),
      {},
    ]),
  ]);
});

test('the newline of a block scalar is dropped, except from a file and a variable', () => {
  const { masters } = planOf({
    proxy: { url: 'http://proxy.example.com:3128\n' },
    addons: { podNetwork: 'none\n' },
    apiServer: { flags: { 'event-ttl': '2h\n' }, env: { NOTE: 'a\n' } },
    files: [{ path: '/opt/a\n', content: 'a\n' }],
  });
  expect(containerOf(masters).env).toContainEqual({ name: 'HTTPS_PROXY', value: 'http://proxy.example.com:3128' });
  expect(containerOf(masters).env).toContainEqual({ name: 'NOTE', value: 'a\n' });
  expect(flagsOf(masters)['event-ttl']).toBe('2h');
  expect(textAt(masters, '/opt/a')).toBe('a\n');
});

describe('a URL', () => {
  expectFindings([
    ['has no line break within it', { proxy: { url: 'http://proxy.\nexample.com' } }, {}, /proxy.url must be a URL/],
    ['has no space after its port', { proxy: { url: 'http://example.com:80 ' } }, {}, /proxy.url must be a URL/],
  ]);
});

describe('a range', () => {
  const mask = (name, value) => ({ controllerManager: { flags: { [name]: value } } });
  const small = (cluster, podCidr = '172.30.0.0/22') => [{ network: { podCidr }, ...cluster }, {}];
  expectFindings([
    ['spares the metadata service', 'network: { podCidr: 169.0.0.0/8 }', {}, /range-unfit: .*metadata service/],
    ['spares loopback', 'network: { serviceCidr: 127.1.0.0/16 }', {}, /range-unfit: .*loopback/],
    ['is not for multicast', 'network: { vpcCidr: 224.0.0.0/16 }', {}, /range-unfit: .*multicast/],
    ['of pods is not link-local', 'network: { podCidr: 169.254.0.0/17 }', {}, /error .*link-local/],
    ['of Services should not be', 'network: { serviceCidr: 169.254.0.0/17 }', {}, /warning .*link-local/],
    ['of pods may be in the old class E', 'network: { podCidr: 240.0.0.0/12 }', {}],
    ['of pods may just fit', ...small(group({}))],
    ['of pods holds every node', ...small({ ...group({}), apiServers: {} }), /error .*4 of the 5 nodes.* a \/21/],
    ['of pods should hold a grown group', ...small(group({ max: 6 })), /warning .*4 of the 9 nodes .* grow/],
    ['of pods holds more with a longer mask', ...small(mask('node-cidr-mask-size', '27'), '172.30.0.0/25')],
    ['of pods holds fewer with a shorter one', ...small(mask('node-cidr-mask-size-ipv4', '23')), /error .*podCidr/],
    [
      'of pods holds at least one',
      ...small({ addons: { podNetwork: 'none', podNetworkPorts: [] } }, '172.30.0.0/25'),
      /error .*0 of/,
    ],
    [
      'of pods may not matter',
      ...small({ addons: { podNetwork: 'none', podNetworkPorts: [] } }, '172.30.0.0/24'),
      /warning/,
    ],
    ['of pods is handed out for Flannel', ...small(mask('allocate-node-cidrs', 'false')), /warning .*Flannel/],
    [
      'of pods needs no room if it is not handed out',
      ...small(
        { addons: { podNetwork: 'none', podNetworkPorts: [] }, ...mask('allocate-node-cidrs', 'false') },
        '172.30.0.0/24',
      ),
    ],
  ]);
});

describe('the zones', () => {
  expectFindings([
    ['are of one region', 'masters: { zones: [us-west-2a, us-east-1a, us-east-1b] }', {}, /: us-west-2a is not in/],
    ['may include a local one', 'masters: { zones: [us-west-2a, us-west-2b, us-west-2-lax-1a] }', {}],
  ]);
});

describe("a file's path", () => {
  const file = (path) => [{ files: [{ path, content: 'a' }] }, {}];
  expectFindings([
    ['is no folder of the image', ...file('/etc/ssl/certs'), /path-reserved: .*is a folder on a node/],
    ["is no folder of kubelet's", ...file('/etc/cni/net.d'), /is a folder on a node/],
    ['is not below a file of the image', ...file('/etc/resolv.conf/a/b'), /below \/etc\/resolv.conf/],
    ['may replace a file of the image', ...file('/etc/hosts')],
    ['may be such a folder if its source is one', { files: [{ path: '/etc/ssl/certs', source: 'a' }] }, { 'a/b': 'c' }],
  ]);
});

describe('a static pod', () => {
  const [etcd, created] = [
    { path: '/var/lib/etcd', type: 'Directory' },
    { path: '/etc/a.cfg', type: 'FileOrCreate' },
  ];
  expectFindings([
    ['may mount the etcd volume', ...mounting(etcd, true)],
    ['finds none on a node without etcd', ...mounting(etcd, true, { apiServers: {} }), /host-path-missing/],
    ["may mount the node's facts", ...mounting({ path: '/run/kubeseed/node.env', type: 'File' }, true)],
    ['should not read a file that stays empty', ...mounting(created, true), /warning file-doubtful: .*\/etc\/a.cfg/],
    ['may fill one', ...mounting(created, false)],
  ]);
});

describe("a name of the cluster's", () => {
  const issuer = (host) => ({
    network: { clusterDomain: 'k8s.example.com' },
    authentication: { oidc: { issuerUrl: `https://${host}.k8s.example.com`, clientId: 'a' } },
  });
  const env = [
    { name: 'TLS_SERVER_NAME', value: 'a.b.svc' },
    { name: 'PODS', value: '100.96.0.0/11' },
  ];
  expectFindings([
    ['is not one beside its domain', issuer('dex'), {}],
    ['is that of a Service', issuer('dex.auth.svc'), {}, /needs-cluster-network/],
    ['may be admitted', { apiServer: { flags: { 'requestheader-allowed-names': 'a.b.svc' } } }, {}],
    ['may be held without being called', ...withPod({}, { args: ['--tls-san=a.b.svc'], env })],
  ]);
});
