import { isIP } from 'node:net';
import { posix } from 'node:path';
import { PORTS } from '../../protocol/conventions';
import { addressAt, contains } from '../../spec/cidr';
import { isLabelValue, isQualifiedName } from '../../spec/kubernetes-names';
import { isQuantity } from '../notations';
import { isTraceEndpoint, TRACE_ENDPOINT } from './common';
import {
  between,
  each,
  listens,
  needs,
  oneOf,
  port,
  type Relation,
  type Rules,
  takes,
  type ValueRule,
  zeroOr,
} from './rule';
import { splitPair } from './settings';

/** The labels in Kubernetes's own domains that a kubelet may give its Node. It exits if it is asked for any other. */
const OWN_LABEL =
  /^([^/]*\.)?(kubelet|node)\.kubernetes\.io\/|^(beta\.)?kubernetes\.io\/(hostname|os|arch|instance-type)$|^(topology|failure-domain\.beta)\.kubernetes\.io\/(zone|region)$/;

const label: ValueRule = (item) => {
  const [name, value] = splitPair(item);
  if (!isQualifiedName(name) || !isLabelValue(value))
    return `has ${item}, which is not a label such as team=blue. Correct it`;
  const isReserved = /(^|\.)(kubernetes|k8s)\.io\//.test(name) && !OWN_LABEL.test(name);
  return isReserved && `may not set ${item}. Use a label outside kubernetes.io, or under node.kubernetes.io`;
};

function isTaint(item: string): boolean {
  const [, name = '', value = ''] =
    /^([^=:]*)(?:=([^=:]*))?:(?:NoSchedule|PreferNoSchedule|NoExecute)$/.exec(item) ?? [];
  return isQualifiedName(name) && isLabelValue(value);
}

/** The sysctls that the kernel keeps apart for each pod. */
const NAMESPACED_SYSCTL = /^(kernel[./](shm|msg|sem$|domainname$|hostname$)|fs[./]mqueue[./]|net[./])[^*]*\*?$/;

const imageCollection: Relation = (settings) => {
  const [high, low] = ['image-gc-high-threshold', 'image-gc-low-threshold'];
  if (settings.number(high) <= settings.number(low))
    settings.conflict([high, low], `must be above ${settings.describe(low)}. Set both`);
  const [oldest, youngest] = ['imageMaximumGCAge', 'minimum-image-ttl-duration'];
  if (settings.isSet(oldest) && settings.number(oldest) <= (settings.number(youngest) || 120))
    settings.conflict([oldest, youngest], `must be longer than ${settings.describe(youngest)}. Change one of them`);
};

const imagePulls: Relation = (settings) => {
  // A file that asks for several pulls turns the default off.
  if (settings.number('maxParallelImagePulls') > 1 && settings.isSet('serialize-image-pulls'))
    settings.conflict(
      'maxParallelImagePulls',
      `is over 1, against ${settings.describe('serialize-image-pulls')}. Remove one`,
    );
};

const shutdown: Relation = (settings) => {
  const [critical, whole] = ['shutdownGracePeriodCriticalPods', 'shutdownGracePeriod'];
  if (settings.number(critical) > settings.number(whole))
    settings.conflict(
      critical,
      `is a part of ${settings.describe(whole, '0s')}, so it cannot be longer. Change one of them`,
    );
  if (settings.isSet('shutdownGracePeriodByPodPriority') && settings.isSet(whole))
    settings.conflict('shutdownGracePeriodByPodPriority', `cannot be used together with ${whole}. Remove one`);
};

const cpuQuota: Relation = (settings) => {
  const period = settings.number('cpu-cfs-quota-period');
  if (period > 0 && period !== 0.1 && settings.gate('CustomCPUCFSQuotaPeriod') === false)
    settings.conflict('cpu-cfs-quota-period', 'needs the feature gate CustomCPUCFSQuotaPeriod. Turn it on');
};

const logQuery: Relation = (settings) => {
  if (settings.isOn('enableSystemLogQuery') && settings.isOn('enableSystemLogHandler', 'true') === false)
    settings.conflict('enableSystemLogQuery', 'needs enableSystemLogHandler. Turn that on');
};

const joining: Relation = (settings) => {
  if (settings.isOn('register-node') === false)
    settings.report('setting-breaks-boot', 'register-node', 'is off, so the Node would never appear. Remove it');
  if (settings.isOn('runonce')) settings.report('flag-value-invalid', 'runonce', 'is no longer supported. Remove it');
};

/**
 * Warns of a kubelet that anyone can call. Its flags' defaults allow that, but the defaults with a configuration file,
 * which we always give, do not.
 */
const access: Relation = (settings) => {
  const open = (name: string, cause: string) =>
    settings.report('access-wide-open', name, `${cause} kubelet's API, which can run commands in any pod. Remove it`);
  if (settings.isSet('anonymous-auth')) open('anonymous-auth', 'admits requests without credentials to');
  if (settings.given('authorization-mode')?.value === 'AlwaysAllow')
    open('authorization-mode', 'lets whoever gets in use all of');
  if (settings.isSet('read-only-port'))
    settings.report('access-wide-open', 'read-only-port', "shows every pod's definition without a login. Remove it");
};

