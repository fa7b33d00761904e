/** The files that kube-apiserver reads. */
import { stringify } from 'yaml';

export const API = 'apiserver.config.k8s.io/v1';
const KEY = Buffer.alloc(32, 7).toString('base64');

export const named = (flag, content, more = {}) => [
  {
    apiServer: { flags: { [flag]: '/opt/a', ...more } },
    files: [{ path: '/opt/a', content: typeof content === 'string' ? content : stringify(content) }],
  },
  {},
];

const audit = (name, policy, refusal) => [
  `an audit policy ${name}`,
  { audit: { policyFile: 'a' } },
  { a: { apiVersion: 'audit.k8s.io/v1', kind: 'Policy', ...policy } },
  refusal,
];
const rule = (name, fields, refusal) => audit(name, { rules: [{ level: 'Metadata', ...fields }] }, refusal);

const encryption = (name, entry, refusal) => [
  `encryption ${name}`,
  { encryption: { configFile: 'a' }, providedPaths: ['/run/kms'] },
  {
    a: {
      apiVersion: API,
      kind: 'EncryptionConfiguration',
      resources: [{ resources: ['secrets'], providers: [{ identity: {} }], ...entry }],
    },
  },
  refusal,
];
const provider = (name, one, refusal) => encryption(name, { providers: [one] }, refusal);

const authentication = (name, jwt, refusal) => [
  `a provider ${name}`,
  { authentication: { configFile: 'a' } },
  {
    a: {
      apiVersion: API,
      kind: 'AuthenticationConfiguration',
      jwt: [jwt]
        .flat()
        .map((one) => ({ issuer: ISSUER, claimMappings: { username: { claim: 'sub', prefix: '' } }, ...one })),
    },
  },
  refusal,
];
const ISSUER = { url: 'https://127.0.0.1:1', audiences: ['k'] };

const admission = (name, plugins, refusal, more) => [
  `admission ${name}`,
  ...named('admission-control-config-file', { apiVersion: API, kind: 'AdmissionConfiguration', plugins }, more),
  refusal,
];
const podSecurity = (fields) => [
  {
    name: 'PodSecurity',
    configuration: {
      apiVersion: 'pod-security.admission.config.k8s.io/v1',
      kind: 'PodSecurityConfiguration',
      ...fields,
    },
  },
];

const CONFIG = {
  apiVersion: 'v1',
  kind: 'Config',
  clusters: [{ name: 'a', cluster: { server: 'https://127.0.0.1:1' } }],
  contexts: [{ name: 'a', context: { cluster: 'a' } }],
  'current-context': 'a',
};
const kubeconfig = (name, fields, refusal) => [
  `a kubeconfig ${name}`,
  ...named('audit-webhook-config-file', { ...CONFIG, ...fields }),
  refusal,
];
const cluster = (fields) => ({ clusters: [{ name: 'a', cluster: { server: 'https://127.0.0.1:1', ...fields } }] });

const imagePolicy = (name, fields, refusal) => {
  const configuration = { imagePolicy: { kubeConfigFile: '/etc/kubernetes/authn.config', ...fields } };
  const on = { 'enable-admission-plugins': 'ImagePolicyWebhook' };
  return admission(`with an image policy ${name}`, [{ name: 'ImagePolicyWebhook', configuration }], refusal, on);
};

