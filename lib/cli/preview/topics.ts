/** Which changes come first: those of who can get in, and those of what is kept. */
import type { Mapping } from '../../spec/data';
import type { Topic } from './model';

type Patterns = Record<Exclude<Topic, 'other'>, RegExp>;

const OPTIONS: Patterns = {
  retention: /^(backup|encryption|audit|restoreFrom|removalPolicy|useKeyEverywhere)|\b(terminationProtection|logFile)$/,
  access:
    /^(authenticat|rotation|serviceAccounts|trustedCaFiles|certificateLifetime|endpoint\.(?!drainTime)|network\.(vpcCidr|secondaryCidrs|publicSubnets))|\b(ownRole|roleArn|securityGroupId|registryCredentials)\b/,
};

const FLAGS: Patterns = {
  retention: /^audit-|^encryption-|^event-ttl|compaction|^max-(snapshots|wals)|^container-log-|^terminated-pod-gc/,
  access:
    /auth|oidc|token|admission|service-account|ca-file|^requestheader-|^tls-|cipher|^cors-|^listen-|(^|bind-)address$|^read-only-port|^allow-privileged|^enable-debugging-handlers|signing-duration/,
};

const ACCESS_GROUPS = /^(rbac\.authorization|admissionregistration|certificates)\.k8s\.io\//;
const ACCESS_KINDS = ['ServiceAccount', 'NetworkPolicy'];

function topicBy({ retention, access }: Patterns, name: string): Topic {
  return retention.test(name) ? 'retention' : access.test(name) ? 'access' : 'other';
}

export function topicOfOption(name: string): Topic {
  const [, flag, variable] = /\.flags\.-*(.*)|^etcd\.env\.ETCD_(.*)/.exec(name) ?? [];
  const setting = flag ?? variable?.toLowerCase();
  const topic = setting ? topicOfFlag(setting.replaceAll('_', '-')) : 'other';
  return topic === 'other' ? topicBy(OPTIONS, name) : topic;
}

export function topicOfFlag(name: string): Topic {
  return topicBy(FLAGS, name);
}

export function topicOfObject({ apiVersion, kind, type, metadata }: Mapping): Topic {
  const isToken = kind === 'Secret' && String(type).endsWith('token');
  const setsPodSecurity =
    kind === 'Namespace' && JSON.stringify(metadata ?? {}).includes('pod-security.kubernetes.io/');
  const isAccess = ACCESS_GROUPS.test(String(apiVersion)) || ACCESS_KINDS.includes(String(kind));
  return isAccess || isToken || setsPodSecurity ? 'access' : 'other';
}
