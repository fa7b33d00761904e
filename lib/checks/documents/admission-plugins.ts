/** The settings of the admission plugins that have any. */
import { type Mapping, select, selectWithKeys } from '../../spec/data';
import type { Key } from '../../spec/findings';
import { isDnsLabel, isDnsSubdomain } from '../../spec/kubernetes-names';
import { textAt } from '../pod-view';
import type { DocumentKind } from './judge';

type Rules = DocumentKind['rules'];

const EXEMPTIONS = { namespaces: isDnsLabel, runtimeClasses: isDnsSubdomain, usernames: Boolean };

const podSecurity: DocumentKind = {
  kind: 'PodSecurityConfiguration',
  apiVersions: ['v1', 'v1beta1', 'v1alpha1'].map((version) => `pod-security.admission.config.k8s.io/${version}`),
  rules(configuration, judge, at) {
    const levels = ['privileged', 'baseline', 'restricted'];
    for (const mode of ['enforce', 'audit', 'warn']) {
      const level = textAt(configuration, `defaults.${mode}`);
      if (level && !levels.includes(level)) judge.invalid(`sets PodSecurity's ${mode} to none of ${levels.join(', ')}`);
      if (!/^(latest|v1\.(0|[1-9]\d*)|)$/.test(textAt(configuration, `defaults.${mode}-version`)))
        judge.invalid(`sets PodSecurity's ${mode}-version to neither latest nor a version such as v1.34`);
    }
    for (const [list, isName] of Object.entries(EXEMPTIONS)) {
      judge.unique(configuration, `exemptions.${list}.*`, at);
      for (const [name, where] of selectWithKeys(configuration, `exemptions.${list}.*`)) {
        if (typeof name === 'string' && !isName(name))
          judge.invalid('must be one whole name, with no wildcard', [...at, ...where]);
      }
    }
  },
};

const eventRateLimit: DocumentKind = {
  kind: 'Configuration',
  apiVersions: ['eventratelimit.admission.k8s.io/v1alpha1'],
  lenient: true,
  rules(configuration, judge, at) {
    judge.require(configuration, at, 'limits');
    const visit = (limit: Mapping, where: Key) => {
      judge.require(limit, where, 'type', 'qps', 'burst');
      judge.choose(limit, where, 'type', ['Server', 'Namespace', 'User', 'SourceAndObject']);
      for (const field of ['qps', 'burst'].filter((one) => Number(limit[one] ?? 1) <= 0))
        judge.invalid('must be more than 0', [...where, field]);
      if (limit.type !== 'Server' && Number(limit.cacheSize) < 0)
        judge.invalid('cannot be negative', [...where, 'cacheSize']);
    };
    judge.each(configuration, 'limits.*', visit, at);
  },
};

const resourceQuota: DocumentKind = {
  kind: 'ResourceQuotaConfiguration',
  type: 'Configuration',
  apiVersions: ['apiserver.config.k8s.io/v1'],
  lenient: true,
  rules: (configuration, judge, at) =>
    judge.each(configuration, 'limitedResources.*', (one, where) => judge.require(one, where, 'resource'), at),
};

const webhookAdmission: DocumentKind = {
  kind: 'WebhookAdmissionConfiguration',
  type: 'WebhookAdmission',
  apiVersions: ['apiserver.config.k8s.io/v1'],
  lenient: true,
  rules: (configuration, judge, at) => judge.require(configuration, at, 'kubeConfigFile'),
};

/**
 * The longest times that ImagePolicyWebhook takes. They are seconds, except that the backoff is in milliseconds. -1
 * turns each off.
 */
const LONGEST_TIMES = { allowTTL: 1800, denyTTL: 1800, retryBackoff: 300_000 };

const imagePolicy: Rules = (configuration, judge, at) => {
  // Go's own JSON decoder reads this plugin's file, and it ignores case.
  if (!/"imagePolicy":\{.*"kubeConfigFile":"[^"]/i.test(JSON.stringify(configuration)))
    judge.invalid('needs imagePolicy.kubeConfigFile. Add it', at);
  const times = Object.fromEntries(Object.keys(LONGEST_TIMES).map((field) => [field, 'int64'] as const));
  judge.shape(configuration.imagePolicy, { ...times, defaultAllow: 'boolean', '*': 'any' }, [...at, 'imagePolicy']);
  for (const [field, most] of Object.entries(LONGEST_TIMES)) {
    const given = Number(select(configuration, `imagePolicy.${field}`)[0]);
    if (given < -1 || given > most) judge.invalid(`takes -1 to ${most}`, [...at, 'imagePolicy', field]);
  }
};

const asKind =
  (kind: DocumentKind): Rules =>
  (configuration, judge, at) =>
    judge.document(configuration, kind, at);

/** The alpha and beta versions of these files, which are still read, have kinds of other names. */
const unlessEarly =
  (rules: Rules): Rules =>
  (configuration, judge, at) =>
    /\/v1(alpha|beta)1$/.test(textAt(configuration, 'apiVersion')) ? undefined : rules(configuration, judge, at);

export const PLUGINS: Partial<Record<string, { isOnByDefault: boolean; rules: Rules }>> = {
  EventRateLimit: { isOnByDefault: false, rules: asKind(eventRateLimit) },
  ImagePolicyWebhook: { isOnByDefault: false, rules: imagePolicy },
  MutatingAdmissionWebhook: { isOnByDefault: true, rules: unlessEarly(asKind(webhookAdmission)) },
  PodSecurity: { isOnByDefault: true, rules: asKind(podSecurity) },
  ResourceQuota: { isOnByDefault: true, rules: unlessEarly(asKind(resourceQuota)) },
  ValidatingAdmissionWebhook: { isOnByDefault: true, rules: unlessEarly(asKind(webhookAdmission)) },
};
