/** Where a pod may run. kubelet validates these fields of a static pod too. */
import { DNS_SUBDOMAIN, LABEL_VALUE, labels, labelSelector, QUALIFIED_NAME, requirement } from './metadata';
import { all, at, between, forbids, given, isSet, needs, oneOf, rule, text } from './rules';

const toleration = all(
  text('key', QUALIFIED_NAME),
  // Gt and Lt came with Kubernetes 1.35.
  oneOf('operator', 'Equal', 'Exists', 'Gt', 'Lt'),
  oneOf('effect', 'NoSchedule', 'PreferNoSchedule', 'NoExecute'),
  given(({ operator }) =>
    operator === 'Exists' ? forbids('value', 'with operator: Exists') : text('value', LABEL_VALUE),
  ),
  rule(({ key, operator }) => !isSet(key) && operator !== 'Exists' && 'needs a key, or operator: Exists'),
  given(({ effect }) => effect !== 'NoExecute' && forbids('tolerationSeconds', 'without effect: NoExecute')),
);

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const PREFERRED = 'preferredDuringSchedulingIgnoredDuringExecution';

const nodeTerm = at('matchExpressions.*', requirement('Gt', 'Lt'));
const podTerm = all(needs('topologyKey'), at('labelSelector|namespaceSelector', labelSelector));

const affinity = all(
  at(`nodeAffinity.${REQUIRED}`, needs('nodeSelectorTerms'), at('nodeSelectorTerms.*', nodeTerm)),
  at(`nodeAffinity.${PREFERRED}.*.preference`, nodeTerm),
  at(`podAffinity|podAntiAffinity.${REQUIRED}.*`, podTerm),
  at(`podAffinity|podAntiAffinity.${PREFERRED}.*`, needs('podAffinityTerm'), at('podAffinityTerm', podTerm)),
  at(`nodeAffinity|podAffinity|podAntiAffinity.${PREFERRED}.*`, needs('weight'), between('weight', 1, 100)),
);

export const scheduling = all(
  labels('nodeSelector'),
  at('tolerations.*', toleration),
  at('affinity', affinity),
  at(
    'topologySpreadConstraints.*',
    needs('maxSkew', 'topologyKey', 'whenUnsatisfiable'),
    between('maxSkew', 1),
    oneOf('whenUnsatisfiable', 'DoNotSchedule', 'ScheduleAnyway'),
  ),
  text('priorityClassName', DNS_SUBDOMAIN),
  oneOf('preemptionPolicy', 'PreemptLowerPriority', 'Never'),
);
