/** Add-on objects, with what the agent's apply makes of them. test/boot/long/objects.test.ts holds these verdicts to it. */
import { pod } from './projects';

export const object = (apiVersion, kind, fields = {}, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name: 'web', ...metadata },
  ...fields,
});

const labels = { app: 'web' };
const template = (spec, container) => ({ metadata: { labels }, spec: pod(spec, container).spec });
export const workload = (kind, spec, metadata) =>
  object('apps/v1', kind, { spec: { selector: { matchLabels: labels }, template: template(), ...spec } }, metadata);

const deployment = (spec) => workload('Deployment', spec);
const withContainer = (container, spec) => deployment({ template: template(spec, container) });
const selecting = (...matchExpressions) => deployment({ selector: { matchExpressions } });
const configMap = (fields, metadata) => object('v1', 'ConfigMap', fields, metadata);
const service = (spec, metadata) => object('v1', 'Service', { spec: { ports: [{ port: 80 }], ...spec } }, metadata);
const rbac = (kind, fields, metadata) => object('rbac.authorization.k8s.io/v1', kind, fields, metadata);
const binding = (kind, subject, roleRef) =>
  rbac(kind, { roleRef: { kind: 'ClusterRole', name: 'view', ...roleRef }, subjects: [{ name: 'a', ...subject }] });
const jobSpec = { template: template({ restartPolicy: 'Never' }) };
const cronJob = (spec, metadata) =>
  object('batch/v1', 'CronJob', { spec: { schedule: '0 4 * * *', jobTemplate: { spec: jobSpec }, ...spec } }, metadata);
const ingress = (path) =>
  object('networking.k8s.io/v1', 'Ingress', {
    spec: {
      rules: [{ http: { paths: [{ path: '/', backend: { service: { name: 'a', port: { number: 80 } } }, ...path }] } }],
    },
  });
const definition = (name, version) => {
  const schema = { openAPIV3Schema: { type: 'object', properties: { a: { type: 'string', default: 'b' } } } };
  const versions = [{ name: 'v1', served: true, storage: true, schema, ...version }];
  const spec = { group: 'example.com', scope: 'Cluster', names: { kind: 'Thing', plural: 'things' }, versions };
  return object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', { spec }, { name });
};
const claim = (spec) => ({ accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, ...spec });
const webhook = (fields) =>
  object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', {
    webhooks: [
      {
        name: 'a.example.com',
        clientConfig: { url: 'https://example.com' },
        sideEffects: 'None',
        admissionReviewVersions: ['v1'],
        ...fields,
      },
    ],
  });
const list = (...items) => ({ apiVersion: 'v1', kind: 'List', items });

