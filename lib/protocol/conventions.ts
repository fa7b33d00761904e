/** The paths, ports and names that several parts of a node must agree on. Paths are kubeadm's where it has one. */
import { posix } from 'node:path';
import { placeholder } from '../spec/placeholders';

export const PATHS = {
  pki: '/etc/kubernetes/pki',
  manifests: '/etc/kubernetes/manifests',
  units: '/etc/systemd/system',
  webhookKubeconfig: '/etc/kubernetes/authn.config',
  adminKubeconfig: '/etc/kubernetes/admin.conf',
  kubeletKubeconfig: '/etc/kubernetes/kubelet.conf',
  encryption: '/etc/kubernetes/encryption.yaml',
  kubelet: '/usr/local/bin/kubelet',
  kubectl: '/usr/local/bin/kubectl',
  etcd: '/usr/local/bin/etcd',
  etcdctl: '/usr/local/bin/etcdctl',
  etcdutl: '/usr/local/bin/etcdutl',
  etcdVolume: '/var/lib/etcd',
  ctr: '/usr/local/bin/ctr',
  seeder: '/opt/kubeseed/seeder',
  seederCache: '/var/lib/kubeseed/cache',
  /** The instance's ID and the digest of its last good revision, with a space between them. */
  lastGood: '/var/lib/kubeseed/good',
  agentRuntime: '/opt/kubeseed/node',
  agentScript: '/opt/kubeseed/agent.js',
  agentConfig: '/etc/kubeseed/agent.json',
  /** What the masters apply as they boot: our own bindings and tokens. */
  objects: '/etc/kubeseed/objects.yaml',
  programs: '/etc/kubeseed/programs.json',
};

/**
 * Whether a path is the agent's runtime, script, configuration or one of its units. A worker takes a change of these in
 * place.
 */
export function isAgentsOwn(path: string): boolean {
  const own = [PATHS.agentRuntime, PATHS.agentScript, PATHS.agentConfig, PATHS.programs];
  return own.includes(path) || /^\/etc\/systemd\/system\/kubeseed-[\w-]+\.(service|timer|socket)$/.test(path);
}

/** kubelet runs every file in the manifests folder whose name does not start with a dot. */
export function isManifest(path: string): boolean {
  return posix.dirname(path) === PATHS.manifests && !posix.basename(path).startsWith('.');
}

export const PORTS = {
  apiServer: 6443,
  etcdClient: 2379,
  etcdPeer: 2380,
  etcdMetrics: 2381,
  kubeletHealth: 10248,
  kubelet: 10250,
  controllerManager: 10257,
  cloudController: 10258,
  scheduler: 10259,
  /** Where the API server sends tokens: to the agent's relay, or with a `NodeSeed` straight to the authenticator. */
  tokenWebhook: 21362,
  /** The authenticator takes this port on every address, and no setting moves it. */
  authenticatorHealth: 21363,
  authenticatorBehindRelay: 21364,
  vxlan: 8472,
};

export const LOCAL_API = `https://127.0.0.1:${PORTS.apiServer}`;

export type NodeKind = 'masters' | 'apiServers' | 'workers';

/** The name of the lifecycle hook that holds a terminating node while it drains. */
export const DRAIN_HOOK = 'kubeseed-drain';

/** The name of the lifecycle hook that holds a new worker until it is ready. */
export const LAUNCH_HOOK = 'kubeseed-launch';

/** The path and name of the role with which Auto Scaling launches instances. A root volume's key has to admit it. */
export const AUTO_SCALING_ROLE = 'aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling';

/** The tag that tells a worker's instance from a master's. Its value is the group's name. A group's own role has it too. */
export const WORKER_TAG = 'kubeseed/worker-group';

/** The label of a worker's Node that names its group. */
export const GROUP_LABEL = 'node.kubernetes.io/group';

/** The values that the constructs hand to the deploy, by name. */
export type ValueName =
  | 'region'
  | 'partition'
  | 'account'
  | 'url-suffix'
  | 'vpc'
  /** The ARN of the cluster's KMS key. */
  | 'key'
  | `log-group:${string}`
  | `pod-role:${string}`
  /** The URL of the issuer that CloudFront serves. */
  | 'issuer'
  | 'endpoint'
  | 'public-endpoint'
  | 'target-groups'
  | 'admin-role'
  | 'master-role'
  | 'api-server-role'
  | 'worker-role'
  | `master-${number}-address`
  | 'slot-name'
  | 'slot-address'
  | 'slot-volume';

export function value(name: ValueName): string {
  return placeholder('value', name);
}

/** The value that holds the ARN of a service account's IAM role. */
export function podRoleValue({ namespace, name }: { namespace: string; name: string }): ValueName {
  return `pod-role:${namespace}/${name}`;
}

/** The tag by which Kubernetes knows a cluster's AWS resources. */
export function clusterTag(name: string): string {
  return `kubernetes.io/cluster/${name}`;
}

/** The app's stack for a cluster's control plane. */
export function stackNameOf(clusterName: string): string {
  return `kubeseed-${clusterName.replaceAll('.', '-')}`;
}

/** All API-server-only nodes share one slot. */
export const API_SERVER_SLOT = 'api-server';

export function slotName(index: number): string {
  return `master-${index}`;
}

/** Each master's name and fixed address. */
export function masterSlots(count: number): { name: string; address: string }[] {
  return Array.from({ length: count }, (_, index) => ({
    name: slotName(index),
    address: value(`master-${index}-address`),
  }));
}

/**
 * The deploy's guard looks for these in a stored revision, to tell how its workers join or which joins its masters
 * admit.
 */
export const TOKEN_SECRET_NAME = 'bootstrap-token-worker';
export const WORKER_KUBECONFIGS = {
  iam: '/etc/kubernetes/kubelet-iam.conf',
  token: '/etc/kubernetes/bootstrap-kubelet.conf',
};

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}
