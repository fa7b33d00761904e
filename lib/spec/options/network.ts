/** The VPC, and the ranges that Kubernetes uses inside it. */
export interface NetworkOptions {
  /**
   * The range of the VPC to create, or of the existing one.
   * @default 10.0.0.0/16
   */
  readonly vpcCidr?: string;

  /**
   * The secondary ranges of an existing VPC. Like `vpcCidr`, they may reach the endpoint and bypass the proxy.
   * @default - none, besides those that a `vpc` object shows
   */
  readonly secondaryCidrs?: string[];

  /**
   * The range of pod addresses.
   * @default 100.96.0.0/11
   */
  readonly podCidr?: string;

  /**
   * The range of ClusterIP addresses. It cannot change later.
   * @default 100.64.0.0/13
   */
  readonly serviceCidr?: string;

  /**
   * The DNS suffix of Services.
   * @default cluster.local
   */
  readonly clusterDomain?: string;

  /**
   * An existing VPC, used with no look-up. It needs `vpcCidr` and `subnets` too.
   * @default - a new VPC
   */
  readonly vpcId?: string;

  /**
   * Private subnets of the existing VPC, one for each zone.
   * @default - those of the new VPC
   */
  readonly subnets?: SubnetOptions[];

  /**
   * Public subnets of the existing VPC, for a public endpoint.
   * @default - those of the new VPC
   */
  readonly publicSubnets?: SubnetOptions[];

  /**
   * How many NAT gateways the new VPC gets. With fewer than one for each zone, a lost zone can cut others off.
   * @asType integer
   * @minimum 1
   * @default - one for each zone
   */
  readonly natGateways?: number;
}

export interface SubnetOptions {
  /** The subnet's ID. */
  readonly id: string;

  /** The subnet's availability zone, such as `eu-west-1a`. */
  readonly zone: string;
}

/** Who can reach the API, and under which names. */
export interface EndpointOptions {
  /**
   * Adds an internet-facing load balancer. It needs `allowedCidrs`.
   * @default false
   */
  readonly public?: boolean;

  /**
   * Ranges that may connect, besides the VPC.
   * @default - none
   */
  readonly allowedCidrs?: string[];

  /**
   * More DNS names and addresses for the serving certificate.
   * @default - none
   */
  readonly extraNames?: string[];

  /**
   * A Route 53 record for the public load balancer, or without one for the internal. It is in the serving certificate.
   * @default - none
   */
  readonly dnsRecord?: DnsRecordOptions;

  /**
   * How long a node that is going keeps serving after it has left the load balancers, which go on sending to it for a
   * while. It is text such as `130s`, up to `15m`.
   * @default 130s
   */
  readonly drainTime?: string;
}

export interface DnsRecordOptions {
  /** The whole name, such as `api.prod.example.com`. */
  readonly name: string;

  /** The ID of the hosted zone that gets the record. */
  readonly hostedZoneId: string;
}

/** An HTTP proxy for everything that leaves the VPC. */
export interface ProxyOptions {
  /** The proxy, such as `http://proxy.example.com:3128`. */
  readonly url: string;

  /**
   * More hosts, domains and ranges to reach directly. The cluster's own and S3 always are.
   * @default - none
   */
  readonly noProxy?: string[];
}
