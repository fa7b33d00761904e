/** Valid files of the sort that people write, for the mutations to start from. */
import { withFields, withFile } from '../../support/settings/inputs';
import { CIPHERS } from './example-flags';

const API = 'apiserver.config.k8s.io/v1';
const KEY = { name: 'one', secret: Buffer.alloc(32, 7).toString('base64') };
const WEBHOOK = '/etc/kubernetes/authn.config';

const CLIENT = {
  clientCert: '/etc/kubernetes/pki/front-proxy-client.crt',
  clientKey: '/etc/kubernetes/pki/front-proxy-client.key',
};

const KUBELET = {
  authentication: { anonymous: { enabled: false }, webhook: { enabled: true, cacheTTL: '2m' } },
  authorization: { mode: 'Webhook', webhook: { cacheAuthorizedTTL: '5m' } },
  allowedUnsafeSysctls: ['net.core.somaxconn'],
  configMapAndSecretChangeDetectionStrategy: 'Cache',
  containerLogMaxFiles: 3,
  containerLogMaxSize: '50Mi',
  containerLogMonitorInterval: '10s',
  cpuManagerPolicy: 'static',
  cpuManagerPolicyOptions: { 'distribute-cpus-across-numa': 'true' },
  enforceNodeAllocatable: ['pods'],
  evictionHard: { 'memory.available': '100Mi', 'nodefs.available': '10%' },
  evictionSoft: { 'memory.available': '200Mi' },
  evictionSoftGracePeriod: { 'memory.available': '1m' },
  featureGates: { RotateKubeletServerCertificate: true },
  hairpinMode: 'hairpin-veth',
  imageGCHighThresholdPercent: 75,
  imageGCLowThresholdPercent: 60,
  imageMaximumGCAge: '12h',
  kubeReserved: { cpu: '70m', memory: '256Mi', 'ephemeral-storage': '1Mi' },
  logging: { verbosity: 2, format: 'text', flushFrequency: '5s' },
  maxParallelImagePulls: 3,
  maxPods: 58,
  memorySwap: { swapBehavior: 'NoSwap' },
  podPidsLimit: 4096,
  registerWithTaints: [{ key: 'team', value: 'blue', effect: 'NoSchedule' }],
  serializeImagePulls: false,
  shutdownGracePeriod: '30s',
  shutdownGracePeriodCriticalPods: '10s',
  tlsCipherSuites: CIPHERS.split(','),
  tlsMinVersion: 'VersionTLS12',
  topologyManagerPolicy: 'best-effort',
  tracing: { endpoint: 'localhost:4317', samplingRatePerMillion: 1000 },
};

const SCHEDULER = {
  parallelism: 8,
  percentageOfNodesToScore: 50,
  podMaxBackoffSeconds: 8,
  leaderElection: { leaseDuration: '30s', renewDeadline: '20s', retryPeriod: '4s' },
  profiles: [
    {
      schedulerName: 'default-scheduler',
      plugins: { score: { disabled: [{ name: 'ImageLocality' }], enabled: [{ name: 'NodeResourcesFit', weight: 5 }] } },
      pluginConfig: [
        {
          name: 'NodeResourcesFit',
          args: { scoringStrategy: { type: 'MostAllocated', resources: [{ name: 'cpu', weight: 2 }] } },
        },
        { name: 'InterPodAffinity', args: { hardPodAffinityWeight: 5 } },
      ],
    },
    {
      schedulerName: 'spread',
      pluginConfig: [
        {
          name: 'PodTopologySpread',
          args: {
            defaultingType: 'List',
            defaultConstraints: [
              { maxSkew: 1, topologyKey: 'topology.kubernetes.io/zone', whenUnsatisfiable: 'ScheduleAnyway' },
            ],
          },
        },
      ],
    },
  ],
};

const byOption = (option) => (document) => [option('file.yaml'), { 'file.yaml': document }];
const byFlag = (flag, flags) => (document) => withFile('kube-apiserver', flag, document, flags);

