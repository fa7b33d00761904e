import { etcdRelease, kubernetesRelease } from '../../lib/checks/releases';
import { pinnedVersions } from '../../lib/plan/pins';
import { readAsset } from '../../lib/spec/assets';
import { minorOf } from '../../lib/spec/values';
import { expectFindings } from '../support/projects';

const on = (kubernetesVersion, component, flags) => [{ kubernetesVersion, [component]: { flags } }, {}];

describe('each program has its own table:', () => {
  expectFindings([
    ['the controller manager', ...on('1.34.3', 'controllerManager', { 'pod-eviction-timeout': '5m' }), /flag-removed/],
    ['the scheduler', ...on('1.34.3', 'scheduler', { 'kube-api-qps': 'fast' }), /takes a number/],
    ['a name that every object has', ...on('1.34.3', 'kubelet', { constructor: '1' }), /flag-unknown/],
    ['kubelet', ...on('1.34.3', 'kubelet', { 'max-pod': '50' }), /Closest: --max-pods/],
    [
      "kubelet's labels",
      ...on('1.34.3', 'kubelet', { 'node-labels': 'node-role.kubernetes.io/infra=' }),
      /may not set node-role/,
    ],
    [
      'a pair that excludes itself',
      { controllerManager: { flags: { 'cluster-signing-kubelet-client-cert-file': '/etc/kubernetes/pki/ca.crt' } } },
      {},
      /flags-conflict/,
    ],
  ]);
});

describe('the table is that of the chosen version:', () => {
  expectFindings([
    ['a flag that 1.33 has', ...on('1.33.4', 'kubelet', { 'register-schedulable': 'true' })],
    ['is gone in 1.34', ...on('1.34.3', 'kubelet', { 'register-schedulable': 'true' }), /flag-removed/],
    ['and stays gone', ...on('1.36.3', 'kubelet', { 'register-schedulable': 'true' }), /error flag-removed: .*1\.36/],
    [
      "a worker group's version counts for its kubelet",
      {
        kubelet: { flags: { 'feature-gates': 'PodCertificateRequest=false' } },
        workers: [{ name: 'old', kubernetesVersion: '1.33.4' }],
      },
      {},
      /does not exist in Kubernetes 1.33/,
    ],
  ]);
});

describe('a pinned release that could not be run has a table that was read:', () => {
  const READ = 'was read and not run';
  expectFindings([
    [
      'a misspelled flag',
      ...on('1.36.3', 'apiServer', { 'event-tll': '2h' }),
      `error flag-unknown: .*--event-ttl.*${READ}`,
    ],
    [
      'an unknown gate',
      ...on('1.35.7', 'apiServer', { 'feature-gates': 'BrandNew=true' }),
      `error flag-unknown: .*${READ}`,
    ],
    ['a known flag', ...on('1.36.3', 'apiServer', { 'event-ttl': '2h' })],
    ['a flag before it came', ...on('1.35.7', 'apiServer', { 'tls-curve-preferences': '29' }), /flag-unknown/],
    ['and after', ...on('1.37.1', 'apiServer', { 'tls-curve-preferences': '29' })],
    ['a flag that went', ...on('1.37.1', 'kubelet', { 'pod-infra-container-image': 'a' }), `flag-removed: .*${READ}`],
    ['a gate that came', ...on('1.36.3', 'scheduler', { 'feature-gates': 'GenericWorkload=true' })],
    ['a gate that went', ...on('1.36.3', 'kubelet', { 'feature-gates': 'MemoryManager=true' }), /flag-removed/],
    ['a gate that was locked', ...on('1.36.3', 'kubelet', { 'feature-gates': 'KubeletPSI=false' }), `locked.*${READ}`],
    ['a plugin that came', ...on('1.36.3', 'apiServer', { 'disable-admission-plugins': 'JobValidation' })],
    ['an API that may have come', ...on('1.36.3', 'apiServer', { 'runtime-config': 'batch/v9=true' }), /^warning/],
    ["etcd 3.6's new flag", ...on('1.34.3', 'etcd', { 'max-learners': '2' })],
    ['its type', ...on('1.34.3', 'etcd', { 'max-learners': 'two' }), /takes a whole number/],
    ['its empty mode of compaction', ...on('1.34.3', 'etcd', { 'auto-compaction-mode': '' }), /an empty value/],
    [
      'which etcd 3.5 takes',
      {
        etcd: { version: '3.5.26', flags: { 'auto-compaction-mode': '' } },
        artifacts: { etcd: { url: 'https://example.com/etcd.tar.gz', sha256: '0'.repeat(64) } },
      },
      {},
    ],
    ['its old flag', ...on('1.34.3', 'etcd', { 'enable-v2': 'true' }), `flag-removed: .*etcd 3.6.*${READ}`],
    ['an acknowledged name', { ...on('1.36.3', 'apiServer', { novel: '1' })[0], acknowledge: ['flag-unknown'] }, {}],
  ]);

  test('and every version that we pin has one', () => {
    const bases = [
      ...pinnedVersions('kubelet').map((version) => kubernetesRelease(minorOf(version))),
      ...pinnedVersions('etcd').map((version) => etcdRelease(minorOf(version))),
    ].map(({ basis }) => basis);
    expect(new Set(bases)).toEqual(new Set(['run', 'read']));
  });

  test('whose changes remove only names that the release before it has', () => {
    const has = (release) => ({
      ...Object.fromEntries(
        Object.entries(release.names.programs).map(([name, { flags }]) => [name, Object.keys(flags)]),
      ),
      gates: Object.keys(release.names.gates ?? {}),
    });
    const strangers = [35, 36, 37].flatMap((minor) => {
      const { flags, gates } = JSON.parse(readAsset(`releases/kubernetes-1.${minor}/changes.json`));
      const before = has(kubernetesRelease(minor - 1));
      return Object.entries({ ...flags, gates }).flatMap(([list, { removed = [] }]) =>
        removed.filter((name) => !before[list].includes(name)),
      );
    });
    expect(strangers).toEqual([]);
  });
});