/** Each under words of its finding. */
export const INVALID_OBJECTS = Object.entries({
  'needs name': [configMap({}, { name: undefined, generateName: 'a-' }), list(configMap({}, { name: undefined }))],
  'needs metadata': [{ apiVersion: 'example.com/v1', kind: 'Thing' }],
  'needs apiVersion and kind': [list({ kind: 'ConfigMap', metadata: { name: 'a' } })],
  'Use policy/v1.': [object('policy/v1beta1', 'PodDisruptionBudget')],
  'Use networking.k8s.io/v1.': ['extensions/v1beta1', 'networking.k8s.io/v1beta1'].map((one) => object(one, 'Ingress')),
  'Use apps/v1.': ['v1', 'app/v1', 'apps', 'apps/v1beta2'].map((apiVersion) => ({ ...deployment(), apiVersion })),
  'Use autoscaling/v2.': [object('autoscaling/v2beta2', 'HorizontalPodAutoscaler')],
  'Use v1.': [object('core/v1', 'ConfigMap')],
  PodSecurity: [object('policy/v1beta1', 'PodSecurityPolicy')],
  'Closest: ConfigMap': [object('v1', 'Configmap'), object('v1', 'configmap')],
  'runtime-config': [object('coordination.k8s.io/v1beta1', 'LeaseCandidate')],
  'format of a file': [object('kubeadm.k8s.io/v1beta4', 'ClusterConfiguration')],
  'metadata.name must': [
    configMap({}, { name: 'Web' }),
    configMap({}, { name: 1 }),
    service({}, { name: 'a.b' }),
    object('v1', 'Namespace', {}, { name: 'a.b' }),
    rbac('Role', {}, { name: 'a/b' }),
    cronJob({}, { name: 'a'.repeat(53) }),
    definition('thing.example.com'),
  ],
  'metadata.labels': [configMap({}, { labels: { version: 1.5 } }), configMap({}, { labels: { chart: 'a+b' } })],
  'metadata.namespace': [configMap({}, { namespace: 'Kube-System' })],
  'is not a known field': [configMap({ spec: {} }), deployment({ replica: 2 }), withContainer({ port: 80 })],
  'data.a': [
    configMap({ data: { a: 1 } }),
    configMap({ data: { 'a/b': '' } }),
    object('v1', 'Secret', { data: { a: 'b!' } }),
  ],

  'spec.replicas': [deployment({ replicas: '2' }), deployment({ replicas: -1 })],
  selector: [
    deployment({ selector: undefined }),
    deployment({ selector: {} }),
    deployment({ selector: labels }),
    workload('DaemonSet', { selector: { matchLabels: { app: 'other' } } }),
    selecting({ key: 'app', operator: 'NotIn', values: ['web'] }),
    selecting({ key: 'tier', operator: 'Exists' }),
  ],
  'spec.strategy': [{ type: 'Rolling' }, { type: 'Recreate', rollingUpdate: {} }].map((strategy) =>
    deployment({ strategy }),
  ),
  'spec.updateStrategy': [workload('DaemonSet', { updateStrategy: { type: 'Recreate' } })],
  restartPolicy: [deployment(jobSpec), object('batch/v1', 'Job', { spec: { template: template() } })],
  'template.spec.containers[0]': [
    withContainer({ image: undefined }),
    withContainer({ livenessProbe: { periodSeconds: 5 } }),
    withContainer({ ports: [{ containerPort: 80, hostPort: 81 }] }),
    withContainer({ ports: [80, 80].map((containerPort) => ({ containerPort })) }, { hostNetwork: false }),
    withContainer({ env: [{ name: 'A' }, { name: 'A' }] }),
    withContainer({ env: [{ name: 'A', valueFrom: { secretKeyRef: { name: 'a' } } }] }),
    withContainer({ envFrom: [{ prefix: 'A' }] }),
    withContainer({ volumeMounts: [{ name: 'v', mountPath: '/v' }] }),
  ],
  'template.spec.volumes[0]': [{ secret: {} }, { configMap: { name: 'a', items: [{ key: 'a' }] } }].map((source) =>
    withContainer({}, { volumes: [{ name: 'v', ...source }] }),
  ),
  'spec.schedule': [cronJob({ schedule: '0 0 4 * * *' }), cronJob({ schedule: 'daily' })],

  'spec.type': [service({ type: 'Nodeport' })],
  'spec needs ports': [service({ ports: undefined })],
  'spec.ports': [
    [{ port: 80 }, { port: 443 }],
    [{ targetPort: 80 }],
    [{ port: 80, targetPort: '8080' }],
    [{ port: 80, protocol: 'HTTP' }],
    [{ port: 80, nodePort: 30_080 }],
    ['a', 'b'].map((name) => ({ name, port: 80 })),
  ].map((ports) => service({ ports })),
  'spec.selector': [service({ selector: { matchLabels: labels } })],
  'network.serviceCidr': [service({ clusterIP: '10.96.0.10' })],

  'rules[0]': [
    { apiGroups: [''], resources: ['pods'] },
    { resources: ['pods'], verbs: ['get'] },
  ].map((one) => rbac('ClusterRole', { rules: [one] })),
  roleRef: [binding('ClusterRoleBinding', { kind: 'User' }, { kind: 'Role' }), rbac('RoleBinding')],
  'subjects[0]': [
    binding('ClusterRoleBinding', { kind: 'ServiceAccount' }),
    binding('RoleBinding', { kind: 'user' }),
    binding('RoleBinding', { kind: 'ServiceAccount', apiGroup: 'rbac.authorization.k8s.io' }),
  ],
  minAvailable: [object('policy/v1', 'PodDisruptionBudget', { spec: { minAvailable: 1, maxUnavailable: 1 } })],
  pathType: [ingress()],
  backend: [ingress({ pathType: 'Prefix', backend: { service: { name: 'a' } } })],
  baseline: [object('v1', 'Namespace', {}, { labels: { 'pod-security.kubernetes.io/enforce': 'none' } })],
  'needs schema': [definition('things.example.com', { schema: undefined })],
  accessModes: [object('v1', 'PersistentVolumeClaim', { spec: claim({ accessModes: ['RWO'] }) })],
  reclaimPolicy: [object('storage.k8s.io/v1', 'StorageClass', { provisioner: 'a', reclaimPolicy: 'Recycle' })],
  'value must': [object('scheduling.k8s.io/v1', 'PriorityClass', { value: 2_000_000_000 })],
  'webhooks[0]': [
    webhook({ sideEffects: undefined }),
    webhook({ clientConfig: { url: 'https://a', caBundle: '${CA}' } }),
  ],
}).flatMap(([words, objects]) => objects.map((one) => [words, one]));

