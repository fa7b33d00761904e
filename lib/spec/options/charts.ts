/** A Helm chart, which the real Helm installs on a master. */
export interface ChartOptions {
  /** The release's name. */
  readonly name: string;

  /** A local folder or `.tgz` archive; or, with `repository`, the chart's name there. */
  readonly chart: string;

  /**
   * An `https://` repository, or an `oci://` registry with the path below which the chart is.
   * @default - the chart is local
   */
  readonly repository?: string;

  /**
   * The exact version in the repository. It is fetched once, and the store keeps that copy.
   * @default - required with `repository`
   */
  readonly version?: string;

  /**
   * The SHA-256 that the archive from the repository must have.
   * @default - the one that the repository states
   */
  readonly sha256?: string;

  /**
   * It is created if it is missing.
   * @default default
   */
  readonly namespace?: string;

  /** @default - the chart's own */
  readonly values?: { [name: string]: unknown };

  /**
   * Whether the deploy waits until the chart's pods are ready, and fails if they are not.
   * @default false
   */
  readonly wait?: boolean;

  /**
   * How long Helm waits for a hook, or with `wait` for the pods.
   * @asType integer
   * @minimum 1
   * @maximum 600
   * @default 300
   */
  readonly timeoutSeconds?: number;

  /**
   * Whether the chart's namespaces, definitions, volumes and volume claims stay when they leave it, or it is removed.
   * @default true
   */
  readonly keepData?: boolean;
}
