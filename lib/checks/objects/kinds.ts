/** What the API server asks of the built-in kinds that add-ons usually hold. */
import { isMapping, select, selectStrings } from '../../spec/data';
import { isDnsSubdomain } from '../../spec/kubernetes-names';
import { DNS_LABEL, DNS_SUBDOMAIN, labels, labelsAndAnnotations, labelSelector } from './metadata';
import { byPort, portName, portNumber, protocol } from './ports';
import {
  all,
  at,
  atMostOne,
  between,
  entries,
  exactlyOne,
  faultOf,
  forbids,
  type Form,
  given,
  isSet,
  needs,
  oneOf,
  type Rule,
  rule,
  spec,
  text,
  unique,
} from './rules';
import { WORKLOADS } from './workloads';

const DATA_KEY: Form = [
  (key) => /^(?!\.$|\.\.)[-.\w]{1,253}$/.test(key),
  'letters, digits, dots, hyphens and underscores',
];

const service = spec(
  oneOf('type', 'ClusterIP', 'NodePort', 'LoadBalancer', 'ExternalName'),
  given(({ type, clusterIP }) =>
    type === 'ExternalName' ? needs('externalName') : clusterIP !== 'None' && needs('ports'),
  ),
  given((one) => select(one, 'ports.*').length > 1 && at('ports.*', needs('name'))),
  given(
    ({ type = 'ClusterIP' }) =>
      type === 'ClusterIP' &&
      at(
        'ports.*',
        rule(({ nodePort }) => Boolean(nodePort) && 'has a nodePort. Set type: NodePort'),
      ),
  ),
  at(
    'ports.*',
    needs('port'),
    portNumber('port'),
    between('targetPort', 0, 65_535),
    portName('targetPort'),
    protocol,
    text('name', DNS_LABEL),
  ),
  unique('ports.*', 'name'),
  unique('ports.*', 'port and protocol', byPort('port')),
  labels('selector'),
  oneOf('externalTrafficPolicy|internalTrafficPolicy', 'Cluster', 'Local'),
);

const role = at(
  'rules.*',
  needs('verbs'),
  given(({ nonResourceURLs }) => !isSet(nonResourceURLs) && needs('apiGroups', 'resources')),
);

const binding = (...roles: string[]) =>
  all(
    needs('roleRef'),
    at('roleRef', needs('kind', 'name'), oneOf('kind', ...roles), oneOf('apiGroup', 'rbac.authorization.k8s.io')),
    at(
      'subjects.*',
      needs('kind', 'name'),
      oneOf('kind', 'ServiceAccount', 'User', 'Group'),
      given(({ kind }) => kind === 'ServiceAccount' && forbids('apiGroup', 'for a ServiceAccount')),
    ),
  );

const definition = all(
  spec(
    needs('group', 'names', 'scope', 'versions'),
    at('names', needs('kind', 'plural')),
    oneOf('scope', 'Namespaced', 'Cluster'),
    at('versions.*', needs('name', 'schema')),
  ),
  given((one) => {
    const parts = ['spec.names.plural', 'spec.group'].flatMap((path) => selectStrings(one, path));
    return parts.length === 2 && oneOf('metadata.name', parts.join('.'));
  }),
);

const accessModes = all(
  needs('accessModes'),
  oneOf('accessModes.*', 'ReadWriteOnce', 'ReadOnlyMany', 'ReadWriteMany', 'ReadWriteOncePod'),
);

const webhooks = at(
  'webhooks.*',
  needs('name', 'clientConfig', 'sideEffects', 'admissionReviewVersions'),
  oneOf('failurePolicy', 'Ignore', 'Fail'),
  at('clientConfig', exactlyOne('url', 'service')),
);

