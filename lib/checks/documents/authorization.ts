import { type Mapping, selectStrings } from '../../spec/data';
import type { Key } from '../../spec/findings';
import { isDnsSubdomain } from '../../spec/kubernetes-names';
import { parseSeconds } from '../notations';
import { textAt } from '../pod-view';
import { type DocumentKind, isEmpty, type Judge } from './judge';

const TYPES = ['AlwaysAllow', 'AlwaysDeny', 'ABAC', 'Webhook', 'RBAC', 'Node'];
const LONGEST_TIMEOUT = 30;

export const authorization: DocumentKind = {
  kind: 'AuthorizationConfiguration',
  apiVersions: ['v1', 'v1beta1', 'v1alpha1'].map((version) => `apiserver.config.k8s.io/${version}`),

  rules(configuration, judge) {
    judge.require(configuration, [], 'authorizers');
    judge.unique(configuration, 'authorizers.*.name');
    const types = new Set<string>();
    judge.each(configuration, 'authorizers.*', (authorizer, at) => {
      const [type, name] = [textAt(authorizer, 'type'), textAt(authorizer, 'name')];
      judge.require(authorizer, at, 'type', 'name', ...(type === 'Webhook' ? ['webhook'] : []));
      judge.choose(authorizer, at, 'type', TYPES);
      if (type === 'Webhook') {
        if (name && !isDnsSubdomain(name))
          judge.invalid('must be in lower-case letters, digits and hyphens', [...at, 'name']);
        judge.each(authorizer, 'webhook', (webhook, where) => judgeWebhook(webhook, where, judge), at);
      } else if (types.has(type)) judge.invalid('repeats a type, which only Webhook may. Keep one', at);
      else if (authorizer.webhook != null) judge.invalid('has a webhook, but another type. Remove it', at);
      else if (name && TYPES.includes(type) && name !== type.toLowerCase())
        judge.invalid(`must be ${type.toLowerCase()}. Only a Webhook has a name of its own`, [...at, 'name']);
      types.add(type);
    });
    judgeRights(types, judge);
  },
};

function judgeRights(types: Set<string>, judge: Judge): void {
  if (types.has('AlwaysAllow')) {
    judge.report('access-wide-open', 'has AlwaysAllow, which lets everyone who can log in do anything. Remove it');
    return;
  }
  for (const [type, who] of Object.entries({ RBAC: 'controllers and joining nodes', Node: 'kubelets' })) {
    if (types.has(type) || types.size === 0) continue;
    // A webhook of the user's may grant the same rights.
    const code = types.has('Webhook') ? 'setting-doubtful' : 'setting-breaks-boot';
    judge.report(code, `has no authorizer of the type ${type}, from which ${who} have their rights. Add one`);
  }
}

function judgeWebhook(webhook: Mapping, at: Key, judge: Judge): void {
  const hasConditions = selectStrings(webhook, 'matchConditions.*.expression').length > 0;
  judge.require(webhook, at, 'timeout', 'subjectAccessReviewVersion', 'failurePolicy', 'connectionInfo');
  if (hasConditions) judge.require(webhook, at, 'matchConditionSubjectAccessReviewVersion');
  judge.choose(webhook, at, 'subjectAccessReviewVersion', ['v1', 'v1beta1']);
  judge.choose(webhook, at, 'matchConditionSubjectAccessReviewVersion', ['v1']);
  judge.choose(webhook, at, 'failurePolicy', ['NoOpinion', 'Deny']);

  const seconds = (field: string) => parseSeconds(textAt(webhook, field)) ?? NaN;
  if (seconds('timeout') <= 0 || seconds('timeout') > LONGEST_TIMEOUT)
    judge.invalid(`must be more than 0, and ${LONGEST_TIMEOUT}s at most`, [...at, 'timeout']);
  for (const field of ['authorizedTTL', 'unauthorizedTTL'].filter((one) => seconds(one) < 0))
    judge.invalid('cannot be negative', [...at, field]);

  const connection = (info: Mapping, where: Key) => {
    // The other type, InClusterConfig, is for API servers that run as ordinary pods.
    judge.choose(info, where, 'type', ['KubeConfigFile']);
    judge.require(info, where, 'type', 'kubeConfigFile');
  };
  judge.each(webhook, 'connectionInfo', connection, at);
  judge.each(webhook, 'matchConditions.*', (condition, where) => judge.require(condition, where, 'expression'), at);
  judge.unique(webhook, 'matchConditions.*.expression', at);
  if (!isEmpty(webhook.matchConditions))
    judge.report('not-checked', 'has CEL expressions, which only the API server can compile');
}