/** Each is a program, a valid document, and what makes a cluster's options and files of such a document. */
export const DOCUMENTS = [
  ['kubelet', KUBELET, (fields) => withFields('kubelet', fields)],
  ['kube-scheduler', SCHEDULER, (fields) => withFields('kube-scheduler', fields)],
  [
    'kubelet',
    {
      apiVersion: 'kubelet.config.k8s.io/v1',
      kind: 'CredentialProviderConfig',
      providers: [
        {
          name: 'ecr-credential-provider',
          apiVersion: 'credentialprovider.kubelet.k8s.io/v1',
          matchImages: ['*.dkr.ecr.*.amazonaws.com'],
          defaultCacheDuration: '12h',
          env: [{ name: 'AWS_PROFILE', value: 'pull' }],
        },
      ],
    },
    (document) => withFile('kubelet', 'image-credential-provider-config', document),
  ],
  [
    'kube-apiserver',
    {
      apiVersion: 'audit.k8s.io/v1',
      kind: 'Policy',
      omitStages: ['RequestReceived'],
      rules: [
        { level: 'None', nonResourceURLs: ['/healthz*'], userGroups: ['system:authenticated'] },
        {
          level: 'Request',
          verbs: ['create'],
          resources: [{ group: 'apps', resources: ['deployments'], resourceNames: ['web'] }],
        },
      ],
    },
    byOption((policyFile) => ({ audit: { policyFile } })),
  ],
  [
    'kube-apiserver',
    {
      apiVersion: API,
      kind: 'EncryptionConfiguration',
      resources: [
        { resources: ['secrets', 'widgets.example.com'], providers: [{ aescbc: { keys: [KEY] } }, { identity: {} }] },
        { resources: ['*.batch'], providers: [{ secretbox: { keys: [KEY] } }, { identity: {} }] },
      ],
    },
    byOption((configFile) => ({ encryption: { configFile } })),
  ],
  [
    'kube-apiserver',
    {
      apiVersion: `${API}beta1`,
      kind: 'AuthenticationConfiguration',
      jwt: [
        {
          issuer: {
            url: 'https://127.0.0.1:1/realm',
            audiences: ['kubernetes', 'console'],
            audienceMatchPolicy: 'MatchAny',
          },
          claimValidationRules: [{ claim: 'hd', requiredValue: 'example.com' }],
          claimMappings: {
            username: { claim: 'sub', prefix: 'oidc:' },
            groups: { claim: 'groups', prefix: 'oidc:' },
            extra: [{ key: 'example.com/tenant', valueExpression: 'claims.tenant' }],
          },
        },
      ],
    },
    byOption((configFile) => ({ authentication: { configFile } })),
  ],
  [
    'kube-apiserver',
    {
      apiVersion: API,
      kind: 'AuthorizationConfiguration',
      authorizers: [
        { type: 'Node', name: 'node' },
        { type: 'RBAC', name: 'rbac' },
        {
          type: 'Webhook',
          name: 'policy',
          webhook: {
            timeout: '3s',
            authorizedTTL: '30s',
            subjectAccessReviewVersion: 'v1',
            matchConditionSubjectAccessReviewVersion: 'v1',
            failurePolicy: 'NoOpinion',
            connectionInfo: { type: 'KubeConfigFile', kubeConfigFile: WEBHOOK },
            matchConditions: [{ expression: 'has(request.resourceAttributes)' }],
          },
        },
      ],
    },
    byFlag('authorization-config'),
  ],
  [
    'kube-apiserver',
    {
      apiVersion: API,
      kind: 'AdmissionConfiguration',
      plugins: [
        {
          name: 'PodSecurity',
          configuration: {
            apiVersion: 'pod-security.admission.config.k8s.io/v1',
            kind: 'PodSecurityConfiguration',
            defaults: { enforce: 'baseline', 'enforce-version': 'v1.33', warn: 'restricted' },
            exemptions: { namespaces: ['kube-system'], runtimeClasses: ['gvisor'] },
          },
        },
        {
          name: 'EventRateLimit',
          configuration: {
            apiVersion: 'eventratelimit.admission.k8s.io/v1alpha1',
            kind: 'Configuration',
            limits: [{ type: 'Namespace', qps: 50, burst: 100, cacheSize: 2000 }],
          },
        },
        {
          name: 'ImagePolicyWebhook',
          configuration: {
            imagePolicy: { kubeConfigFile: WEBHOOK, allowTTL: 50, retryBackoff: 500, defaultAllow: true },
          },
        },
      ],
    },
    byFlag('admission-control-config-file', { 'enable-admission-plugins': 'EventRateLimit,ImagePolicyWebhook' }),
  ],
  [
    'kube-apiserver',
    {
      apiVersion: 'apiserver.k8s.io/v1beta1',
      kind: 'EgressSelectorConfiguration',
      egressSelections: [
        {
          name: 'cluster',
          connection: {
            proxyProtocol: 'HTTPConnect',
            transport: { tcp: { url: 'https://127.0.0.1:8131', tlsConfig: CLIENT } },
          },
        },
        { name: 'controlplane', connection: { proxyProtocol: 'Direct' } },
      ],
    },
    byFlag('egress-selector-config-file'),
  ],
  [
    'kube-apiserver',
    {
      apiVersion: `${API}beta1`,
      kind: 'TracingConfiguration',
      endpoint: 'localhost:4317',
      samplingRatePerMillion: 10_000,
    },
    byFlag('tracing-config-file'),
  ],
  [
    'kube-apiserver',
    {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'sink', cluster: { server: 'https://127.0.0.1:1/events', 'insecure-skip-tls-verify': true } }],
      users: [{ name: 'api', user: { token: 'not-a-secret' } }],
      contexts: [{ name: 'main', context: { cluster: 'sink', user: 'api' } }],
      'current-context': 'main',
    },
    byFlag('audit-webhook-config-file'),
  ],
];
