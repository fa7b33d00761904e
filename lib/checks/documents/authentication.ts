import { HEALTH_PATHS } from '../../plan/features/authentication-config';
import { RESERVED_CLAIM, SYSTEM_PREFIX } from '../../plan/features/reserved-claims';
import { type Mapping, select, selectMappings, selectStrings } from '../../spec/data';
import type { Key } from '../../spec/findings';
import { isDnsSubdomain } from '../../spec/kubernetes-names';
import { isDeployTime } from '../../spec/placeholders';
import { textAt } from '../pod-view';
import { type DocumentKind, isEmpty, type Judge } from './judge';
import { judgeRoots } from './pem';

const UNIQUE = [
  ...['claim', 'expression'].map((field) => `claimValidationRules.*.${field}`),
  'userValidationRules.*.expression',
  'claimMappings.extra.*.key',
];

export const authentication: DocumentKind = {
  kind: 'AuthenticationConfiguration',
  apiVersions: ['v1', 'v1beta1', 'v1alpha1'].map((version) => `apiserver.config.k8s.io/${version}`),

  rules(configuration, judge) {
    judge.each(configuration, 'anonymous', (anonymous, at) => {
      const paths = selectStrings(anonymous, 'conditions.*.path');
      const closed = HEALTH_PATHS.filter((path) => path !== '/healthz' && !paths.includes(path));
      if (anonymous.enabled !== true || (paths.length > 0 && closed.length > 0)) {
        judge.invalid(
          'keeps the probes and the load balancer from /livez and /readyz. Admit both, or remove the block',
          at,
        );
      } else if (paths.length === 0) {
        judge.report(
          'access-wide-open',
          'admits anonymous requests to every path. Add conditions, or remove the block',
          at,
        );
      }
    });

    // Tokens of these issuers would be taken for service accounts'.
    const taken = judge.flags.filter(({ name }) => name === 'service-account-issuer').map(({ value }) => value);
    judge.each(configuration, 'jwt.*', (provider, at) => {
      judge.require(provider, at, 'issuer', 'claimMappings');
      judge.each(provider, 'issuer', (issuer, where) => judgeIssuer(issuer, taken, where, judge), at);
      judgeClaims(provider, at, judge);
    });
    if (hasUsersExpressions(configuration))
      judge.report('not-checked', 'has CEL expressions, which only the API server can compile');
  },
};

function hasUsersExpressions(configuration: Mapping): boolean {
  const rules = selectMappings(configuration, 'jwt.*.userValidationRules.*');
  const parts = [
    select(configuration, 'jwt.*.claimValidationRules'),
    select(configuration, 'jwt.*.claimMappings'),
    rules.filter(({ message }) => message !== RESERVED_CLAIM),
  ];
  return JSON.stringify(parts).includes('xpression":');
}

function judgeIssuer(issuer: Mapping, taken: string[], at: Key, judge: Judge): void {
  judge.require(issuer, at, 'url', 'audiences');
  for (const field of ['url', 'discoveryURL']) {
    const url = textAt(issuer, field);
    if (url && !isDeployTime(url) && !/^https:\/\/[^/?#@\s]+(\/[^?#]*)?$/i.test(url)) {
      judge.invalid('must start with https://, and have no user, query or fragment', [...at, field]);
    }
  }
  const url = textAt(issuer, 'url');
  if (taken.includes(url))
    judge.invalid("is another provider's too, or the service accounts'. Give each issuer once", [...at, 'url']);
  if (url && issuer.discoveryURL === url) judge.invalid('has a discoveryURL that equals its url. Remove it', at);
  taken.push(url);

  const audiences = selectStrings(issuer, 'audiences.*');
  if (audiences.includes('') || new Set(audiences).size < audiences.length)
    judge.invalid('has an empty or repeated audience. Correct it', at);
  if (!(audiences.length > 1 ? ['MatchAny'] : ['MatchAny', '']).includes(textAt(issuer, 'audienceMatchPolicy'))) {
    judge.invalid('needs audienceMatchPolicy: MatchAny', at);
  }
  judge.choose(issuer, at, 'egressSelectorType', ['controlplane', 'cluster']);
  const roots = textAt(issuer, 'certificateAuthority');
  if (roots) judgeRoots(judge, roots, [...at, 'certificateAuthority']);
}

function judgeClaims(provider: Mapping, at: Key, judge: Judge): void {
  const oneWay = (mapping: Mapping, where: Key) => {
    if (isEmpty(mapping.claim) === isEmpty(mapping.expression))
      judge.invalid('needs either claim or expression', where);
  };
  judge.each(provider, 'claimMappings', (mappings, where) => judge.require(mappings, where, 'username'), at);
  const validation = (rule: Mapping, where: Key) => {
    oneWay(rule, where);
    const [way, misplaced] = isEmpty(rule.claim) ? ['expression', 'requiredValue'] : ['claim', 'message'];
    if (!isEmpty(rule[misplaced])) judge.invalid(`takes no ${misplaced} beside ${way}. Remove it`, where);
  };
  judge.each(provider, 'claimValidationRules.*', validation, at);
  for (const path of UNIQUE) judge.unique(provider, path, at);
  judge.each(provider, 'userValidationRules.*', (rule, where) => judge.require(rule, where, 'expression'), at);
  judge.each(provider, 'claimMappings.extra.*', (extra, where) => judgeExtra(extra, where, judge), at);

  for (const name of ['username', 'groups', 'uid']) {
    const visit = (mapping: Mapping, where: Key) => {
      if (name === 'username' || !isEmpty(mapping.claim)) oneWay(mapping, where);
      else if (isEmpty(mapping.expression) && !isEmpty(mapping.prefix))
        judge.report('document-field-ignored', 'has a prefix but no claim, so logins get no groups. Add claim', where);
      const hasPrefix = select(mapping, 'prefix').length > 0;
      if (name !== 'uid' && !isEmpty(mapping.claim) && !hasPrefix)
        judge.invalid('needs a prefix beside its claim; "" is none', where);
      if (!isEmpty(mapping.expression) && hasPrefix)
        judge.invalid('takes no prefix beside an expression. Remove it', where);
      if (textAt(mapping, 'prefix').startsWith(SYSTEM_PREFIX)) {
        const message = `has a prefix that starts with ${SYSTEM_PREFIX}, so its logins would be refused. Choose another`;
        judge.report('identity-reserved', message, where);
      }
    };
    judge.each(provider, `claimMappings.${name}`, visit, at);
  }
}

function judgeExtra(extra: Mapping, at: Key, judge: Judge): void {
  judge.require(extra, at, 'key', 'valueExpression');
  const key = textAt(extra, 'key');
  const [, domain = ''] = /^([^/]+)\/[^A-Z\s]+$/.exec(key) ?? [];
  if (key && (!isDnsSubdomain(domain) || /(^|\.)(k8s|kubernetes)\.io$/.test(domain)))
    judge.invalid('must be in lower case, under a domain of your own, such as example.com/team', [...at, 'key']);
}
