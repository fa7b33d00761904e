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
}

/** Nodes that run only an API server, behind the same load balancer, on the masters' etcd. */
export interface ApiServerGroupOptions extends MachineOptions {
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
