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

  /**
   * The root volume's throughput, in MiB per second. Above 750, the volume also gets the IOPS that this needs.
   * @asType integer
   * @minimum 125
   * @maximum 1000
   * @default 125
   */
  readonly rootVolumeThroughput?: number;

  /**
   * The KMS key of the root volume. Its policy has to admit Auto Scaling.
   * @default - the cluster's key with `useKeyEverywhere`, or else the account's default key for EBS
   */
  readonly rootVolumeKeyArn?: string;
}

export interface MasterOptions extends MachineOptions {
  /**
   * How many masters: 1, 3 or 5. A deploy can change it.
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

  /**
   * Labels of their Nodes.
   * @default - none
   */
  readonly labels?: { [name: string]: string };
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
