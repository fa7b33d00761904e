import { parseInteger } from '../notations';
import { absence } from './names';
import { allOf, between, each, excludes, oneOf, port, type Relation, type Rules, takes, zeroOr } from './rule';
import { parsePortRange } from './types';

const AUDIT_MODES = ['batch', 'blocking', 'blocking-strict'];

/** Authorization modes, each with the flag that it cannot do without and that is useless without it. */
const MODE_FILES = { Webhook: 'authorization-webhook-config-file', ABAC: 'authorization-policy-file' };

const authorizationModes: Relation = (settings) => {
  for (const [mode, file] of Object.entries(settings.given('authorization-mode')?.value ? MODE_FILES : {})) {
    const isOn = settings.list('authorization-mode').includes(mode);
    if (isOn && !settings.given(file))
      settings.conflict('authorization-mode', `has ${mode}, which needs --${file}. Add it`);
    if (!isOn && settings.given(file)) settings.conflict(file, `needs ${mode} in --authorization-mode. Add it`);
  }
};

/** These plugins have no defaults. */
export const CONFIGURED_PLUGINS = ['EventRateLimit', 'ImagePolicyWebhook'];

const admissionPlugins: Relation = (settings) => {
  const enabled = settings.list('enable-admission-plugins');
  for (const plugin of settings.list('disable-admission-plugins').filter((one) => enabled.includes(one)))
    settings.conflict('disable-admission-plugins', `names ${plugin}, which is also enabled. Take it out`);
  if (settings.given('admission-control-config-file')) return;
  for (const plugin of enabled.filter((one) => CONFIGURED_PLUGINS.includes(one))) {
    const rest = `has ${plugin}, which needs its settings in --admission-control-config-file. Add that file`;
    settings.conflict('enable-admission-plugins', rest);
  }
};

const nodePort: Relation = (settings) => {
  const [name, range] = ['kubernetes-service-node-port', 'service-node-port-range'];
  const [first = NaN, last = NaN] = parsePortRange(settings.text(range) ?? '') ?? [];
  const given = settings.number(name);
  if (given > 0 && (given < first || given > last))
    settings.conflict([name, range], `must be within ${settings.describe(range)}. Change one of them`);
};

const concurrency: Relation = (settings) => {
  const limits = ['max-mutating-requests-inflight', 'max-requests-inflight'];
  if (settings.isOn('enable-priority-and-fairness') && limits.every((name) => settings.number(name) === 0))
    settings.conflict(
      limits,
      'and --max-requests-inflight cannot both be 0, since no request would have a seat. Raise one',
    );
};

/** The settings of a batch are only read in the mode `batch`, and those of truncation only when it is on. */
const auditBackend =
  (backend: 'log' | 'webhook', destination: string): Relation =>
  (settings) => {
    if (!settings.isSet(destination)) return;
    const flag = (name: string) => `audit-${backend}-${name}`;
    const throttles = settings.isOn(flag('batch-throttle-enable')) ? ['throttle-qps', 'throttle-burst'] : [];
    for (const name of settings.text(flag('mode')) === 'batch' ? ['buffer-size', 'max-size', ...throttles] : []) {
      if (settings.number(flag(`batch-${name}`)) <= 0)
        settings.conflict([flag(`batch-${name}`), flag('mode')], 'must be more than 0 in the mode batch. Set it');
    }
    const [event, batch] = [flag('truncate-max-event-size'), flag('truncate-max-batch-size')];
    if (settings.number(event) > settings.number(batch))
      settings.conflict([event, batch], `cannot be more than ${settings.describe(batch)}. Change one of them`);
  };

/** The APIs without which the API server, or a node's boot, never gets ready. */
const VITAL_APIS = [
  'v1',
  ...['authentication', 'authorization', 'certificates', 'coordination', 'rbac.authorization'].map(
    (name) => `${name}.k8s.io/v1`,
  ),
];

