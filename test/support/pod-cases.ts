/** Pods, with what the real kubelet makes of them. test/boot/long/static-pods.test.ts holds these verdicts to it. */
import { pod } from './projects';

const container = (fields) => pod({}, fields);
const metadata = (fields) => ({ ...pod(), metadata: { ...pod().metadata, ...fields } });
const ports = (...list) => container({ ports: list });
const probe = (fields) => container({ livenessProbe: fields });
const env = (...list) => container({ env: list });
const resources = (requests, limits) => container({ resources: { requests, limits } });
const security = (securityContext) => container({ securityContext });
const toleration = (fields) => pod({ tolerations: [fields] });
const init = (fields) => pod({ initContainers: [{ name: 'init', image: 'example.com/init:1', ...fields }] });
const volume = (source, mount) =>
  pod({ volumes: [{ name: 'v', ...source }] }, { volumeMounts: [{ name: 'v', mountPath: '/v', ...mount }] });
const nodeAffinity = (...matchExpressions) =>
  pod({
    affinity: {
      nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions }] } },
    },
  });

const TCP = { tcpSocket: { port: 80 } };
const EMPTY = { emptyDir: {} };

/** Each under the place that its finding names. */
export const INVALID_PODS = Object.entries({
  'metadata.name': [metadata({ name: 'Helper' }), metadata({ name: 'a_b' }), metadata({ name: 'a..b' })],
  'metadata needs name': [metadata({ name: undefined })],
  'metadata.namespace': [metadata({ namespace: 'a.b' })],
  'metadata.labels': [{ a: 1 }, { a: true }, { a: 'b c' }, { 'a/b/c': 'd' }, ['a']].map((labels) =>
    metadata({ labels }),
  ),
  'metadata.annotations': [metadata({ annotations: { a: 9090 } }), metadata({ annotations: { 'a b': 'c' } })],
  'spec needs containers': [pod({ containers: [] })],
  'spec.containers must be a list': [pod({ containers: pod().spec.containers[0] })],
  'spec.hostNetwork': [pod({ hostNetwork: 'true' })],
  'spec.restartPolicy': [pod({ restartPolicy: 'always' })],
  'spec.dnsPolicy': [pod({ dnsPolicy: 'ClusterFirstWithHostNetwork' })],
  dnsConfig: [pod({ dnsPolicy: 'None' }), pod({ dnsConfig: { nameservers: ['dns.example.com'] } })],
  'spec.hostAliases': [pod({ hostAliases: [{ ip: 'a', hostnames: ['a'] }] })],
  'spec.hostname': [pod({ hostname: 'a.b' })],
  'spec.activeDeadlineSeconds': [pod({ activeDeadlineSeconds: 0 })],
  'spec.ephemeralContainers': [pod({ ephemeralContainers: [{ name: 'a', image: 'a' }] })],
  shareProcessNamespace: [pod({ hostPID: true, shareProcessNamespace: true })],
  'spec.nodeSelector': [pod({ nodeSelector: { a: 'b c' } }), pod({ nodeSelector: { a: true } })],
  'spec.priorityClassName': [pod({ priorityClassName: 'High' })],
  'spec.tolerations[0]': [
    { operator: 'exists' },
    { effect: 'NoSchedule' },
    { key: 'a', effect: 'noSchedule' },
    { key: 'a', operator: 'Exists', value: 'b' },
    { key: 'a', tolerationSeconds: 5 },
  ].map(toleration),
  'matchExpressions[0]': [
    { key: 'a', operator: 'Equals', values: ['b'] },
    { key: 'a', operator: 'In' },
    { key: 'a', operator: 'Exists', values: ['b'] },
  ].map((one) => nodeAffinity(one)),
  'spec.topologySpreadConstraints': [pod({ topologySpreadConstraints: [{ maxSkew: 1, topologyKey: 'a' }] })],

  'containers[0].name': [container({ name: 'kms_plugin' }), container({ name: 'a.b' })],
  'containers[0] needs': [container({ name: undefined }), container({ image: undefined })],
  'containers[0] has the name': [init({ name: 'helper' })],
  'containers[0].command': [container({ command: '/bin/helper --v=2' })],
  'containers[0].args[0]': [container({ args: [80] }), container({ args: [{ '--a': 'b' }] })],
  imagePullPolicy: [container({ imagePullPolicy: 'ifNotPresent' })],
  terminationMessagePolicy: [container({ terminationMessagePolicy: 'Logs' })],
  'ports[0]': [
    { containerPort: '80' },
    { containerPort: 70_000 },
    { containerPort: 0 },
    { name: 'web' },
    { containerPort: 8080, hostPort: 80 },
    { containerPort: 80, protocol: 'tcp' },
    { containerPort: 80, name: 'prometheus-metrics' },
    { containerPort: 80, name: '80' },
    80,
  ].map((one) => ports(one)),
  'ports[1]': [ports({ containerPort: 80, name: 'a' }, { containerPort: 81, name: 'a' })],
  livenessProbe: [
    { periodSeconds: 5 },
    { httpget: { port: 80 } },
    { ...TCP, exec: { command: ['true'] } },
    { exec: {} },
    { exec: { command: 'true' } },
    { httpGet: { path: '/' } },
    { httpGet: { port: '${PORT}' } },
    { httpGet: { port: '8080' } },
    { httpGet: { port: 80, scheme: 'https' } },
    { httpGet: { port: 80, httpHeaders: [{ name: 'A b', value: 'c' }] } },
    { tcpSocket: { port: 0 } },
    { grpc: { port: 'web' } },
    { ...TCP, successThreshold: 2 },
    { ...TCP, periodSeconds: '5s' },
    { ...TCP, timeoutSeconds: -1 },
  ].map(probe),
  '[0].restartPolicy': [container({ restartPolicy: 'Always' }), init({ restartPolicy: 'Never' })],
  'preStop.sleep': [container({ lifecycle: { preStop: { sleep: { seconds: 0 } } } })],
  'initContainers[0].readinessProbe': [init({ readinessProbe: TCP })],
  'lifecycle.preStop': [container({ lifecycle: { preStop: { command: ['true'] } } })],
  'env[0]': [
    { name: 'A', value: 1 },
    { value: 'a' },
    { name: 'A=b' },
    { name: 'HTTP PROXY' },
    { name: '1A' },
    null,
    { name: 'A', value: 'a', valueFrom: { fieldRef: { fieldPath: 'spec.nodeName' } } },
    { name: 'A', valueFrom: {} },
    { name: 'A', valueFrom: { fieldRef: { fieldPath: 'status.hostIp' } } },
    'A=b',
  ].map((one) => env(one)),
  'containers[0].env must': [container({ env: { A: 'b' } })],
  resources: [
    resources({ memory: '100MB' }),
    resources({ memory: '1gi' }),
    resources({ cpu: -1 }),
    resources({ mem: '1Gi' }),
    resources({ cpu: 2 }, { cpu: '1500m' }),
    resources({ 'ephemeral-storage': '2Gi' }, { 'ephemeral-storage': '2G' }),
    resources({ 'nvidia.com/gpu': 1 }),
  ],
  securityContext: [
    security({ runAsUser: 'nobody' }),
    security({ runAsUser: -1 }),
    security({ privileged: true, allowPrivilegeEscalation: false }),
    security({ seccompProfile: { type: 'runtime/default' } }),
    security({ seccompProfile: { type: 'Localhost' } }),
    security({ capabilities: { drop: 'ALL' } }),
    pod({ securityContext: { sysctls: [{ name: 'net.core.somaxconn', value: '1024' }] } }),
  ],
  'volumes[0]': [
    volume({ hostPath: { path: '/var/log', type: 'directory' } }),
    volume({ hostPath: '/var/log' }),
    volume({ hostPath: { type: 'Directory' } }),
    volume({ hostPath: { path: '/var/log' }, ...EMPTY }),
    volume({ downwardAPI: { defaultMode: 644 } }),
    volume({ ...EMPTY, name: 'v_1' }, { name: 'v_1' }),
  ],
  'volumes[1]': [pod({ volumes: [0, 1].map(() => ({ name: 'v', ...EMPTY })) })],
  'volumeMounts[0]': [
    { name: 'w' },
    { mountPath: undefined },
    { subPath: '/a' },
    { subPath: '../a' },
    { subPath: 'a', subPathExpr: 'b' },
    { readOnly: 'true' },
    { mountPropagation: 'rshared' },
    { mountPropagation: 'Bidirectional' },
  ].map((mount) => volume(EMPTY, mount)),
}).flatMap(([place, pods]) => pods.map((one) => [place, one]));

