import { fieldCases, flagCases, withFile } from './inputs';

const flags = flagCases('kubelet');
const fields = fieldCases('kubelet');
const both = (name, given, document, refusal) => {
  const [, { kubelet }, files] = fields(name, document);
  return [name, { kubelet: { ...kubelet, flags: given } }, files, refusal];
};

const ZERO = '0s';
const ACCESS = {
  authentication: {
    anonymous: { enabled: false },
    webhook: { cacheTTL: ZERO, enabled: true },
    x509: { clientCAFile: '/etc/kubernetes/pki/ca.crt' },
  },
  authorization: { mode: 'Webhook', webhook: { cacheAuthorizedTTL: ZERO, cacheUnauthorizedTTL: ZERO } },
};

/** kubeadm writes out the zero of every field that it leaves to kubelet. */
export const KUBEADM = {
  ...ACCESS,
  cgroupDriver: 'systemd',
  clusterDNS: ['100.64.0.10'],
  clusterDomain: 'cluster.local',
  containerRuntimeEndpoint: '',
  cpuManagerReconcilePeriod: ZERO,
  crashLoopBackOff: {},
  evictionPressureTransitionPeriod: ZERO,
  fileCheckFrequency: ZERO,
  healthzBindAddress: '127.0.0.1',
  healthzPort: 10248,
  httpCheckFrequency: ZERO,
  imageMaximumGCAge: ZERO,
  imageMinimumGCAge: ZERO,
  logging: {
    flushFrequency: 0,
    options: { json: { infoBufferSize: '0' }, text: { infoBufferSize: '0' } },
    verbosity: 0,
  },
  memorySwap: {},
  nodeStatusReportFrequency: ZERO,
  nodeStatusUpdateFrequency: ZERO,
  rotateCertificates: true,
  runtimeRequestTimeout: ZERO,
  shutdownGracePeriod: ZERO,
  shutdownGracePeriodCriticalPods: ZERO,
  staticPodPath: '/etc/kubernetes/manifests',
  streamingConnectionIdleTimeout: ZERO,
  syncFrequency: ZERO,
  volumeStatsAggPeriod: ZERO,
};

const EKS = {
  ...ACCESS,
  address: '0.0.0.0',
  cgroupDriver: 'systemd',
  cgroupRoot: '/',
  containerRuntimeEndpoint: 'unix:///run/containerd/containerd.sock',
  evictionHard: { 'memory.available': '100Mi', 'nodefs.available': '10%', 'nodefs.inodesFree': '5%' },
  featureGates: { RotateKubeletServerCertificate: true },
  hairpinMode: 'hairpin-veth',
  kubeReserved: { cpu: '70m', 'ephemeral-storage': '1Gi', memory: '574Mi' },
  kubeReservedCgroup: '/runtime',
  logging: { verbosity: 2 },
  maxPods: 29,
  protectKernelDefaults: true,
  readOnlyPort: 0,
  serializeImagePulls: false,
  serverTLSBootstrap: true,
  systemReservedCgroup: '/system',
  tlsCipherSuites: ['TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256', 'TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305'],
};

const staticMemory = (memory) => ({
  memoryManagerPolicy: 'Static',
  kubeReserved: { memory: '400Mi' },
  reservedMemory: [{ numaNode: 0, limits: { memory } }],
});

const provider = (name, more, refusal) => {
  const usual = {
    name: 'ecr-credential-provider',
    apiVersion: 'credentialprovider.kubelet.k8s.io/v1',
    matchImages: ['a.example.com'],
  };
  const document = {
    apiVersion: 'kubelet.config.k8s.io/v1',
    kind: 'CredentialProviderConfig',
    providers: [{ ...usual, defaultCacheDuration: '1h', ...more }],
  };
  return [
    `a credential provider ${name}`,
    ...withFile('kubelet', 'image-credential-provider-config', document),
    refusal,
  ];
};

