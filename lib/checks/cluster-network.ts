import { documentOf } from '../protocol/content';
import { contains, parseCidr } from '../spec/cidr';
import type { ClusterSpec } from '../spec/cluster-spec';
import { selectMappings, selectStrings } from '../spec/data';
import type { Key } from '../spec/findings';
import { isDeployTime } from '../spec/placeholders';
import type { Consumer, NodeView } from './node-view';

/** Where configuration files name servers to call. */
const URL_FIELDS = [
  'clusters.*.cluster.server',
  'clusters.*.cluster.proxy-url',
  'egressSelections.*.connection.transport.tcp.url',
];

/** The endings of flags and variables that hold a name or a range, and not an address to call. */
const NEVER_DIALLED =
  /(issuer|audience|jwks.uri|cidr|range|(?<!host)name|(\b|_)san|domain|suffix|prefix|origin|sni.cert.key|no.proxy|cluster.dns|external.hostname)s?$/i;

interface Target {
  readonly url: string;
  readonly key: Key;
  readonly by: string;
}

/** Checks that nothing which runs at boot calls a ClusterIP, a pod's address or a name of the cluster's DNS. */
export function checkClusterNetwork(node: NodeView, spec: ClusterSpec): void {
  const { findings } = node;
  const targets = node.consumers.flatMap((consumer) => targetsOf(node, consumer));
  if (spec.proxy) targets.push({ url: spec.proxy.url, key: ['proxy', 'url'], by: 'Every node' });

  for (const { url, key, by } of targets) {
    const host = /^(?:[a-z]+:\/\/)?(?:[^/@]*@)?([^/:]+)/i.exec(url)?.[1]?.toLowerCase().replace(/\.$/, '') ?? '';
    const { serviceCidr, podCidr, clusterDomain } = spec.network;
    const isAddress = !parseCidr(url) && (contains(serviceCidr, host) || contains(podCidr, host));
    // A domain of the user's own may have names outside the cluster too.
    const isName =
      /\.svc$|^kubernetes\.default$/.test(host) ||
      ['svc', 'pod'].some((zone) => host.endsWith(`.${zone}.${clusterDomain}`)) ||
      /^\w+:\/\/kubernetes(:|\/|$)/.test(url);

    if (isAddress && by.endsWith('--audit-webhook-config-file')) {
      findings.report(
        'webhook-doubtful',
        key,
        `Audit events are lost until the pod network is up and ${host} answers.`,
      );
    } else if (isAddress || isName) {
      const what = isName
        ? "a name of the cluster's DNS, which nodes do not use"
        : 'an address inside the cluster, which needs the pod network';
      const message = `${by} calls ${host}, ${what}. Run it as a static pod and call 127.0.0.1, or put it outside the cluster.`;
      findings.report('needs-cluster-network', key, message);
    }
  }

  const webhook = node.plan.kind === 'workers' ? undefined : spec.authentication.webhook;
  if (webhook && isDeployTime(webhook.url)) {
    findings.report(
      'not-checked',
      ['authentication', 'webhook', 'url'],
      "The webhook's address is only known at deploy.",
    );
  } else if (
    webhook &&
    /\/\/(127\.0\.0\.1|localhost)\b/.test(webhook.url) &&
    !spec.units?.length &&
    node.consumers.every(({ isOurs }) => isOurs)
  ) {
    const message =
      'No static pod or unit serves the webhook on loopback, so token logins fail until something else does.';
    findings.report('webhook-doubtful', ['authentication', 'webhook'], `${message} Add it under staticPods.`);
  }
}

function targetsOf(node: NodeView, { name, flags, needs, container, file, isOurs }: Consumer): Target[] {
  const own = { key: file.origin.key, by: name };
  const inFlags = flags
    .filter((flag) => !NEVER_DIALLED.test(flag.name) && (flag.key ?? !isOurs))
    .flatMap(({ name: flag, value, key }) =>
      value.split(/[,;#]/).map((url) => ({ url, key: key ?? own.key, by: `${name} --${flag}` })),
    );
  const variables = isOurs
    ? []
    : selectMappings(container?.definition, 'env.*').filter(
        ({ name }) => ![/_proxy$/i, NEVER_DIALLED].some((pattern) => pattern.test(String(name))),
      );
  const inFiles = needs.flatMap(({ path, flag }) => {
    const named = node.fileAt(container?.hostPathOf(path) ?? path);
    const urls = named?.origin.key.length ? urlsIn(documentOf(named.content)) : [];
    return urls.map((url) => ({ url, key: named?.origin.key ?? [], by: `${name} --${flag.name}` }));
  });
  return [...inFlags, ...selectStrings(variables, '*.value').map((url) => ({ ...own, url })), ...inFiles];
}

function urlsIn(document: unknown): string[] {
  const issuers = selectMappings(document, 'jwt.*.issuer').map(({ url, discoveryURL }) => discoveryURL ?? url);
  return [...URL_FIELDS.flatMap((field) => selectStrings(document, field)), ...selectStrings(issuers, '*')];
}
