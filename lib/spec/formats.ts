/** What each option's text must look like, beyond its type. */
import { isIP } from 'node:net';
import { parseCidr } from './cidr';
import { isMapping, selectWithKeys } from './data';
import { type DurationName, DRAIN_TIME, DURATIONS } from './durations';
import { type Findings, formatKey, type Key } from './findings';
import { parseImage } from './image-reference';
import { isDnsLabel, isDnsSubdomain, isLabelValue, isQualifiedName, isVariableName } from './kubernetes-names';
import { parseRetention, RETENTION_DAYS } from './log-retention';
import { isDeployTime } from './placeholders';
import { isGoUrl, parseDuration, parseMode, parseOwner, parseQuantity, parseS3Uri, parseVersion } from './values';

interface Format {
  readonly expected: string;
  readonly test: (text: string) => unknown;
  /** Synth computes with the value, so it cannot be a CDK token. */
  readonly literal?: boolean;
}

const format = (expected: string, test: RegExp | Format['test']): Format => ({
  expected,
  test: test instanceof RegExp ? (text) => test.test(text) : test,
});
const literal = (expected: string, test: RegExp | Format['test']): Format => ({
  ...format(expected, test),
  literal: true,
});
const url = (...schemes: string[]) =>
  format(`a URL that starts with ${schemes.map((scheme) => `${scheme}://`).join(' or ')}`, (text) =>
    schemes.some((scheme) => text.startsWith(`${scheme}://`) && URL.canParse(text) && isGoUrl(text)),
  );
const under = (parents: string[], ...paths: string[]) =>
  parents.flatMap((parent) => paths.map((path) => `${parent}.${path}`));

