import type { LeafFiles } from './seed-builder';

export interface ClientFiles extends LeafFiles {
  readonly authority: string;
}

/** What the agent reads from its seeded configuration. */
export interface AgentConfig {
  admin: ClientFiles;
  etcd: ClientFiles & { readonly endpoints: readonly string[] };
  /** The etcd volume. Only masters have one. */
  volumeId?: string;
  /** `image` is the name and the digest of what the archive holds, with a space between them. */
  images: readonly { readonly archive: string; readonly image: string }[];
  /** A manifest of the objects to apply. */
  objects?: string;
  /** The controllers on this node, which must be healthy before it is ready. */
  controllers?: readonly { readonly name: string; readonly port: number }[];
  nodeLabels: readonly string[];
  /** Set where IAM login is on. */
  login?: { readonly clusterId: string; readonly config: string };
  /** Set on nodes that put themselves behind the load balancer. */
  targets?: { readonly groupArns: string; readonly masters: readonly string[] };
  /** Set on nodes that approve the serving certificates of the kubelets whose instances have this tag. */
  approves?: { readonly tag: string };
}