describe('what has no table is said, and not refused:', () => {
  const download = { sha256: 'a'.repeat(64) };
  const later = (flags) => [
    { kubernetesVersion: '1.38.0', artifacts: { kubelet: download, kubectl: download }, apiServer: { flags } },
    {},
  ];
  expectFindings([
    ['an unknown flag', ...later({ 'brand-new': 'true' }), /warning flag-unverified: .*no table for Kubernetes 1.38/],
    ['a known flag', ...later({ 'event-ttl': '2h' }), /notice not-checked/],
    ["the cloud controller's", ...on('1.34.3', 'cloudController', { v: '2' }), /notice not-checked/],
    ['though a value of the wrong type still is', ...later({ 'event-ttl': '2d' }), /error flag-value-invalid/],
  ]);
});

describe('a flag that would break the boot is refused:', () => {
  expectFindings([
    ['the port', ...on('1.34.3', 'apiServer', { 'secure-port': '443' }), /flag-refused: .*cannot be changed/],
    ['an OIDC flag', ...on('1.34.3', 'apiServer', { 'oidc-client-id': 'k' }), /authentication.oidc instead/],
    ['anonymous-auth', ...on('1.34.3', 'apiServer', { 'anonymous-auth': 'false' }), /flag-refused/],
    ['TLS 1.3 only', ...on('1.34.3', 'apiServer', { 'tls-min-version': 'VersionTLS13' }), /health check/],
    ['a forced new etcd cluster', ...on('1.34.3', 'etcd', { 'force-new-cluster': 'true' }), /lose data/],
    [
      'one that an option sets too',
      { audit: { logPath: '-' }, apiServer: { flags: { 'audit-log-path': '/var/log/a/b' } } },
      {},
      /audit.logPath sets it already/,
    ],
    ['one that is spelled twice', ...on('1.34.3', 'apiServer', { v: '1', '--v': '2' }), /flag-duplicate/],
    ['but not one that repeats our value', ...on('1.34.3', 'apiServer', { 'secure-port': '6443' })],
  ]);
});

describe('a setting that its program starts with, and the cluster does not, is refused:', () => {
  const variable = (env) => [{ etcd: { env } }, {}];
  expectFindings([
    ['an address that the probes miss', ...on('1.34.3', 'scheduler', { 'bind-address': '10.0.0.4' }), /breaks-boot/],
    ["the API server's port", ...on('1.34.3', 'kubelet', { 'healthz-port': '6443' }), /port-conflict/],
    [
      'a gate that our own file needs',
      ...on('1.33.4', 'apiServer', { 'feature-gates': 'AnonymousAuthConfigurableEndpoints=false' }),
      /the probes need/,
    ],
    [
      'a gate without its API',
      ...on('1.34.3', 'apiServer', { 'feature-gates': 'MutatingAdmissionPolicy=true' }),
      /Add admissionregistration.k8s.io\/v1beta1=true/,
    ],
    [
      'the same in 1.33',
      ...on('1.33.4', 'apiServer', { 'feature-gates': 'MutatingAdmissionPolicy=true' }),
      /k8s.io\/v1alpha1=true/,
    ],
    [
      'an election that nobody coordinates',
      ...on('1.34.3', 'scheduler', { 'feature-gates': 'CoordinatedLeaderElection=true' }),
      /the API server/,
    ],
    [
      'a format that no client writes',
      ...on('1.34.3', 'scheduler', { 'kube-api-content-type': 'protobuf' }),
      /breaks-boot/,
    ],
    [
      'a controller by its new name',
      ...on('1.34.3', 'controllerManager', { controllers: '-certificatesigningrequest-approving-controller' }),
      /breaks-boot/,
    ],
    [
      'every API turned off',
      ...on('1.34.3', 'apiServer', { 'runtime-config': 'api/all=false' }),
      /breaks-boot: .*turns off v1/,
    ],
    [
      'a forced new etcd cluster, by a variable',
      ...variable({ ETCD_FORCE_NEW_CLUSTER: 'true' }),
      /error setting-breaks-boot/,
    ],
    ['but not one that is only unsafe', ...variable({ ETCD_UNSAFE_NO_FSYNC: 'true' }), /warning setting-doubtful/],
  ]);
});

describe("a flag is judged with its container's variables filled in:", () => {
  const ttl = (env) => [{ apiServer: { flags: { 'event-ttl': '$(TTL)' }, env } }, {}];
  expectFindings([
    ['a right value', ...ttl({ TTL: '2h' })],
    ['a wrong one', ...ttl({ TTL: '2d' }), /takes a duration .*"2d"/],
  ]);
});