const DNS_NAME = /^[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$/i;
const GROUPS = ['masters', 'apiServers', 'workers.*'];
const SUBNETS = ['network.subnets.*', 'network.publicSubnets.*', 'workers.*.subnets.*'];
export const ZONES = ['masters.zones.*', 'workers.*.zones.*', ...under(SUBNETS, 'zone')];
const PODS = ['apiServer', 'controllerManager', 'scheduler', 'cloudController', 'authenticator'];
const ARTIFACTS = ['kubelet', 'kubectl', 'etcd', 'containerd', 'runc', 'cniPlugins', 'node', 'ecrCredentialProvider']
  .concat('helm')
  .flatMap((name) => [`artifacts.${name}`, `artifacts.${name}.arm64`])
  .concat('workers.*.kubelet');

export const ISSUER = format('a URL, or a name without a colon', (text) => (text.includes(':') ? isGoUrl(text) : text));

const FORMATS: [string[], Format][] = [
  [['name'], literal('up to 63 lower-case letters, digits, dots and hyphens', /^[a-z0-9]([a-z0-9.-]{0,61}[a-z0-9])?$/)],
  [
    ['kubernetesVersion', 'etcd.version', 'workers.*.kubernetesVersion'],
    literal('a version with all three numbers, such as 1.36.3', parseVersion),
  ],
  [
    ['workers.*.name'],
    literal('up to 40 lower-case letters, digits and hyphens', /^[a-z0-9]([a-z0-9-]{0,38}[a-z0-9])?$/),
  ],
  [['workers.*.taints.*'], literal('a taint, such as gpu=true:NoSchedule or example.com/gpu:NoExecute', isTaint)],
  [['serviceAccounts.issuer', 'serviceAccounts.extraIssuers.*'], ISSUER],
  ...Object.entries(DURATIONS).map(([name, range]): [string[], Format] => [[name], duration(range)]),
  [['endpoint.drainTime'], duration(DRAIN_TIME)],
  [['logging.retention'], literal(`one of ${RETENTION_DAYS.join('d, ')}d or forever`, parseRetention)],
  [['alarmTopicArn'], format("an SNS topic's ARN", /^arn:[\w-]+:sns:[\w-]+:\d{12}:[\w-]+$/)],
  [['restoreFrom.bucket'], format("a bucket's name", /^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$/)],
  [['restoreFrom.backup'], format("a backup's ID, such as 20261225T070000Z", /^\d{8}T\d{6}Z$/)],
  [
    ['network.vpcCidr', 'network.secondaryCidrs.*', 'endpoint.allowedCidrs.*'],
    format('an IPv4 range, such as 10.0.0.0/16', parseCidr),
  ],
  [['network.podCidr', 'network.serviceCidr'], literal('an IPv4 range, such as 100.64.0.0/13', parseCidr)],
  [['network.clusterDomain'], format('a DNS name, such as cluster.local', DNS_NAME)],
  [['network.vpcId'], format('a VPC ID, such as vpc-0123abcd', /^vpc-\w+$/)],
  [under(SUBNETS, 'id'), format('a subnet ID', /^subnet-\w+$/)],
  [ZONES, format("a zone's name, such as eu-west-1a", /^[a-z]+(-[a-z0-9]+)+[a-z]$/)],
  [['workers.*.securityGroupId'], format("a security group's ID, such as sg-0123abcd", /^sg-\w+$/)],
  [['workers.*.roleArn'], format("a role's ARN", /^arn:[\w-]+:iam::\d{12}:role\/[!-~]*[\w+=,.@-]$/)],
  [
    ['encryptionKeyArn', ...under(GROUPS, 'rootVolumeKeyArn')],
    format("a KMS key's ARN, and not that of an alias", /^arn:[\w-]+:kms:[\w-]+:\d{12}:key\/[\w-]+$/),
  ],
  [
    ['endpoint.dnsRecord.name'],
    format('a DNS name, such as api.example.com', (text) => DNS_NAME.test(text.replace(/\.$/, ''))),
  ],
  [['endpoint.dnsRecord.hostedZoneId'], format("a hosted zone's ID, such as Z0123456789ABC", /^Z[A-Z0-9]{1,31}$/)],
  [
    ['workers.*.containerd.mirrors.*.registry'],
    literal('a host, such as docker.io or registry.example.com:5000', isHost),
  ],
  [['workers.*.containerd.mirrors.*.urls.*'], url('https', 'http')],
  [
    ['endpoint.extraNames.*'],
    format('a DNS name or an IP address', (text) => isIP(text) || DNS_NAME.test(text.replace(/^\*\./, ''))),
  ],
  [
    [...under(GROUPS, 'instanceType'), 'workers.*.instanceTypes.*'],
    literal('an instance type, such as m7i.large', /^[a-z][a-z0-9-]*\.[a-z0-9-]+$/),
  ],
  [under(GROUPS, 'image'), format('an AMI ID, or an SSM parameter name that starts with /', /^(ami-\w+|\/\S+)$/)],
  [['authentication.oidc.issuerUrl'], url('https')],
  [['authentication.webhook.url', 'audit.webhook.url', 'proxy.url', ...under(ARTIFACTS, 'url')], url('https', 'http')],
  [under([...ARTIFACTS, 'addons.charts.*'], 'sha256'), literal('a SHA-256 of 64 hex digits', /^[0-9a-f]{64}$/i)],
  [['addons.podNetworkPorts.*'], literal('a port or an IP protocol, such as udp/4789, tcp/179 or ip/4', isOpening)],
  [
    under(['addons.charts.*', 'serviceAccounts.roles.*'], 'namespace'),
    literal('up to 63 lower-case letters, digits and hyphens', isDnsLabel),
  ],
  [['addons.charts.*.name'], objectName(53)],
  [['addons.charts.*.chart'], literal('one line of text', /^\P{Cc}+$/u)],
  [['addons.charts.*.repository'], format('an https:// or oci:// URL without a password or a query', isRepository)],
  [['addons.charts.*.version'], format('one exact version, such as 1.2.3', /^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/)],
  // The name of its add-on has to fit into that of a ConfigMap.
  [['serviceAccounts.roles.*.name'], objectName(150)],
  [
    ['serviceAccounts.roles.*.policyArns.*'],
    format("a managed policy's ARN", /^arn:[\w-]+:iam::(aws|\d{12}):policy\/\S+$/),
  ],
  [
    ['serviceAccounts.issuerDocuments'],
    format('a folder, such as s3://bucket/cluster', /^s3:\/\/[a-z0-9][a-z0-9.-]{1,61}[a-z0-9](\/[\w./-]*)?$/),
  ],
  [['artifacts.imageRegistry'], format('a registry host, with or without a path', isRegistry)],
  [
    under([...PODS, 'addons.kubeProxy', 'addons.coreDns'], 'image'),
    format('an image reference, such as registry.example.com/name:tag', parseImage),
  ],
  [
    under(under(PODS, 'resources.requests', 'resources.limits'), 'cpu', 'memory'),
    format('a quantity, such as 500m, 2 or 4Gi', (text) => (parseQuantity(text) ?? -1) >= 0),
  ],
  [['files.*.mode'], literal('permissions in octal, such as "0644"', parseMode)],
  [
    ['files.*.mode'],
    literal('unambiguous. It may be meant as decimal; write it as octal with a leading 0', isPlainMode),
  ],
  [['files.*.owner'], literal('a numeric uid:gid, such as "1000:1000"', parseOwner)],
  [['files.*.s3Uri'], format('one object, such as s3://bucket/key', (text) => parseS3Uri(text))],
  [
    ['files.*.secretArn', 'encryption.secretArn', 'workers.*.registryCredentials.secretArn'],
    format("a secret's ARN", /^arn:[\w-]+:secretsmanager:[\w-]+:\d{12}:secret:[\w/+=.@!-]+$/),
  ],
  [['gatedUnits.*'], literal("a service's full name, such as k3s.service", /^[\w:.@-]+\.service$/)],
  [['files.*.path'], literal('one line of text', /^\P{Cc}+$/u)],
  [['units.*.name'], literal("a unit's full name, such as helper.service", isUnitName)],
  [
    ['authentication.staticTokens.*.user', 'authentication.staticTokens.*.groups.*'],
    literal('a name without commas or quotes', /^[^",\p{Cc}]+$/u),
  ],
];

const LABEL_PART = 'up to 63 letters, digits, dots, hyphens and underscores, with a letter or digit at each end';

/** What every service takes in a tag. */
const TAG_TEXT = 'letters, digits, spaces and _.:/=+-@';

/** The options that are mappings, with the format of their names and that of their values. */
const ENTRIES: [string[], Format, Format?][] = [
  [
    ['masters.labels', 'workers.*.labels'],
    format(`${LABEL_PART}, after an optional domain and slash`, isQualifiedName),
    format(LABEL_PART, isLabelValue),
  ],
  [
    ['tags'],
    literal(`1 to 128 ${TAG_TEXT}, and none of those that AWS, Kubernetes and this library read`, isTagKey),
    format(`up to 256 ${TAG_TEXT}`, /^[\p{L}\p{Z}\p{N}_.:/=+@-]{0,256}$/u),
  ],
  [
    ['etcd.env', 'kubelet.env', 'workers.*.kubelet.env'],
    format('letters, digits and underscores, with no digit first', /^[a-z_]\w*$/i),
  ],
  [under(PODS, 'env'), format('letters, digits, dots, hyphens and underscores, with no digit first', isVariableName)],
];

export function checkFormats(options: object, findings: Findings): void {
  const judge = (text: string, { expected, test, literal }: Format, key: Key, subject = formatKey(key)) => {
    if (isDeployTime(text) ? !literal : test(text)) return;
    // A URL can hold a password.
    const given = isDeployTime(text)
      ? 'a CDK token'
      : /(url|urls\[\d+\]|repository)$/i.test(subject)
        ? 'not'
        : JSON.stringify(text);
    findings.report('value-invalid', key, `${subject} must be ${expected}, but it is ${given}.`);
  };
  const valuesAt = (paths: string[]) => paths.flatMap((path) => selectWithKeys(options, path));

  for (const [paths, format] of FORMATS) {
    for (const [value, key] of valuesAt(paths)) judge(String(value), format, key);
  }
  for (const [paths, ofNames, ofValues] of ENTRIES) {
    for (const [mapping, key] of valuesAt(paths)) {
      for (const [name, value] of Object.entries(isMapping(mapping) ? mapping : {})) {
        judge(name, ofNames, [...key, name], `A name in ${formatKey(key)}`);
        if (ofValues) judge(String(value), ofValues, [...key, name]);
      }
    }
  }
}

function duration({ least, most, usual }: (typeof DURATIONS)[DurationName]): Format {
  const seconds = (text: string) => parseDuration(text) ?? NaN;
  return literal(
    `a duration from ${least} to ${most}, such as ${usual}`,
    (text) => seconds(text) >= seconds(least) && seconds(text) <= seconds(most),
  );
}

/**
 * Whether a mode is plausible as octal. Kubernetes prints modes in decimal, and its 420 (0644) is also valid octal, but
 * gives odd permissions.
 */
function isPlainMode(text: string): boolean {
  const [owner = 0, group = 0, other = 0] = Array.from(text, Number);
  return !/^[1-7][0-7]{2}$/.test(text) || ((group | other) & ~owner & 0b110) === 0;
}

export function isTaint(text: string): boolean {
  const [, key = '', value = ''] = /^([^=:]*)(?:=(.*))?:(?:NoSchedule|PreferNoSchedule|NoExecute)$/.exec(text) ?? [];
  return isQualifiedName(key) && isLabelValue(value);
}

function isOpening(text: string): boolean {
  const [, protocol, number] = /^(tcp|udp|ip)\/([1-9]\d*)$/.exec(text) ?? [];
  // EC2 takes TCP and UDP only with ports, and all of TCP would include etcd's.
  if (text === 'ip/6' || text === 'ip/17') return false;
  return Number(number) <= (protocol === 'ip' ? 254 : 65_535);
}

function objectName(most: number): Format {
  const expected = `up to ${most} lower-case letters, digits, dots and hyphens`;
  return literal(expected, (text) => text.length <= most && isDnsSubdomain(text));
}

function isRepository(text: string): boolean {
  return /^(https|oci):\/\/[^\s@?#]+$/.test(text) && URL.canParse(text);
}

function isHost(text: string): boolean {
  return DNS_NAME.test(text.replace(/:\d{1,5}$/, ''));
}

/**
 * The reserved tags are refused, because IAM policies and controllers select resources by them. On every resource, they
 * would give a controller access to etcd's volumes.
 */
function isTagKey(text: string): boolean {
  const reserved =
    /^(aws:|kubeseed\/|kubernetes\.io\/|k8s\.io\/cluster-autoscaler\/|ebs\.csi\.aws\.com\/|elbv2\.k8s\.aws\/)/i;
  return /^[\p{L}\p{Z}\p{N}_.:/=+@-]{1,128}$/u.test(text) && !reserved.test(text);
}

function isRegistry(text: string): boolean {
  return parseImage(`${text.replace(/\/$/, '')}/name`) !== undefined;
}

function isUnitName(text: string): boolean {
  return /^(?!@|.{256})[\w:.@\\-]+\.(service|timer|socket|path|mount|automount|swap|slice|target)$/.test(text);
}
