/** One container, after `validateContainerCommon()` in Kubernetes's pkg/apis/core/validation. */
import { isMapping, select, selectStrings } from '../../spec/data';
import { isQualifiedName } from '../../spec/kubernetes-names';
import { parseQuantity } from '../../spec/values';
import { DNS_LABEL, DNS_SUBDOMAIN } from './metadata';
import { portsAndProbes } from './ports';
import {
  all,
  at,
  atMostOne,
  between,
  entries,
  exactlyOne,
  type Fault,
  faultOf,
  forbids,
  type Form,
  given,
  needs,
  oneOf,
  rule,
  text,
} from './rules';

const FIELDS = [
  ...['metadata.name', 'metadata.namespace', 'metadata.uid', 'spec.nodeName', 'spec.serviceAccountName'],
  ...['status.hostIP', 'status.hostIPs', 'status.podIP', 'status.podIPs'],
];
const FIELD_PATH: Form = [
  // spec.host is the old name of spec.nodeName.
  (path) => [...FIELDS, 'spec.host'].includes(path) || /^metadata\.(labels|annotations)\['.+'\]$/.test(path),
  `one of ${FIELDS.join(', ')}, metadata.labels['KEY']`,
];

const variable = all(
  needs('name'),
  text('name', [(name) => /^[ -<>-~]+$/.test(name), 'printable ASCII without =']),
  atMostOne('value', 'valueFrom'),
  at(
    'valueFrom',
    exactlyOne('fieldRef', 'resourceFieldRef', 'configMapKeyRef', 'secretKeyRef', 'fileKeyRef'),
    at('fieldRef', needs('fieldPath'), text('fieldPath', FIELD_PATH)),
    at('resourceFieldRef', needs('resource')),
    at('configMapKeyRef|secretKeyRef', needs('name', 'key'), text('name', DNS_SUBDOMAIN)),
  ),
);

const RESOURCE_NAME: Form = [
  (name) => /^(cpu|memory|ephemeral-storage|hugepages-.+)$/.test(name) || (name.includes('/') && isQualifiedName(name)),
  'cpu, memory, ephemeral-storage, hugepages-SIZE, or a name with a domain',
];

function amounts(value: unknown): Fault[] {
  const { requests, limits } = isMapping(value) ? value : {};
  const amountOf = (list: unknown, name: string) => parseQuantity(String(isMapping(list) && list[name]).trim());
  const names = [requests, limits].flatMap((list) => (isMapping(list) ? Object.keys(list) : []));
  return [...new Set(names)].flatMap((name) => {
    const [request, limit] = [amountOf(requests, name), amountOf(limits, name)];
    const isExact = name.startsWith('hugepages-') || (name.includes('/') && !name.includes('kubernetes.io/'));
    if (Math.min(request ?? 0, limit ?? 0) < 0) return faultOf(`has less than no ${name}. Drop the minus`);
    if (request === undefined) return [];
    if (isExact) return faultOf(request !== limit && `needs a limit of ${name} that equals its request`);
    // 700m is a hair more than 0.7 in binary.
    return faultOf(
      request > (limit ?? Infinity) * (1 + 1e-12) && `requests more ${name} than its limit. Raise the limit`,
    );
  });
}

export const resources = at('resources', entries('requests|limits', RESOURCE_NAME), amounts);

/** What a pod's security context shares with a container's. */
export const identityAndProfiles = all(
  between('runAsUser|runAsGroup|fsGroup', 0, 2 ** 31 - 1),
  at(
    'seccompProfile|appArmorProfile',
    needs('type'),
    oneOf('type', 'RuntimeDefault', 'Localhost', 'Unconfined'),
    given(({ type }) =>
      type === 'Localhost' ? needs('localhostProfile') : forbids('localhostProfile', 'without type: Localhost'),
    ),
  ),
);

const escalation = rule(
  (context) =>
    context.allowPrivilegeEscalation === false &&
    (context.privileged === true || selectStrings(context, 'capabilities.add.*').includes('CAP_SYS_ADMIN')) &&
    'cannot have allowPrivilegeEscalation: false while it is privileged or adds CAP_SYS_ADMIN. Drop one',
);

export const container = all(
  needs('name', 'image'),
  text('name', DNS_LABEL),
  oneOf('imagePullPolicy', 'Always', 'IfNotPresent', 'Never'),
  oneOf('terminationMessagePolicy', 'File', 'FallbackToLogsOnError'),
  oneOf('restartPolicy', 'Always', 'OnFailure', 'Never'),
  portsAndProbes,
  at('env.*', variable),
  at('envFrom.*', exactlyOne('configMapRef', 'secretRef'), at('configMapRef|secretRef', needs('name'))),
  resources,
  at('securityContext', identityAndProfiles, escalation, oneOf('procMount', 'Default', 'Unmasked')),
  given(
    (one) =>
      select(one, 'securityContext.privileged')[0] !== true &&
      text('volumeMounts.*.mountPropagation', [
        (mode) => mode !== 'Bidirectional',
        'None or HostToContainer, unless the container is privileged',
      ]),
  ),
);