const runtimeConfig: Relation = (settings) => {
  const { release } = settings;
  const known = release.names.registeredApis ?? [];
  const given = settings.pairs('runtime-config');
  for (const name of [...given.keys()].filter((one) => !/^(api\/(all|ga|beta|alpha|legacy|v1)|v1)(\/|$)/.test(one))) {
    const apiVersion = name.split('/').slice(0, 2).join('/');
    if (known.includes(apiVersion)) continue;
    // No table says which APIs a release that was not run has added.
    const [code, message] = absence(
      `${apiVersion} in kube-apiserver --runtime-config`,
      apiVersion,
      { known },
      release.run,
    );
    const isCertain = release === release.run;
    const doubt = isCertain ? '' : ` Whether ${release.name} has it is not known.`;
    settings.say(isCertain ? code : 'flag-unverified', settings.given('runtime-config')?.key, message + doubt);
  }

  const isOff = (api: string) =>
    /^(0|f|false)$/i.test(
      given.get(api) ?? given.get(`api/${api}`) ?? given.get('api/ga') ?? given.get('api/all') ?? '',
    );
  const flowControl = settings.isOn('enable-priority-and-fairness') ? ['flowcontrol.apiserver.k8s.io/v1'] : [];
  const off = [...VITAL_APIS, ...flowControl].find(isOff);
  if (off)
    settings.report('setting-breaks-boot', 'runtime-config', `turns off ${off}, which the boot needs. Leave it on`);
};

const isOriginPattern = (pattern: string) =>
  pattern.split('|').every((one) => /\^|\/\//.test(one) && /\$|:/.test(one)) && compiles(pattern);

function compiles(pattern: string): boolean {
  try {
    // Go has flags inside a pattern, and its own spelling of a named group.
    return Boolean(new RegExp(pattern.replace(/\(\?[imsU]+\)/g, '').replace(/\(\?(P<\w+>|[imsU]+:)/g, '(')));
  } catch {
    return false;
  }
}

const isCacheSize = (item: string) => (parseInteger(/^[^#]+#([^#]+)$/.exec(item)?.[1] ?? '') ?? -1) >= 0;

export const apiServer: Rules = {
  values: {
    'audit-log-format': oneOf('json', 'legacy'),
    'audit-log-mode': oneOf(...AUDIT_MODES),
    'audit-log-version': oneOf('audit.k8s.io/v1'),
    'audit-webhook-mode': oneOf(...AUDIT_MODES),
    'audit-webhook-version': oneOf('audit.k8s.io/v1'),
    'authentication-token-webhook-version': oneOf('v1', 'v1beta1'),
    'authorization-mode': each(oneOf('AlwaysAllow', 'AlwaysDeny', 'ABAC', 'Webhook', 'RBAC', 'Node')),
    'authorization-webhook-version': oneOf('v1', 'v1beta1'),
    'cors-allowed-origins': each(
      takes('patterns that pin both ends of a host, such as //example\\.com(:|$)', isOriginPattern),
    ),
    'endpoint-reconciler-type': oneOf('', 'master-count', 'lease', 'none'),
    'etcd-servers-overrides': each(takes('a list such as /events#https://host:2379', /^[^#/]*\/[^#/]+#[^#]+$/)),
    'goaway-chance': between(0, 0.02),
    'kubernetes-service-node-port': port,
    'runtime-config': each(
      allOf(
        takes('a list such as batch/v1=true', /^(v1|[^/=]+\/[^/=]+(\/[^/=A-Z]+)?)\s*(=|$)/),
        takes('true or false for each API', /^[^=]*(=\s*(1|0|t|f|true|false|)\s*)?$/i),
      ),
    ),
    'service-account-jwks-uri': takes('a URL that starts with https://', /^$|^https:\/\/[^\s]/i),
    'service-account-max-token-expiration': zeroOr(between('1h', '1193046h')),
    'storage-backend': oneOf('', 'etcd3'),
    'storage-media-type': oneOf('', 'application/json', 'application/yaml', 'application/vnd.kubernetes.protobuf'),
    'strict-transport-security-directives': each(
      takes('max-age=N, includeSubDomains and preload', /^(max-age=|(includeSubDomains|preload)$)/),
    ),
    'watch-cache-sizes': each(takes('a list such as secrets#100,deployments.apps#0', isCacheSize)),
  },
  gates: {
    'authentication-config': 'StructuredAuthenticationConfiguration',
    'authorization-config': 'StructuredAuthorizationConfiguration',
    'peer-ca-file': 'UnknownVersionInteroperabilityProxy',
    'peer-advertise-ip': 'UnknownVersionInteroperabilityProxy',
    'peer-advertise-port': 'UnknownVersionInteroperabilityProxy',
    'tracing-config-file': 'APIServerTracing',
  },
  relations: [
    excludes('authorization-config', /^authorization-(mode|webhook-.*)$/),
    excludes('service-account-signing-endpoint', /^service-account-(signing-)?key-file$/),
    authorizationModes,
    admissionPlugins,
    nodePort,
    concurrency,
    auditBackend('log', 'audit-log-path'),
    auditBackend('webhook', 'audit-webhook-config-file'),
    runtimeConfig,
  ],
};
