import { Duration } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as elb from 'aws-cdk-lib/aws-elasticloadbalancingv2';
import { IpTarget } from 'aws-cdk-lib/aws-elasticloadbalancingv2-targets';
import { Construct } from 'constructs';
import { PORTS } from '../protocol/conventions';
import { acknowledge } from './acknowledgements';

export const API_PORT = ec2.Port.tcp(PORTS.apiServer);

/**
 * How long an unhealthy target keeps its connections: longer than an API server's shutdown delay and its minute for a
 * request together. AWS's default is no time at all.
 */
const DRAINING_SECONDS = 90;

export interface EndpointProps {
  readonly vpc: ec2.IVpc;
  readonly subnets: ec2.ISubnet[];
  readonly internetFacing: boolean;
  readonly allowedCidrs: readonly string[];
  /** The masters' fixed addresses, and the security group of every API server. */
  readonly addresses: readonly string[];
  readonly servers: ec2.ISecurityGroup;
  readonly drainSeconds: number;
}

/** A network load balancer in front of the API servers. */
export class Endpoint extends Construct {
  readonly securityGroup: ec2.SecurityGroup;
  readonly targetGroup: elb.NetworkTargetGroup;
  readonly dnsName: string;
  /** The hosted zone of the load balancer's own name. */
  readonly hostedZoneId: string;

  constructor(scope: Construct, id: string, { vpc, subnets, internetFacing, ...props }: EndpointProps) {
    super(scope, id);
    this.securityGroup = new ec2.SecurityGroup(this, 'SecurityGroup', { vpc, allowAllOutbound: false });
    for (const cidr of props.allowedCidrs)
      this.securityGroup.addIngressRule(ec2.Peer.ipv4(cidr), API_PORT, 'Kubernetes API');
    this.securityGroup.connections.allowTo(props.servers, API_PORT, 'Kubernetes API');

    this.targetGroup = new elb.NetworkTargetGroup(this, 'Targets', {
      vpc,
      port: PORTS.apiServer,
      targetType: elb.TargetType.IP,
      targets: props.addresses.map((address) => new IpTarget(address)),
      // If client addresses were preserved, a master that dials the balancer and is routed to itself would hang:
      // kubernetes/cloud-provider-aws#1160.
      preserveClientIp: false,
      // A node that has left keeps its connections until its API server has ended them.
      deregistrationDelay: Duration.seconds(props.drainSeconds + DRAINING_SECONDS),
      healthCheck: {
        protocol: elb.Protocol.HTTPS,
        path: '/readyz',
        interval: Duration.seconds(5),
        timeout: Duration.seconds(4),
        healthyThresholdCount: 2,
        unhealthyThresholdCount: 2,
      },
    });
    // An API server that is shutting down fails its check on purpose, and still finishes what it has begun.
    this.targetGroup.setAttribute('target_health_state.unhealthy.connection_termination.enabled', 'false');
    this.targetGroup.setAttribute('target_health_state.unhealthy.draining_interval_seconds', String(DRAINING_SECONDS));

    const balancer = new elb.NetworkLoadBalancer(this, 'Balancer', {
      vpc,
      vpcSubnets: { subnets },
      internetFacing,
      crossZoneEnabled: true,
      securityGroups: [this.securityGroup],
    });
    acknowledge(balancer, 'ELB2');
    balancer.addListener('Api', { port: PORTS.apiServer, defaultTargetGroups: [this.targetGroup] });
    this.dnsName = balancer.loadBalancerDnsName;
    this.hostedZoneId = balancer.loadBalancerCanonicalHostedZoneId;
  }
}
