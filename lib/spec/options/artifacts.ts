export interface Download {
  /**
   * Where the deploy downloads it. An archive may be tar, tar.gz or tar.xz.
   * @default - upstream's address for the version
   */
  readonly url?: string;

  /** The SHA-256 of the download, in hex. */
  readonly sha256: string;
}

export interface ArtifactOverride extends Download {
  /**
   * The download for arm64 nodes, where the cluster has both architectures.
   * @default - the same download
   */
  readonly arm64?: Download;
}

/** Where binaries and images come from. The deploy copies them into the store. */
export interface ArtifactOptions {
  /** @default - the pinned download for `kubernetesVersion` */
  readonly kubelet?: ArtifactOverride;
  /** @default - the pinned download for `kubernetesVersion` */
  readonly kubectl?: ArtifactOverride;
  /** @default - the pinned release archive */
  readonly etcd?: ArtifactOverride;
  /** @default - the pinned release archive */
  readonly containerd?: ArtifactOverride;
  /** @default - the pinned binary */
  readonly runc?: ArtifactOverride;
  /** @default - the pinned release archive */
  readonly cniPlugins?: ArtifactOverride;
  /** @default - the pinned binary */
  readonly ecrCredentialProvider?: ArtifactOverride;

  /**
   * The archive of Helm 4, which is fetched only for a cluster that has a chart.
   * @default - the pinned release archive
   */
  readonly helm?: ArtifactOverride;

  /**
   * The Node.js archive that runs the agent.
   * @default - the pinned release archive
   */
  readonly node?: ArtifactOverride;

  /**
   * Replaces the registry host of our images, such as `registry.example.com/mirror`.
   * @default - upstream's registries
   */
  readonly imageRegistry?: string;

  /**
   * Whether the static pods' images are copied into the store. If not, nodes pull them.
   * @default true
   */
  readonly mirrorImages?: boolean;
}