export const VALID_OBJECTS = [
  configMap({ data: { '.a_B-c': '', d: null } }, { creationTimestamp: null, namespace: 'kube-system' }),
  object('v1', 'Secret', { data: { a: 'YQ==' }, stringData: { b: 'c' } }),
  list(configMap(), object('v1', 'ServiceAccount')),
  { apiVersion: 'v1', kind: 'ConfigMapList', items: [{ metadata: { name: 'a' } }] },
  { ...deployment({ replicas: 0, strategy: { rollingUpdate: { maxSurge: '25%', maxUnavailable: 0 } } }), status: {} },
  selecting({ key: 'app', operator: 'In', values: ['web'] }, { key: 'tier', operator: 'DoesNotExist' }),
  withContainer({ ports: [{ containerPort: 53 }, { containerPort: 53, protocol: 'UDP' }], env: [{ name: '1 a' }] }),
  workload('StatefulSet', {
    template: template({}, { volumeMounts: [{ name: 'data', mountPath: '/data' }] }),
    volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim() }],
  }),
  object('batch/v1', 'Job', { spec: jobSpec }),
  ...['*/5 * * * MON', '@daily', '@every 1h30m'].map((schedule) => cronJob({ schedule })),
  service({ clusterIP: 'None', ports: undefined }),
  service({ clusterIP: '100.64.0.53', ports: [{ port: 80, targetPort: 'web', nodePort: 0 }] }),
  service({ type: 'ExternalName', externalName: 'example.com', ports: undefined }),
  service({ type: 'NodePort', ports: [{ port: 80, targetPort: 0, nodePort: 30_080 }] }),
  rbac(
    'ClusterRole',
    { rules: [{ nonResourceURLs: ['/metrics'], verbs: ['get'] }] },
    { name: 'system:Web', namespace: 'a' },
  ),
  binding('RoleBinding', { kind: 'ServiceAccount', apiGroup: '' }),
  object('policy/v1', 'PodDisruptionBudget', { spec: { maxUnavailable: 0, selector: {} } }),
  object('networking.k8s.io/v1', 'NetworkPolicy', { spec: { podSelector: {}, policyTypes: ['Ingress'] } }),
  ingress({ pathType: 'Prefix' }),
  definition('things.example.com'),
  webhook(),
];
