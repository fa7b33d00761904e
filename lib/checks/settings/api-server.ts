import { ISSUER } from '../../spec/formats';
import { parseInteger } from '../notations';
import { electionTimes } from './controller';
import { between, each, excludes, oneOf, port, type Relation, type Rules, takes, usedWith, zeroOr } from './rule';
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

/** These admission plugins have no default settings, and so need a configuration. */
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

const forwardCompatibility: Relation = (settings) => {
  const emulated = settings.text('emulated-version');
  const isOwn = emulated === '' || emulated?.endsWith(`1.${settings.release.minor}`);
  for (const name of ['emulation-forward-compatible', 'runtime-config-emulation-forward-compatible']) {
    if (isOwn && settings.isOn(name))
      settings.conflict(name, 'needs an earlier release in --emulated-version. Remove it');
  }
};

const anonymousProbes: Relation = (settings) => {
  if (settings.gate('AnonymousAuthConfigurableEndpoints') === false)
    settings.conflict(
      'feature-gates',
      'turns off AnonymousAuthConfigurableEndpoints, which the probes need. Leave it on',
    );
};

const isOriginPattern = (pattern: string) => /\^|\/\//.test(pattern) && /[$:]/.test(pattern) && compiles(pattern);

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
    'audit-webhook-mode': usedWith('audit-webhook-config-file', oneOf(...AUDIT_MODES)),
    'audit-webhook-version': usedWith('audit-webhook-config-file', oneOf('audit.k8s.io/v1')),
    'authentication-token-webhook-version': oneOf('v1', 'v1beta1'),
    'authorization-mode': each(oneOf('AlwaysAllow', 'AlwaysDeny', 'ABAC', 'Webhook', 'RBAC', 'Node')),
    'authorization-webhook-version': usedWith(MODE_FILES.Webhook, oneOf('v1', 'v1beta1')),
    'cors-allowed-origins': each(
      takes('patterns that pin both ends of a host, such as //example\\.com(:|$)', isOriginPattern),
    ),
    'endpoint-reconciler-type': oneOf('', 'master-count', 'lease', 'none'),
    'etcd-healthcheck-timeout': between(0),
    'etcd-readycheck-timeout': between(0),
    'etcd-servers-overrides': each(takes('a list such as /events#https://host:2379', /^[^#/]*\/[^#/]+#[^#]+$/)),
    'goaway-chance': between(0, 0.02),
    'kubernetes-service-node-port': port,
    'request-timeout': between('1ms'),
    // An issuer that comes from an option is judged as that option.
    'service-account-issuer': (value, settings) =>
      settings.given('service-account-issuer')?.key && takes(ISSUER.expected, ISSUER.test)(value, settings),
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
    electionTimes('coordinated-leadership'),
    authorizationModes,
    admissionPlugins,
    nodePort,
    concurrency,
    auditBackend('log', 'audit-log-path'),
    auditBackend('webhook', 'audit-webhook-config-file'),
    forwardCompatibility,
    anonymousProbes,
  ],
};
