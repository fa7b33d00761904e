import type { KubeletOptions } from './components';
import type { GroupOptions } from './machines';
import type { SubnetOptions } from './network';

/** A group of workers. */
export interface WorkerOptions extends GroupOptions {
  /** The group's name, by which `files` and `units` can choose it. */
  readonly name: string;

  /**
   * The kubelet's release. It may be up to three minors behind the masters', and never ahead.
   * @default - the cluster's
   */
  readonly kubernetesVersion?: string;

  /**
   * Settings that go on top of the cluster's `kubelet`, and the download for this group's `kubernetesVersion`.
   * @default - the cluster's settings, and the pinned download
   */
  readonly kubelet?: WorkerKubeletOptions;

  /** @default - our settings */
  readonly containerd?: ContainerdOptions;

  /**
   * Logins with which its nodes pull any pod's images.
   * @default - none, besides the node's role for ECR
   */
  readonly registryCredentials?: RegistryCredentials;

  /**
   * Labels of its Nodes.
   * @default - none
   */
  readonly labels?: { [name: string]: string };

  /**
   * Taints of its Nodes, each as `key=value:Effect` or `key:Effect`.
   * @default - none
   */
  readonly taints?: string[];

  /**
   * Several instance types of one architecture, in place of `instanceType`. On-demand capacity tries them in this order.
   * @default - `instanceType` alone
   */
  readonly instanceTypes?: string[];

  /**
   * Runs on spot capacity.
   * @default false
   */
  readonly spot?: boolean;

  /**
   * With `spot`, how many of its instances are on-demand ones.
   * @asType integer
   * @minimum 0
   * @default 0
   */
  readonly onDemandBase?: number;

  /**
   * With `spot`, replaces an instance as soon as EC2 warns that it is likely to be interrupted.
   * @default true
   */
  readonly capacityRebalance?: boolean;

  /**
   * How much of the group a roll replaces at once, in per cent and rounded up. The new nodes are ready before the old
   * ones are drained.
   * @asType integer
   * @minimum 1
   * @maximum 100
   * @default - one node at a time, which may be drained before its successor starts
   */
  readonly surgePercent?: number;

  /**
   * Those of the cluster's zones that it runs in.
   * @default - all of them
   */
  readonly zones?: string[];

  /**
   * Private subnets of its own, in the cluster's existing VPC.
   * @default - the cluster's
   */
  readonly subnets?: SubnetOptions[];

  /**
   * Gives it an IAM role and a security group of its own. Its nodes then read no other group's files.
   * @default - true with a role of yours; otherwise it shares both with the cluster's other workers
   */
  readonly ownRole?: boolean;

  /**
   * A role of yours, for this group alone. Only EC2 may be able to assume it, since its sessions are nodes.
   * @default - see `ownRole`
   */
  readonly roleArn?: string;

  /**
   * A security group of yours. The nodes also keep the one that all workers have, for the cluster's own traffic.
   * @default - see `ownRole`
   */
  readonly securityGroupId?: string;
}

export interface WorkerKubeletOptions extends KubeletOptions {
  /**
   * Where the deploy downloads kubelet. It needs `sha256`.
   * @default - upstream's address for the version
   */
  readonly url?: string;

  /**
   * The SHA-256 of that download, in hex.
   * @default - the pinned one
   */
  readonly sha256?: string;
}

export interface ContainerdOptions {
  /**
   * Drop-ins in TOML, of containerd's configuration version 2 or 3. Their fields go on top of ours, in this order.
   * @default - none
   */
  readonly configFiles?: string[];

  /**
   * Where to look for a registry's images first.
   * @default - none
   */
  readonly mirrors?: RegistryMirror[];
}

export interface RegistryMirror {
  /** The host in the images' names, such as `docker.io`. */
  readonly registry: string;

  /** The mirrors, which are tried in this order before the registry itself. */
  readonly urls: string[];
}

export interface RegistryCredentials {
  /** The complete ARN of a Secrets Manager secret that holds a Docker `config.json`. It is copied at deploy. */
  readonly secretArn: string;

  /**
   * Any label. The secret is read again, and the group is rolled, only when this changes.
   * @default - the secret is read once
   */
  readonly version?: string;
}
