import type { Download } from './artifacts';

export interface MachineOptions {
  /**
   * The EC2 instance type. It decides between amd64 and arm64.
   * @default m7i.large
   */
  readonly instanceType?: string;

  /**
   * An AMI ID, or the name of an SSM parameter that holds one. It is resolved again only when this value changes.
   * @default - the Ubuntu 24.04 image that was current at the first deploy
   */
  readonly image?: string;

  /**
   * The size of the root volume.
   * @asType integer
   * @minimum 8
   * @default 40
   */
  readonly rootVolumeGiB?: number;
}

export interface MasterOptions extends MachineOptions {
  /**
   * How many masters: 1, 3 or 5. It cannot change later.
   * @asType integer
   * @minimum 1
   * @maximum 5
   * @default 3
   */
  readonly count?: number;

  /**
   * The zones of the masters and of a new VPC. They cannot change later.
   * @default - the region's first three, or those of the existing subnets
   */
  readonly zones?: string[];

  /**
   * The size of each etcd volume. It can only grow.
   * @asType integer
   * @minimum 1
   * @default 20
   */
  readonly etcdVolumeGiB?: number;

  /**
   * Lets a deploy change the masters although one is down. It starts with that one. Set it only for a repair.
   * @default false
   */
  readonly allowDegradedRoll?: boolean;
}

/** An Auto Scaling group of like nodes. */
export interface GroupOptions extends MachineOptions {
  /**
   * The group's smallest size.
   * @asType integer
   * @minimum 0
   * @default 1
   */
  readonly min?: number;

  /**
   * The group's largest size.
   * @asType integer
   * @minimum 1
   * @default - `min`, or 1
   */
  readonly max?: number;
}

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
   * The kubelet download for this group's `kubernetesVersion`.
   * @default - the pinned one
   */
  readonly kubelet?: Download;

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
   * Runs on spot capacity.
   * @default false
   */
  readonly spot?: boolean;
}