const metrics: Relation = (settings, { spec }) => {
  const name = 'authentication-token-webhook';
  if (spec.addons.metricsServer?.enabled && settings.isOn(name) === false)
    settings.report('setting-doubtful', name, 'is off, so kubelet refuses the token of metrics-server. Remove it');
};

const nameServers: Relation = (settings, { spec: { network, addons } }) => {
  const ours = addressAt(network.serviceCidr, 10);
  // A cache on each node listens on a link-local address.
  const strangers = settings.list('cluster-dns').filter((one) => one !== ours && !one.startsWith('169.254.'));
  const [stranger] = strangers.filter(
    (one) => addons.coreDns?.enabled !== false && !contains(network.serviceCidr, one),
  );
  if (stranger) {
    const rest = `sends pods to ${stranger}, outside network.serviceCidr, but the cluster's DNS is at ${ours}. Remove it`;
    settings.report('setting-doubtful', 'cluster-dns', rest);
  }
  const domain = settings.text('cluster-domain')?.replace(/\.$/, '');
  if (domain && domain !== network.clusterDomain && settings.given('cluster-domain')?.key)
    settings.report(
      'setting-doubtful',
      'cluster-domain',
      `is not network.clusterDomain, ${network.clusterDomain}. Set that instead`,
    );
};

export const kubelet: Rules = {
  values: {
    address: takes('an IP address', (value) => value === '' || isIP(value)),
    'allowed-unsafe-sysctls': each(
      takes('kernel settings that each pod has to itself, such as net.*', NAMESPACED_SYSCTL),
    ),
    'authorization-mode': oneOf('Webhook', 'AlwaysAllow'),
    'cloud-provider': oneOf('', 'external'),
    configMapAndSecretChangeDetectionStrategy: oneOf('Get', 'Cache', 'Watch'),
    'container-log-max-files': between(2),
    'container-log-max-size': takes('a quantity, such as 10Mi', isQuantity),
    containerLogMonitorInterval: between('3s'),
    'cpu-cfs-quota-period': zeroOr(between('1ms', '1s')),
    'crashLoopBackOff.maxContainerRestartPeriod': between('1s', '5m'),
    'hairpin-mode': oneOf('promiscuous-bridge', 'hairpin-veth', 'none'),
    'healthz-port': port,
    'image-gc-high-threshold': between(0, 100),
    'image-gc-low-threshold': between(0, 100),
    imagePullCredentialsVerificationPolicy: oneOf(
      ...['NeverVerify', 'NeverVerifyPreloadedImages', 'NeverVerifyAllowlistedImages', 'AlwaysVerify'],
    ),
    iptablesDropBit: between(0, 31),
    iptablesMasqueradeBit: between(0, 31),
    // A header may hold a secret, so the value is not quoted.
    'manifest-url-header': each((header) => !header.includes(':') && 'takes a list such as name:value'),
    // Each pod may need 65,536 of the machine's user IDs.
    'max-pods': between(0, 65_535),
    'memorySwap.swapBehavior': oneOf('NoSwap', 'LimitedSwap'),
    memoryThrottlingFactor: between(0, 1),
    'node-labels': each(label),
    'node-status-max-images': between(-1),
    'oom-score-adj': between(-1000, 1000),
    podLogsDir: takes(
      'a plain path with no final slash',
      (path) => !path.startsWith('/') || path === posix.resolve(path),
    ),
    'read-only-port': port,
    'register-with-taints': each(takes('taints such as gpu=true:NoSchedule', isTaint)),
    shutdownGracePeriod: zeroOr(between('1s')),
    shutdownGracePeriodCriticalPods: zeroOr(between('1s')),
    'tracing.endpoint': takes(TRACE_ENDPOINT, isTraceEndpoint),
    'tracing.samplingRatePerMillion': between(0, 1_000_000),
    'userNamespaces.idsPerPod': takes('a multiple of 65536', (count) => Number(count) % 65_536 === 0),
  },
  gates: {
    'crashLoopBackOff.maxContainerRestartPeriod': 'KubeletCrashLoopBackOffMax',
    enableSystemLogQuery: 'NodeLogQuery',
    imageMaximumGCAge: 'ImageMaximumGCAge',
    imagePullCredentialsVerificationPolicy: 'KubeletEnsureSecretPulledImages',
    'memorySwap.swapBehavior': 'NodeSwap',
    preloadedImagesVerificationAllowlist: 'KubeletEnsureSecretPulledImages',
    'rotate-server-certificates': 'RotateKubeletServerCertificate',
    shutdownGracePeriod: 'GracefulNodeShutdown',
    shutdownGracePeriodByPodPriority: 'GracefulNodeShutdownBasedOnPodPriority',
  },
  relations: [
    needs('system-cgroups', 'cgroup-root'),
    needs('exit-on-lock-contention', 'lock-file'),
    imageCollection,
    imagePulls,
    shutdown,
    cpuQuota,
    logQuery,
    joining,
    access,
    metrics,
    listens('healthz-port', PORTS.kubeletHealth),
    listens('read-only-port'),
    nameServers,
  ],
};