export const KUBELET = [
  fields("kubeadm's file", KUBEADM),
  fields("EKS's file", EKS),
  fields('a field that it passes over', { maxPod: 60 }),
  fields('a duration without a unit', { syncFrequency: 60 }, /syncFrequency must be a duration/),
  fields('a switch in quotes', { failSwapOn: 'false' }, /without quotes/),
  fields('a number beyond 32 bits', { maxPods: 2 ** 31 }, /32 bits/),

  flags(
    'a low threshold above the high one, as flags',
    { 'image-gc-low-threshold': '90' },
    /--image-gc-low-threshold \(90\)/,
  ),
  fields('the same as fields', { imageGCLowThresholdPercent: 90 }, /imageGCLowThresholdPercent \(90\)/),
  both(
    'the same as one of each',
    { 'image-gc-high-threshold': '60' },
    { imageGCLowThresholdPercent: 70 },
    /must be above/,
  ),
  both('a wrong field that a flag overrides', { 'hairpin-mode': 'none' }, { hairpinMode: 'veth' }),
  both(
    'a gate in the file for a flag',
    { 'cpu-cfs-quota-period': '50ms' },
    { featureGates: { CustomCPUCFSQuotaPeriod: true } },
  ),
  flags('that flag without its gate', { 'cpu-cfs-quota-period': '50ms' }, /CustomCPUCFSQuotaPeriod/),
  fields('a locked gate', { featureGates: { SidecarContainers: false } }, /locked to true/),
  fields('a field without its gate', { enableSystemLogQuery: true }, /NodeLogQuery/),
  fields('images that are too old before they may go', { imageMaximumGCAge: '1m' }, /must be longer than/),
  fields('parallel pulls', { maxParallelImagePulls: 5 }),
  fields(
    'two ways to shut down',
    { shutdownGracePeriod: '9s', shutdownGracePeriodByPodPriority: [{ priority: 0 }] },
    /together/,
  ),
  flags('a taint with a space', { 'register-with-taints': 'a b=c:NoSchedule' }, /takes taints/),
  flags('a taint that is only a key', { 'register-with-taints': 'gpu' }, /takes taints/),
  flags('a label without a value', { 'node-labels': 'team' }),
  flags('a label with a space', { 'node-labels': 'team=a b' }, /not a label/),
  flags("a kernel setting of the host's", { 'allowed-unsafe-sysctls': 'vm.max_map_count' }, /each pod has to itself/),
  flags('only long keys', { 'tls-cipher-suites': 'TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384' }, /HTTP\/2/),
  flags('those with TLS 1.3', { 'tls-cipher-suites': 'TLS_AES_256_GCM_SHA384', 'tls-min-version': 'VersionTLS13' }),
  flags('a cgroup for the system without a root', { 'system-cgroups': '/system' }, /needs --cgroup-root/),
  flags('a lock without a file', { 'exit-on-lock-contention': 'true' }, /needs --lock-file/),
  fields('a folder for logs with a final slash', { podLogsDir: '/var/log/pods/' }, /no final slash/),
  flags('capitals in the scheme of a socket', {
    'container-runtime-endpoint': 'UNIX:///run/containerd/containerd.sock',
  }),
  fields('a collector at a URL', { tracing: { endpoint: 'http://localhost:4317' } }, /no http/),
  [
    'a cloud provider of its own',
    { cloudController: { enabled: false }, kubelet: { flags: { 'cloud-provider': 'aws' } } },
    {},
    /does not take aws/,
  ],
  flags('a header without a value', { 'manifest-url-header': 'a' }, /name:value/),
  fields('too few user IDs for a pod', { userNamespaces: { idsPerPod: 1000 } }, /multiple of 65536/),
  flags('more disk than there is', { 'kube-reserved': 'ephemeral-storage=900Ti' }, /40 GiB of the root volume/),
  flags(
    'an unknown option of topology',
    { 'topology-manager-policy': 'restricted', 'topology-manager-policy-options': 'a=true' },
    /does not take a/,
  ),
  flags('an option of topology that no policy reads', { 'topology-manager-policy-options': 'a=true' }),
  flags('an option of topology that is no pair', { 'topology-manager-policy-options': 'a:true' }, /a list such as/),
  flags('a reservation without digits', { 'kube-reserved': 'memory=Mi' }),
  flags('a size of logs without digits', { 'container-log-max-size': 'Mi' }),
  flags('a reservation in words', { 'kube-reserved': 'memory=much' }, /a list such as/),
  flags('an empty address', { address: '' }),
  fields('split logs, which it ignores', { logging: { options: { text: { splitStream: true } } } }),
  flags('split logs without their gate', { 'log-text-split-stream': 'true' }, /LoggingAlphaOptions/),
  fields('one run', { runOnce: true }, /no longer supported/),

  fields('evictions of every kind', {
    evictionHard: { 'memory.available': '5%', 'imagefs.available': '0%' },
    evictionSoft: { 'nodefs.available': '1Gi' },
    evictionSoftGracePeriod: { 'nodefs.available': '90s' },
    evictionMinimumReclaim: { 'memory.available': '0Mi' },
  }),
  fields('an unknown signal', { evictionHard: { 'memory.availble': '1Gi' } }, /Closest: memory.available/),
  flags('a share over 100%', { 'eviction-hard': 'nodefs.available<110%' }, /takes a list such as/),
  flags('a soft threshold without its grace period', { 'eviction-soft': 'memory.available<1Gi' }, /grace period/),
  flags('an unknown resource', { 'system-reserved': 'mem=1Gi' }, /does not take mem/),
  flags('more memory than there is', { 'system-reserved': 'memory=4Ti' }, /8 GiB of m7i.large/),
  flags('a threshold of more than there is', { 'eviction-hard': 'memory.available<4Ti' }, /8 GiB of m7i.large/),
  flags('a CPU that is not there', { 'reserved-cpus': '999' }, /are 0 to 1/),
  flags('reserved CPUs and a cgroup', { 'reserved-cpus': '0', 'kube-reserved-cgroup': '/a' }, /together/),
  flags('pinned CPUs with none reserved', { 'cpu-manager-policy': 'static' }, /whole CPUs reserved/),
  flags('pinned CPUs with one reserved', { 'cpu-manager-policy': 'static', 'reserved-cpus': '0' }),
  flags('options for no policy', { 'cpu-manager-policy-options': 'full-pcpus-only=true' }, /needs the policy static/),
  flags(
    'an unknown option',
    { 'cpu-manager-policy': 'static', 'reserved-cpus': '0', 'cpu-manager-policy-options': 'full-cpus-only=true' },
    /Closest: full-pcpus-only/,
  ),
  flags('the most pods', { 'max-pods': '65535' }),
  flags('more pods than there are user IDs for', { 'max-pods': '65536' }, /0 to 65535/),
  fields('pinned memory that adds up', staticMemory('500Mi')),
  fields('pinned memory that does not', staticMemory('400Mi'), /add up .* 500Mi/),
  flags('no cgroups to enforce with', { 'cgroups-per-qos': 'false' }, /does not allow/),
  flags('none among other levels', { 'enforce-node-allocatable': 'none,pods' }, /none among/),

  provider('that is complete', {}),
  provider('that is not on the node', { name: 'other' }, /nothing writes it/),
  provider('for no image', { matchImages: [] }, /needs matchImages/),
];
