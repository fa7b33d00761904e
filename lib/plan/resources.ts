/** The custom resources, as the constructs write them and the deploy handler reads them. */

export const RESOURCE_TYPES = {
  authority: 'Custom::KubeseedAuthority',
  machineImage: 'Custom::KubeseedMachineImage',
  revision: 'Custom::KubeseedRevision',
  liveFiles: 'Custom::KubeseedLiveFiles',
} as const;

export interface AuthorityProperties {
  readonly Name: string;
}

export interface MachineImageProperties {
  /** An AMI ID, or the name of an SSM parameter. */
  readonly Image: string;
  readonly Architecture: string;
}

/** Of a revision, and of the live files beside it. */
export interface SeedProperties {
  /** The S3 URI of the asset that holds the seed. */
  readonly Seed: string;
  /** Masters share a seed, and differ in their slot and values. */
  readonly Slot: string;
  readonly Values: Readonly<Record<string, string>>;
}