/** The kinds whose name is a DNS subdomain. */
const NAMED_LIKE_DNS: Partial<Record<string, Rule>> = {
  ...WORKLOADS,
  ServiceAccount: all(),
  ConfigMap: entries('data|binaryData', DATA_KEY),
  Secret: entries('data|stringData', DATA_KEY),
  CustomResourceDefinition: definition,
  MutatingWebhookConfiguration: webhooks,
  ValidatingWebhookConfiguration: webhooks,
  NetworkPolicy: at('spec', at('podSelector', labelSelector), oneOf('policyTypes.*', 'Ingress', 'Egress')),
  Ingress: spec(
    at(
      'rules.*.http.paths.*',
      needs('pathType', 'backend'),
      oneOf('pathType', 'Exact', 'Prefix', 'ImplementationSpecific'),
      at('backend', exactlyOne('service', 'resource'), at('service', needs('name', 'port'))),
    ),
  ),
  HorizontalPodAutoscaler: spec(needs('scaleTargetRef', 'maxReplicas'), between('maxReplicas', 1)),
  PersistentVolume: spec(accessModes, needs('capacity')),
  PersistentVolumeClaim: spec(accessModes, needs('resources'), at('resources', needs('requests'))),
  StorageClass: all(
    needs('provisioner'),
    oneOf('reclaimPolicy', 'Delete', 'Retain'),
    oneOf('volumeBindingMode', 'Immediate', 'WaitForFirstConsumer'),
  ),
  PriorityClass: given(
    (one) => !selectStrings(one, 'metadata.name')[0]?.startsWith('system-') && between('value', -(2 ** 31), 1e9),
  ),
};

/** The labels' keys have dots, so no path leads to them. */
const securityLevels: Rule = (labels) =>
  Object.entries(isMapping(labels) ? labels : {}).flatMap(([key, level]) => {
    const isLevel = /^pod-security\.kubernetes\.io\/(enforce|audit|warn)$/.test(key);
    const isWrong = isLevel && !/^(privileged|baseline|restricted)$/.test(String(level));
    return faultOf(isWrong && 'must be one of privileged, baseline, restricted', [key]);
  });

const named = (form: Form, ...rules: Rule[]) => all(text('metadata.name', form), ...rules);

const OTHERS: Partial<Record<string, Rule>> = {
  Namespace: named(DNS_LABEL, at('metadata.labels', securityLevels)),
  Service: named(DNS_LABEL, service),
  Role: role,
  ClusterRole: role,
  RoleBinding: binding('Role', 'ClusterRole'),
  ClusterRoleBinding: all(
    binding('ClusterRole'),
    at(
      'subjects.*',
      given(({ kind }) => kind === 'ServiceAccount' && needs('namespace')),
    ),
  ),
  PodDisruptionBudget: at('spec', atMostOne('minAvailable', 'maxUnavailable'), at('selector', labelSelector)),
};

/** A CronJob's name leaves room for the time in its Jobs' names. */
const CRON_JOB_NAME: Form = [
  (name) => isDnsSubdomain(name) && name.length <= 52,
  DNS_SUBDOMAIN[1].replace('253', '52'),
];

/** kubectl cannot apply an object without a name, of whatever kind. */
export const anyObject = all(
  needs('metadata'),
  at('metadata', needs('name'), text('name', [(name) => !/[/%]|^\.\.?$/.test(name), 'a name without / and %'])),
);

/** The rules of a kind, which the release has to have. */
export function rulesOf(kind: string): Rule {
  const likeDns = NAMED_LIKE_DNS[kind];
  const own = likeDns ? named(kind === 'CronJob' ? CRON_JOB_NAME : DNS_SUBDOMAIN, likeDns) : OTHERS[kind];
  const namespace = isNamespaced(kind) ? text('namespace', DNS_LABEL) : all();
  return all(anyObject, at('metadata', namespace, labelsAndAnnotations), own ?? all());
}

/** Whether a kind is known to be namespaced. It is false for rare kinds too. */
export function isNamespaced(kind: string): boolean {
  const usual = /^(Service(Account)?|ConfigMap|Secret|Role(Binding)?|Ingress|NetworkPolicy|LimitRange|ResourceQuota)$/;
  return Object.hasOwn(WORKLOADS, kind) || usual.test(kind) || /(Claim|Budget|Autoscaler)$/.test(kind);
}