export const API_SERVER_FILES = [
  ["a webhook's file without its mode", ...named('authorization-webhook-config-file', CONFIG), /needs Webhook in/],

  rule('with every field', {
    users: ['a'],
    verbs: ['get'],
    resources: [{ group: '', resources: ['pods'], resourceNames: ['a'] }],
    namespaces: [''],
    omitStages: ['Panic'],
  }),
  rule('with a field that is ignored', { user: ['a'] }),
  audit('in a removed version', { apiVersion: 'audit.k8s.io/v1beta1', rules: [{ level: 'None' }] }, /v1beta1/),
  audit('of another kind', { kind: 'AuditPolicy', rules: [{ level: 'None' }] }, /has the kind AuditPolicy/),
  audit('without a kind', { kind: undefined, rules: [{ level: 'None' }] }),
  audit('without rules', {}, /needs rules/),
  rule('with an unknown level', { level: 'metadata' }, /needs a level/),
  rule('with an unknown stage', { omitStages: ['Received'] }, /omitStages takes only/),
  rule('with a word for a list', { verbs: 'get' }, /must be a list/),
  rule('that mixes URLs and resources', { nonResourceURLs: ['/x'], namespaces: ['a'] }, /Split it/),
  rule('with a version in a group', { resources: [{ group: 'apps/v1' }] }, /API group/),

  encryption('with every local provider', {
    resources: ['secrets', '*.apps'],
    providers: [
      ...['aescbc', 'aesgcm', 'secretbox'].map((type) => ({ [type]: { keys: [{ name: 'a', secret: KEY }] } })),
      { identity: {} },
    ],
  }),
  provider(
    'with a key that is not base64',
    { aescbc: { keys: [{ name: 'a', secret: 'fill me in!' }] } },
    /is not base64/,
  ),
  provider(
    'with a short key',
    { secretbox: { keys: [{ name: 'a', secret: Buffer.alloc(16).toString('base64') }] } },
    /has 16 bytes, not 32/,
  ),
  provider('with a nameless key', { aesgcm: { keys: [{ secret: KEY }] } }, /needs name/),
  provider(
    'with two providers in one',
    { identity: {}, aesgcm: { keys: [{ name: 'a', secret: KEY }] } },
    /exactly one of/,
  ),
  provider('with an empty identity', { identity: null }, /exactly one of/),
  provider('with KMS v1', { kms: { name: 'a', endpoint: 'unix:///run/kms/a.sock' } }, /needs apiVersion: v2/),
  provider(
    'with a cache on KMS v2',
    { kms: { apiVersion: 'v2', name: 'a', endpoint: 'unix:///run/kms/a.sock', cachesize: 10 } },
    /cachesize/,
  ),
  encryption('with an unknown field', { provider: [] }, /Closest: providers/),
  encryption('of a bare star', { resources: ['*'] }, /not written as/),
  encryption('of overlapping resources', { resources: ['secrets', '*.'] }, /beside a wildcard/),

  [
    'OIDC with every option',
    {
      authentication: {
        oidc: {
          issuerUrl: ISSUER.url,
          clientId: 'k',
          usernameClaim: 'email',
          groupsClaim: 'g',
          groupsPrefix: 'o:',
          requiredClaims: { a: 'b' },
        },
      },
    },
    {},
  ],
  authentication('with expressions', {
    claimMappings: { username: { expression: 'claims.sub' }, uid: { claim: 'sub' } },
    userValidationRules: [{ expression: 'true' }],
  }),
  authentication('that grants a reserved group by name', {
    claimMappings: {
      username: { claim: 'sub', prefix: '' },
      groups: { expression: "claims.sub == 'root' ? ['system:masters'] : []" },
    },
  }),
  authentication('with a prefix for groups that it does not read', {
    claimMappings: { username: { claim: 'sub', prefix: '' }, groups: { prefix: 'oidc:' } },
  }),
  authentication(
    'with two sources of a uid',
    { claimMappings: { username: { claim: 'sub', prefix: '' }, uid: { claim: 'sub', expression: 'claims.sub' } } },
    /either claim or expression/,
  ),
  authentication('with capitals in its scheme', { issuer: { ...ISSUER, url: 'HTTPS://127.0.0.1:1' } }),
  authentication('over HTTP', { issuer: { ...ISSUER, url: 'http://127.0.0.1:1' } }, /must start with https/),
  authentication('without audiences', { issuer: { url: ISSUER.url } }, /needs audiences/),
  authentication('with two audiences and no policy', { issuer: { ...ISSUER, audiences: ['a', 'b'] } }, /MatchAny/),
  authentication(
    'with a CA that is no PEM',
    { issuer: { ...ISSUER, certificateAuthority: 'LS0t' } },
    /holds no PEM certificate/,
  ),
  authentication('without a prefix', { claimMappings: { username: { claim: 'sub' } } }, /needs a prefix/),
  authentication('with an unknown field', { claimMapping: {} }, /Closest: claimMappings/),
  authentication('that stands twice', [{}, {}], /each issuer once/),

  admission(
    'with pod security',
    podSecurity({
      defaults: { enforce: 'baseline', 'enforce-version': 'latest' },
      exemptions: { namespaces: ['kube-system'] },
    }),
  ),
  admission('with an unknown level', podSecurity({ defaults: { enforce: 'strict' } }), /to none of privileged/),
  admission('with an unknown field', podSecurity({ default: {} }), /Closest: defaults/),
  admission(
    'with no limits',
    [
      {
        name: 'EventRateLimit',
        configuration: { apiVersion: 'eventratelimit.admission.k8s.io/v1alpha1', kind: 'Configuration' },
      },
    ],
    /needs limits/,
    { 'enable-admission-plugins': 'EventRateLimit' },
  ),
  ['admission that is not YAML', ...named('admission-control-config-file', 'plugins: [\n'), /is not valid YAML/],

  kubeconfig('for a webhook', {}),
  kubeconfig('without a current context', { 'current-context': undefined }, /no current-context/),
  kubeconfig('with an unknown context', { 'current-context': 'b' }, /no context called b/),
  kubeconfig('with a CA that is not base64', cluster({ 'certificate-authority-data': '-----BEGIN' }), /must be base64/),
  kubeconfig(
    'with a CA file that nothing writes',
    cluster({ 'certificate-authority': 'ca.crt' }),
    /names \/opt\/ca.crt/,
  ),
  ['a token file with too few columns', ...named('token-auth-file', 'token,user\n'), /too few columns/],

  encryption('of a resource twice', { resources: ['secrets', 'secrets'] }, /beside a wildcard|stands twice/),
  authentication(
    'with a rule that stands twice',
    { userValidationRules: [{ expression: 'true' }, { expression: 'true' }] },
    /stands twice/,
  ),
  authentication(
    'with a required value beside an expression',
    { claimValidationRules: [{ expression: 'true', requiredValue: 'a' }] },
    /takes no requiredValue/,
  ),
  authentication(
    'with an extra key that has no domain',
    {
      claimMappings: {
        username: { claim: 'sub', prefix: '' },
        extra: [{ key: 'team', valueExpression: 'claims.team' }],
      },
    },
    /under a domain/,
  ),
  admission('with a wildcard for a namespace', podSecurity({ exemptions: { namespaces: ['kube-*'] } }), /no wildcard/),
  admission('without the settings of a plugin that is on', [], /no settings for ImagePolicyWebhook/, {
    'enable-admission-plugins': 'ImagePolicyWebhook',
  }),
  admission('with broken settings of a plugin that is off', [{ name: 'EventRateLimit', configuration: { limits: 1 } }]),
  admission(
    'with a quota on no resource',
    [
      {
        name: 'ResourceQuota',
        configuration: { apiVersion: API, kind: 'ResourceQuotaConfiguration', limitedResources: [{}] },
      },
    ],
    /needs resource/,
  ),

  imagePolicy('at its limits', { allowTTL: 1800, denyTTL: -1, retryBackoff: 300_000 }),
  imagePolicy('that remembers for too long', { denyTTL: 1801 }, /-1 to 1800/),
  imagePolicy('with a unit', { allowTTL: '50s' }, /whole number/),
];
