/** What the masters apply to the cluster. A change takes effect within two minutes of a deploy, and rolls nothing. */
export interface AddonOptions {
  /**
   * The pod network. With `none`, bring your own, in `manifests` or later.
   * @default flannel
   */
  readonly podNetwork?: PodNetwork;

  /** @default - on */
  readonly kubeProxy?: KubeProxyOptions;
  /** @default - on */
  readonly coreDns?: CoreDnsOptions;

  /**
   * Files of your own objects.
   * @default - none
   */
  readonly manifests?: string[];
}

export enum PodNetwork {
  /** Flannel, over VXLAN. */
  FLANNEL = 'flannel',
  /** None, so that you can bring your own. */
  NONE = 'none',
}

export interface AddonSwitch {
  /**
   * Turning it off later leaves its objects in the cluster.
   * @default true
   */
  readonly enabled?: boolean;

  /**
   * The whole image reference.
   * @default - upstream's image
   */
  readonly image?: string;
}

export interface KubeProxyOptions extends AddonSwitch {
  /**
   * More command-line flags.
   * @default - none
   */
  readonly flags?: { [name: string]: string };
}

export interface CoreDnsOptions extends AddonSwitch {
  /**
   * @asType integer
   * @minimum 1
   * @default 2
   */
  readonly replicas?: number;
}
