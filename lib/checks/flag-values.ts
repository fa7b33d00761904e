import { isIP } from 'node:net';
import { splitList } from '../plan/flags';
import { closestTo } from '../spec/findings';
import type { FlagTable, FlagType } from './flag-tables';

const BOOL = '(1|0|t|f|T|F|true|false|TRUE|FALSE|True|False)';
const NUMBER = String.raw`(\d+\.?\d*|\.\d+)`;
const isMatch = (pattern: string) => (value: string) => new RegExp(`^(${pattern})$`).test(value);

export const isDuration = isMatch(`[-+]?(0|(${NUMBER}(ns|us|µs|ms|s|m|h))+)`);
const isSwitch = isMatch(String.raw`[\w:]+\s*=\s*${BOOL}`);

/** Each type as Go parses it, with what to tell someone who missed. */
const TYPES: Record<FlagType, [test: (value: string) => unknown, expected: string]> = {
  text: [() => true, ''],
  bool: [isMatch(BOOL), 'true or false'],
  int: [
    isMatch(String.raw`[-+]?([1-9](_?\d)*|0[0-7_]*|0[xX][0-9a-fA-F_]+|0[oO][0-7_]+|0[bB][01_]+)`),
    'a whole number',
  ],
  float: [isMatch(`[-+]?${NUMBER}([eE][-+]?\\d+)?`), 'a number'],
  duration: [isDuration, 'a duration with a unit no larger than hours, such as 90s or 48h'],
  ip: [(value) => value === '' || isIP(value.trim()), 'an IP address'],
  'port-range': [isPortRange, 'a range of ports, such as 30000-32767'],
  switches: [(value) => splitList(value).every(isSwitch), 'a list such as Name=true,Other=false'],
};

const AUDIT_MODES = ['batch', 'blocking', 'blocking-strict'];
const WEBHOOK_VERSIONS = ['v1', 'v1beta1'];

/** Flags of the type text that take only certain words. */
const CHOICES: Partial<Record<string, string[]>> = {
  'kube-apiserver authorization-mode': ['AlwaysAllow', 'AlwaysDeny', 'ABAC', 'Webhook', 'RBAC', 'Node'],
  'kube-apiserver audit-log-mode': AUDIT_MODES,
  'kube-apiserver audit-webhook-mode': AUDIT_MODES,
  'kube-apiserver audit-log-format': ['json', 'legacy'],
  'kube-apiserver authentication-token-webhook-version': WEBHOOK_VERSIONS,
  'kube-apiserver authorization-webhook-version': WEBHOOK_VERSIONS,
  'kube-apiserver endpoint-reconciler-type': ['master-count', 'lease', 'none'],
  'kube-apiserver storage-backend': ['etcd3'],
  'etcd auto-compaction-mode': ['periodic', 'revision'],
  'etcd log-level': ['debug', 'info', 'warn', 'error', 'panic', 'fatal'],
  'logging-format': ['text', 'json'],
  'tls-min-version': ['VersionTLS10', 'VersionTLS11', 'VersionTLS12', 'VersionTLS13'],
  'etcd tls-min-version': ['TLS1.2', 'TLS1.3'],
};

const RANGES: Partial<Record<string, [number, number]>> = {
  'goaway-chance': [0, 0.02],
  ...Object.fromEntries(
    [
      'max-requests-inflight',
      'max-mutating-requests-inflight',
      'audit-log-maxage',
      'audit-log-maxbackup',
      'audit-log-maxsize',
      'v',
    ].map((name) => [name, [0, Infinity]]),
  ),
};

const LABEL = /^([a-z0-9.-]+\/)?[a-zA-Z0-9]([\w.-]{0,61}[a-zA-Z0-9])?=([a-zA-Z0-9]([\w.-]{0,61}[a-zA-Z0-9])?)?$/;

/** kubelet exits if it is asked to give itself any other label of Kubernetes's. */
const OWN_LABEL =
  /^([^/]*\.)?(kubelet|node)\.kubernetes\.io\/|^(beta\.)?kubernetes\.io\/(hostname|os|arch|instance-type)=|^(topology|failure-domain\.beta)\.kubernetes\.io\/(zone|region)=/;

/** What is wrong with a flag's value, as the rest of a sentence. */
export function valueFault(
  program: string,
  name: string,
  type: FlagType,
  value: string,
  table: FlagTable,
): string | undefined {
  const [test, expected] = TYPES[name === 'feature-gates' ? 'switches' : type];
  if (!test(value)) return `takes ${expected}, not ${JSON.stringify(value)}`;

  const prefixed = name === 'feature-gates' ? splitList(value).map((gate) => gate.startsWith('kube:')) : [];
  if (prefixed.includes(true) && (prefixed.includes(false) || program === 'kubelet'))
    return 'cannot have kube: before these gates. Leave it out';

  const [min, max] = RANGES[name] ?? [-Infinity, Infinity];
  if (Number(value) < min || Number(value) > max)
    return `takes ${max === Infinity ? `${min} or more` : `${min} to ${max}`}, not ${value}`;

  const choices = name === 'tls-cipher-suites' ? table.ciphers : (CHOICES[`${program} ${name}`] ?? CHOICES[name]);
  const stranger = choices && splitList(value).find((word) => !choices.includes(word));
  if (stranger)
    return `does not take ${stranger}.${(closestTo(stranger, choices) || ` It takes ${choices.join(', ')}.`).slice(0, -1)}`;

  const malformed = name === 'node-labels' && splitList(value).find((one) => !LABEL.test(one));
  if (malformed) return `has ${malformed}, which is not a label such as team=blue. Correct it`;
  const label =
    name === 'node-labels' &&
    splitList(value).find((one) => /(^|\.)(kubernetes|k8s)\.io\//.test(one) && !OWN_LABEL.test(one));
  return label ? `may not set ${label}. Use a label outside kubernetes.io, or under node.kubernetes.io` : undefined;
}

function isPortRange(value: string): boolean {
  const [, low, sign, other = low] = /^(\d+)(?:([-+])(\d+))?$/.exec(value.trim()) ?? [];
  const high = Number(other) + (sign === '+' ? Number(low) : 0);
  return Number(low) <= high && high <= 65_535;
}
