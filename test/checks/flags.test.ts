import { expectFindings } from '../support/projects';

const on = (kubernetesVersion, component, flags) => [{ kubernetesVersion, [component]: { flags } }, {}];

describe('each program has its own table:', () => {
  expectFindings([
    ['the controller manager', ...on('1.34.3', 'controllerManager', { 'pod-eviction-timeout': '5m' }), /flag-removed/],
    ['the scheduler', ...on('1.34.3', 'scheduler', { 'kube-api-qps': 'fast' }), /takes a number/],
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

describe('what has no table is said, and not refused:', () => {
  expectFindings([
    [
      'an unknown flag',
      ...on('1.37.1', 'apiServer', { 'brand-new': 'true' }),
      /warning flag-unverified: .*no table for Kubernetes 1.37/,
    ],
    ['an unknown gate', ...on('1.35.7', 'apiServer', { 'feature-gates': 'BrandNew=true' }), /warning flag-unverified/],
    ['a known flag', ...on('1.36.3', 'apiServer', { 'event-ttl': '2h' }), /notice not-checked/],
    ["etcd 3.6's", ...on('1.34.3', 'etcd', { 'max-learners': '2' }), /warning flag-unverified: .*etcd 3.6/],
    ["the cloud controller's", ...on('1.34.3', 'cloudController', { v: '2' }), /notice not-checked/],
    [
      'though a value of the wrong type still is',
      ...on('1.36.3', 'etcd', { 'quota-backend-bytes': '8GB' }),
      /error flag-value-invalid/,
    ],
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
