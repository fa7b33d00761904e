import { fieldCases, flagCases } from './inputs';

const manager = flagCases('kube-controller-manager');

export const CONTROLLER_MANAGER = [
  manager('flags with rules of their own', {
    controllers: '-ttl,tokencleaner,bootstrap-signer-controller',
    'leader-elect-lease-duration': '60s',
    'leader-elect-renew-deadline': '40s',
    'node-cidr-mask-size': '26',
    'cloud-provider': 'external',
  }),
  manager('no burst', { 'kube-api-burst': '0' }, /more than 0 under/),
  manager('no burst and no limit', { 'kube-api-burst': '0', 'kube-api-qps': '-1' }),
  manager(
    'a template that nothing writes',
    { 'pv-recycler-pod-template-filepath-nfs': '/opt/a.yaml' },
    /nothing writes/,
  ),
  manager('a misspelled controller', { controllers: '-ttl-controler' }, /Closest: ttl-controller/),
  manager('retries nearly as slow as the deadline', { 'leader-elect-retry-period': '9s' }, /over 1.2 times/),
  manager('a mask wider than the range', { 'node-cidr-mask-size-ipv4': '10' }, /takes 11 to 32/),
  manager('both masks', { 'node-cidr-mask-size': '24', 'node-cidr-mask-size-ipv4': '24' }, /together/),
  manager('a mask for IPv6', { 'node-cidr-mask-size-ipv6': '64' }, /IPv6 range/),
  manager('a wrong mask that is not used', { 'node-cidr-mask-size': '8', 'allocate-node-cidrs': 'false' }),
  manager("a cloud's allocator", { 'cidr-allocator-type': 'CloudAllocator' }, /does not take CloudAllocator/),
  manager('slices that are too large', { 'max-endpoints-per-slice': '2000' }, /1 to 1000/),
  manager('too many workers', { 'concurrent-service-endpoint-syncs': '51' }, /1 to 50/),
  manager('volumes reconciled too often', { 'attach-detach-reconcile-sync-period': '100ms' }, /1s or more/),
  manager('a star inside a path', { 'authorization-always-allow-paths': '/healthz,/*/a' }, /only at their end/),
];

const fields = fieldCases('kube-scheduler');
const profile = (name, one, refusal) => fields(name, { profiles: [one] }, refusal);
const args = (name, plugin, given, refusal) =>
  profile(name, { pluginConfig: [{ name: plugin, args: given }] }, refusal);
const enabled = (...names) => ({ enabled: names.map((name) => ({ name })) });

export const SCHEDULER = [
  args('bin packing', 'NodeResourcesFit', {
    scoringStrategy: { type: 'MostAllocated', resources: [{ name: 'cpu', weight: 1 }] },
  }),
  profile('plugins turned off, even unknown ones', {
    plugins: { score: { disabled: [{ name: '*' }, { name: 'Gone' }] } },
  }),
  fields(
    'a lease in the file that is too short',
    { leaderElection: { leaseDuration: '5s' } },
    /leaderElection.leaseDuration \(5s\)/,
  ),
  fields('a nested field that it does not know', { leaderElection: { lease: '5s' } }, /not a known field/),
  fields('a first backoff above the longest', { podInitialBackoffSeconds: 20 }, /cannot be over/),
  fields('two profiles without names', { profiles: [{ schedulerName: 'a' }, {}] }, /needs schedulerName/),
  fields(
    'an extender without a weight',
    { extenders: [{ urlPrefix: 'http://127.0.0.1:1', prioritizeVerb: 'a' }] },
    /weight/,
  ),
  profile('a plugin at the wrong point', { plugins: { score: enabled('NodeName') } }, /serves only filter/),
  profile('a plugin without a name', { plugins: { score: { enabled: [{ weight: 1 }] } } }, /needs name/),
  profile('arguments for no plugin', { pluginConfig: [{ args: {} }] }),
  profile('a plugin twice', { plugins: { score: enabled('ImageLocality', 'ImageLocality') } }, /stands twice/),
  profile('nothing that binds', { plugins: { bind: { disabled: [{ name: '*' }] } } }, /no plugin for bind/),
  args('an unknown argument', 'InterPodAffinity', { weight: 1 }, /not a known field/),
  args('an unknown strategy', 'NodeResourcesFit', { scoringStrategy: { type: 'Most' } }, /takes only LeastAllocated/),
  args('a weight out of range', 'InterPodAffinity', { hardPodAffinityWeight: 101 }, /0 to 100/),
  args(
    "constraints beside the system's",
    'PodTopologySpread',
    { defaultConstraints: [{ maxSkew: 1, topologyKey: 'a', whenUnsatisfiable: 'DoNotSchedule' }] },
    /defaultingType: List/,
  ),
];

const proxy = flagCases('kube-proxy');

export const KUBE_PROXY = [
  proxy('flags with rules of their own', {
    'metrics-bind-address': '0.0.0.0',
    'healthz-bind-address': '[::]:10256',
    'nodeport-addresses': 'primary',
    'log-json-info-buffer-size': '0Mi',
    'iptables-min-sync-period': '10s',
  }),
  proxy('a misspelled flag', { 'proxy-mod': 'ipvs' }, /Closest: --proxy-mode/),
  proxy('a removed mode', { 'proxy-mode': 'userspace' }, /does not take userspace/),
  proxy('a name for an address', { 'metrics-bind-address': 'localhost:10249' }, /an IP address/),
  proxy('an address for a range', { 'nodeport-addresses': '10.0.0.4' }, /or ranges/),
  proxy('a range that lacks a number', { 'nodeport-addresses': '10.0.0/16' }, /or ranges/),
  proxy('ranges of both families', { 'nodeport-addresses': '10.0.0.0/16,fd00::/8' }),
  proxy('a size without digits', { 'log-json-info-buffer-size': 'Mi' }),
  proxy('a least period above the usual one', { 'iptables-min-sync-period': '1m' }, /cannot be longer/),
  proxy('a bridge without its name', { 'detect-local-mode': 'BridgeInterface' }, /--pod-bridge-interface/),
  proxy('a file', { config: '/var/lib/kube-proxy/config.conf' }, /mounts none/),
  proxy('a clean-up', { cleanup: 'true' }, /exit instead/),
];