export const VALID_PODS = [
  pod(),
  env({ name: 'A' }, { name: 'A' }),
  { ...metadata({ creationTimestamp: null, labels: { 'a.b/C_d': '', e: null } }), status: {} },
  metadata({ name: 'a.b-0', namespace: undefined, annotations: { 'Example.com/a': 'any text: 1' } }),
  pod({ restartPolicy: 'OnFailure', dnsPolicy: 'None', dnsConfig: { nameservers: ['10.0.0.2'] }, volumes: null }),
  pod({ hostAliases: [{ ip: '::1', hostnames: ['a.example.com'] }], priorityClassName: 'system-node-critical' }),
  toleration({ operator: 'Exists' }),
  toleration({ key: 'a', value: 'b', effect: 'NoExecute', tolerationSeconds: 0 }),
  nodeAffinity({ key: 'a', operator: 'Gt', values: ['1'] }, { key: 'b', operator: 'DoesNotExist' }),
  container({ imagePullPolicy: '', args: ['', '.'], resources: {} }),
  ports({ containerPort: 53, protocol: 'UDP', name: 'dns' }, { containerPort: 53, hostPort: 53, name: '9p-tcp' }),
  ports({ containerPort: 80, hostPort: 0 }),
  container({
    ports: [{ containerPort: 80, name: 'web' }],
    startupProbe: { httpGet: { port: 'web', scheme: 'HTTPS' } },
  }),
  container({
    readinessProbe: { grpc: { port: 80 }, successThreshold: 2 },
    livenessProbe: { ...TCP, successThreshold: 0 },
  }),
  container({ lifecycle: { preStop: { sleep: { seconds: 5 } } } }),
  init({ restartPolicy: 'Always', readinessProbe: TCP }),
  env({ name: 'a.b-c' }, { name: 'B', value: '', valueFrom: { fieldRef: { fieldPath: "metadata.labels['a']" } } }),
  env({ name: 'A', valueFrom: { resourceFieldRef: { resource: 'limits.cpu', divisor: 1 } } }),
  resources({ cpu: '700m', memory: '1e9' }, { cpu: 0.7, memory: '1Gi', 'nvidia.com/gpu': 1 }),
  security({ allowPrivilegeEscalation: false, capabilities: { add: ['SYS_ADMIN'] }, runAsUser: 0 }),
  volume({}),
  volume({ downwardAPI: { defaultMode: 0o644 } }),
  volume({ hostPath: { path: '/var/log', type: '' } }, { subPath: 'a..b', mountPropagation: 'HostToContainer' }),
];

/** kubelet takes these too, but not as they were meant. */
export const DOUBTFUL_PODS = [
  ['Closest: imagePullPolicy', container({ imagePullpolicy: 'Never' })],
  ['Closest: hostPath', volume({ hostpath: { path: '/var/log' } })],
  ['volumes[0].readOnly', volume({ ...EMPTY, readOnly: true })],
  ['spec.securityContext.privileged', pod({ securityContext: { privileged: true } })],
  ['the probe fails', probe({ httpGet: { port: 'web' } })],
  ['runAsNonRoot', pod({ securityContext: { runAsNonRoot: true } }, { securityContext: { runAsUser: 0 } })],
];
