import type { ChartOptions } from './charts';

/** What the masters apply to the cluster. The deploy waits for a change, and it rolls nothing. */
export interface AddonOptions {
  /**
   * The pod network. With `none`, bring your own, in `manifests` or later.
   * @default flannel
   */
  readonly podNetwork?: PodNetwork;

  /**
   * What the masters admit from other nodes for a pod network of your own, such as `udp/4789`, `tcp/179` or `ip/4`.
   * @default - what the chosen pod network needs; with `none`, `udp/8472` and a notice
   */
  readonly podNetworkPorts?: string[];

  /** @default - on */
  readonly kubeProxy?: KubeProxyOptions;
  /** @default - on */
  readonly coreDns?: CoreDnsOptions;

  /**
   * The EBS CSI driver, with a default class of encrypted gp3 volumes.
   * @default - off
   */
  readonly ebsCsi?: OptionalAddon;

  /**
   * metrics-server, for `kubectl top` and horizontal pod autoscalers.
   * @default - off
   */
  readonly metricsServer?: OptionalAddon;

  /**
   * cluster-autoscaler, which sizes each worker group between its `min` and `max`.
   * @default - off
   */
  readonly clusterAutoscaler?: OptionalAddon;

  /**
   * The AWS Load Balancer Controller, for Ingresses and network load balancers.
   * @default - off
   */
  readonly loadBalancerController?: OptionalAddon;

  /**
   * Files of your own objects.
   * @default - none
   */
  readonly manifests?: string[];

  /**
   * Helm charts, which are installed in this order.
   * @default - none
   */
  readonly charts?: ChartOptions[];
}

export enum PodNetwork {
  /** Flannel, over VXLAN. */
  FLANNEL = 'flannel',
  /** Cilium, over VXLAN. */
  CILIUM = 'cilium',
  /** Calico, over VXLAN. */
  CALICO = 'calico',
  /** None, so that you can bring your own. */
  NONE = 'none',
}

export interface AddonSwitch {
  /**
   * Turning it off later deletes its objects.
   * @default true
   */
  readonly enabled?: boolean;

  /**
   * The whole image reference.
   * @default - upstream's image
   */
  readonly image?: string;
}

/** One of our add-ons that is off unless it is asked for. */
export interface OptionalAddon {
  /** Turning it off later deletes its objects. */
  readonly enabled: boolean;

  /**
   * More command-line flags for its main program.
   * @default - none
   */
  readonly flags?: { [name: string]: string };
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
