/** What still needs an old generation of the cluster CA or of the key of service accounts. These are pure functions. */
import { GROUP_LABEL } from '../../protocol/conventions';
import { awaitsDrop, type Keyring, type KeyState, TRUST_ANNOTATION } from '../../protocol/keyring';
import type { Dependent } from '../../protocol/rotation-reports';
import { hasEnded, type Pod } from '../pods';

export interface Metadata {
  readonly name: string;
  readonly namespace?: string;
  readonly creationTimestamp: string;
  readonly labels?: Partial<Record<string, string>>;
  readonly annotations?: Partial<Record<string, string>>;
}

export interface Holdings {
  /** The Nodes whose machines still run. */
  readonly nodes: readonly Metadata[];
  readonly pods: readonly Pod[];
  /** The Secrets of the type `kubernetes.io/service-account-token`. */
  readonly tokenSecrets: readonly Metadata[];
}

/** kubelet replaces a token after 80% of its life, and after a day at the latest. */
const RENEWED_AFTER = { share: 0.8, seconds: 86_400 };
/** Extra time for kubelet's next look at the pod, and for the pod to read the new token. */
const RENEWAL_SECONDS = 300;

export function dependentsOf(keyring: Keyring, { nodes, pods, tokenSecrets }: Holdings, now: number): Dependent[] {
  const { clusterCa, serviceAccountKey } = keyring.keys;
  const onNodes = (key: Dependent['key'], reasonOf: (node: Metadata, pods: Pod[]) => string | undefined) =>
    (awaitsDrop(keyring, key) ? nodes : []).flatMap((node): Dependent[] => {
      const reason = reasonOf(
        node,
        pods.filter(({ spec }) => spec.nodeName === node.name),
      );
      return reason ? [{ key, kind: 'Node', name: node.name, reason }] : [];
    });
  const secrets = (awaitsDrop(keyring, 'serviceAccountKey') ? tokenSecrets : [])
    .filter(({ creationTimestamp }) => isBefore(creationTimestamp, serviceAccountKey.since))
    .map(({ namespace, name }): Dependent => ({
      key: 'serviceAccountKey',
      kind: 'Secret',
      name: `${namespace}/${name}`,
      reason: 'its token is never signed again, so create it anew',
    }));
  return [
    ...onNodes('clusterCa', (node, own) => needsOldAuthority(node, own, clusterCa)),
    ...onNodes('serviceAccountKey', (_, own) => needsOldTokens(own, serviceAccountKey, now)),
    ...secrets,
  ];
}

/** Whether a pod that has a service account's token, and the cluster's CA with it, has run since before that time. */
export function holdsCredentialsFrom(pod: Pod, since = 0): boolean {
  return !hasEnded(pod) && tokenLifetimes(pod).length > 0 && isBefore(pod.status.startTime, since);
}

function needsOldAuthority(node: Metadata, pods: Pod[], { signer, since }: KeyState): string | undefined {
  const { labels = {}, annotations = {}, creationTimestamp } = node;
  // A node that runs an API server has renewed its certificates in its turn.
  const isServer = ['control-plane', 'api-server'].some((role) => `node-role.kubernetes.io/${role}` in labels);
  if (GROUP_LABEL in labels && Number(annotations[TRUST_ANNOTATION] ?? 1) < signer)
    return "it does not trust the new one yet, so deploy its group's stack";
  if (!isServer && isBefore(creationTimestamp, since))
    return 'its certificates are older than the new one, so replace it';
  const pod = pods.find((one) => holdsCredentialsFrom(one, since));
  return pod && `the pod ${nameOf(pod)} may have read only the old one, so restart it`;
}

function needsOldTokens(pods: Pod[], { since = 0 }: KeyState, now: number): string | undefined {
  const renewedBy = (pod: Pod) => {
    const seconds = Math.min(Math.max(...tokenLifetimes(pod)) * RENEWED_AFTER.share, RENEWED_AFTER.seconds);
    return since + (seconds + RENEWAL_SECONDS) * 1000;
  };
  const [last] = pods.filter((pod) => holdsCredentialsFrom(pod, since)).sort((a, b) => renewedBy(b) - renewedBy(a));
  if (!last || renewedBy(last) <= now) return undefined;
  const time = new Date(renewedBy(last)).toISOString().replace(/\.\d+/, '');
  return `the pod ${nameOf(last)} may hold its token until ${time}, so wait or restart it`;
}

function tokenLifetimes({ spec }: Pod): number[] {
  const sources = (spec.volumes ?? []).flatMap(({ projected }) => projected?.sources ?? []);
  return sources.flatMap(({ serviceAccountToken: token }) => (token ? (token.expirationSeconds ?? 3600) : []));
}

/** The API's times have whole seconds, so one of that very second counts as after. */
function isBefore(time: string | undefined, since = 0): boolean {
  return time !== undefined && Date.parse(time) + 1000 <= since;
}

function nameOf({ metadata }: Pod): string {
  return `${metadata.namespace}/${metadata.name}`;
}
