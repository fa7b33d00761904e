import { expectFindings, pod } from '../support/projects';

const withPod = (...args) => [{ staticPods: ['pod.yaml'] }, { 'pod.yaml': pod(...args) }];
const manifest = (name, content) => [
  { files: [{ path: `/etc/kubernetes/manifests/${name}`, source: 'm' }] },
  { m: content },
];

describe('a static pod', () => {
  expectFindings([
    ['that needs nothing is accepted', ...withPod()],
    [
      'cannot mount a ConfigMap',
      ...withPod({ volumes: [{ name: 'v', configMap: { name: 'settings' } }] }),
      /pod-needs-api: .*ConfigMap settings/,
    ],
    [
      'cannot project a Secret',
      ...withPod({ volumes: [{ name: 'v', projected: { sources: [{ secret: { name: 'keys' } }] } }] }),
      /Secret keys/,
    ],
    [
      'cannot take a variable from a Secret',
      ...withPod({}, { env: [{ name: 'A', valueFrom: { secretKeyRef: { name: 'keys', key: 'a' } } }] }),
      /Secret keys/,
    ],
    [
      'cannot take variables from a ConfigMap',
      ...withPod({}, { envFrom: [{ configMapRef: { name: 'settings' } }] }),
      /ConfigMap settings/,
    ],
    ['cannot have a pull secret', ...withPod({ imagePullSecrets: [{ name: 'registry' }] }), /Secret registry/],
    ['cannot have a service account', ...withPod({ serviceAccountName: 'helper' }), /service account helper/],
    [
      'cannot call a Service',
      ...withPod({}, { args: ['--server=https://kubernetes.default.svc'] }),
      /needs-cluster-network/,
    ],
    [
      'cannot call a ClusterIP',
      ...withPod({}, { env: [{ name: 'URL', value: '100.64.0.1:443' }] }),
      /needs-cluster-network/,
    ],
    [
      "may know the cluster's ranges and issuer",
      ...withPod({}, { args: ['--service-cidr=100.64.0.0/13', '--issuer=https://kubernetes.default.svc'] }),
    ],
    ['off the host network is warned of', ...withPod({ hostNetwork: false }), /warning pod-needs-network/],
    ['on the latest tag is warned of', ...withPod({}, { image: 'helper' }), /warning image-pulled-at-boot/],
    [
      "cannot take the API server's port",
      ...withPod({}, { ports: [{ containerPort: 6443 }] }),
      /port-conflict: helper and kube-apiserver/,
    ],
    ["cannot take etcd's port", ...withPod({}, { ports: [{ containerPort: 2379 }] }), /helper and etcd/],
    ['may take that port for UDP', ...withPod({}, { ports: [{ containerPort: 6443, protocol: 'UDP' }] })],
    [
      'needs the volumes that it mounts',
      ...withPod({}, { volumeMounts: [{ name: 'v', mountPath: '/v' }] }),
      /not among its volumes/,
    ],
    ['needs text for its arguments', ...withPod({}, { args: [8080] }), /Quote it/],
    [
      'needs a limit above its request',
      { apiServer: { resources: { requests: { memory: '2Gi' }, limits: { memory: '2G' } } } },
      {},
      /more memory than its limit/,
    ],
  ]);
});

describe('the manifests folder', () => {
  const backup = { ...pod(), metadata: { name: 'kube-apiserver', namespace: 'kube-system' } };
  expectFindings([
    [
      'takes no backup copy',
      ...manifest('kube-apiserver.yaml.old', backup),
      /pod-name-conflict: .*kube-apiserver.yaml.old/,
    ],
    [
      'takes no Deployment',
      ...manifest('a.yaml', { apiVersion: 'apps/v1', kind: 'Deployment' }),
      /holds Deployment, not a Pod/,
    ],
    ['takes no notes', ...manifest('README', 'Just notes.'), /not a Pod/],
    [
      'takes no two pods in a file',
      ...manifest('a.yaml', `${JSON.stringify(pod())}\n---\n${JSON.stringify(pod())}`),
      /holds 2 documents/,
    ],
    ['takes a dot file, which kubelet skips', ...manifest('.keep', '')],
    [
      'says when it cannot look',
      { files: [{ path: '/etc/kubernetes/manifests/a.yaml', s3Uri: 's3://b/a' }] },
      {},
      /notice not-checked/,
    ],
  ]);
});

describe('a server that the API server calls', () => {
  const webhook = (url) => ({ authentication: { webhook: { url } } });
  expectFindings([
    [
      'is not behind cluster DNS',
      webhook('https://login.auth.svc.cluster.local/x'),
      {},
      /needs-cluster-network: .*login.auth.svc.cluster.local/,
    ],
    ['is not behind a short Service name', webhook('https://login.auth.svc:8443/x'), {}, /needs-cluster-network/],
    ['is not a ClusterIP', webhook('https://100.64.3.4/x'), {}, /needs-cluster-network/],
    [
      'is no in-cluster issuer',
      { authentication: { oidc: { issuerUrl: 'https://dex.auth.svc', clientId: 'k' } } },
      {},
      /needs-cluster-network/,
    ],
    ['is no in-cluster proxy', { proxy: { url: 'http://squid.proxy.svc:3128' } }, {}, /needs-cluster-network/],
    ['may be outside', webhook('https://login.example.com/x'), {}],
    ['on loopback wants a pod', webhook('http://127.0.0.1:9001/hooks/authn'), {}, /warning webhook-doubtful/],
    [
      'may be a ClusterIP for audit events, with a warning',
      { audit: { webhook: { url: 'http://100.64.3.4/x' } } },
      {},
      /warning webhook-doubtful/,
    ],
  ]);
});

describe('a KMS socket', () => {
  const configuration = {
    apiVersion: 'apiserver.config.k8s.io/v1',
    kind: 'EncryptionConfiguration',
    resources: [
      {
        resources: ['secrets'],
        providers: [{ kms: { apiVersion: 'v2', name: 'aws', endpoint: 'unix:///var/run/kms/a.sock' } }],
      },
    ],
  };
  const plugin = (listen, spec = {}) =>
    pod(
      { volumes: [{ name: 'v', hostPath: { path: '/run/kms', type: 'DirectoryOrCreate' } }], ...spec },
      { args: [`--listen=${listen}`], volumeMounts: [{ name: 'v', mountPath: '/kms' }] },
    );
  const kms = (cluster, files = {}) => [
    { encryption: { configFile: 'e' }, ...cluster },
    { e: configuration, ...files },
  ];
  expectFindings([
    ['must be served', ...kms({}), /socket-unserved: .*\/var\/run\/kms\/a.sock, but nothing serves it/],
    ['may be served by a pod', ...kms({ staticPods: ['p'] }, { p: plugin('/kms/a.sock') })],
    [
      'may be served by a unit',
      ...kms({ units: [{ name: 'kms.service', content: '[Service]\nExecStart=/usr/bin/kms /run/kms/a.sock' }] }),
    ],
    [
      'is not served by a pod that listens elsewhere',
      ...kms({ staticPods: ['p'] }, { p: plugin('/kms/b.sock') }),
      /listens on another one/,
    ],
    [
      'is not served from the pod network',
      ...kms({ staticPods: ['p'] }, { p: plugin('/kms/a.sock', { hostNetwork: false }) }),
      [/pod-needs-network/, /error needs-cluster-network/],
    ],
  ]);
});
