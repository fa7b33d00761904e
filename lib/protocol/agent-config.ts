import type { ShippedLog } from './log-shipping';

export interface LeafFiles {
  readonly certificate: string;
  readonly key: string;
}

export interface ClientFiles extends LeafFiles {
  readonly authority: string;
}

/** How the agent reaches the API: with a certificate, or with the instance's role. */
export type ApiAccess = { readonly server: string } & (
  ClientFiles | { readonly authority: string; readonly clusterId: string }
);

/** The certificate and key are those that the authenticator serves, and the relay in front of it too. */
export interface LoginConfig extends ClientFiles {
  readonly clusterId: string;
  /** The path of the authenticator's configuration, and the key of the live set that it comes from. */
  readonly config: string;
  readonly liveSet: string;
}

/** The agent's configuration, as it is seeded. The fields for jobs that a node does not have are left out. */
export interface AgentConfig {
  kind: string;
  /** The name of a group of workers that has folders of its own in the store. */
  group?: string;
  api: ApiAccess;
  /** `image` is the name and the digest of what the archive holds, with a space between them. */
  images: readonly { readonly archive: string; readonly image: string }[];

  /** How this node's API server reaches etcd. */
  etcd?: ClientFiles & { readonly endpoints: readonly string[] };
  /** The etcd member that runs here. */
  member?: { readonly name: string; readonly volumeId: string };
  /** Whether the agent gives etcd a quota that suits its volume. It does unless the user has set one. */
  sizesQuota?: boolean;
  /** The controllers that run here. */
  controllers?: readonly { readonly name: string; readonly port: number }[];
  login?: LoginConfig;
  /** What this node's API server presents to kubelets. */
  kubeletClientCertificate?: string;
  /** kubelet's serving certificate, where that is seeded. */
  kubeletCertificate?: string;
  /** The load balancers' target groups, the internal one first. */
  targets?: { readonly groupArns: string; readonly drainSeconds: number };

  /** The manifest that the boot depends on. */
  objects?: string;
  /** A master approves certificates for instances that have this tag. */
  clusterTag?: string;
  /** For the record of a backup. */
  kubernetesVersion?: string;

  /** The label that tells the Node's role. A kubelet may not set it itself. */
  roleLabel?: string;
  /** The node has booted only once its Node is Ready. */
  awaitsNetwork?: boolean;
  /** A lifecycle hook keeps the instance out of service until it has booted. */
  isHeldAtLaunch?: boolean;
  /** What it sends to CloudWatch Logs. */
  logs?: readonly ShippedLog[];
}

/** The configuration of a node that runs an API server. */
export type ServerConfig = AgentConfig & Required<Pick<AgentConfig, 'etcd'>>;

export type MasterConfig = ServerConfig & Required<Pick<AgentConfig, 'member' | 'clusterTag' | 'kubernetesVersion'>>;

export function isServer(config: AgentConfig): config is ServerConfig {
  return config.etcd !== undefined;
}

export function isMaster(config: AgentConfig): config is MasterConfig {
  return config.kind === 'masters';
}
