import type * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as route53 from 'aws-cdk-lib/aws-route53';
import type { Construct } from 'constructs';
import { vpcRanges } from '../plan/vpc-ranges';
import { PORTS } from '../protocol/conventions';
import { dnsNameOf } from '../spec/cluster-spec';
import { API_PORT, Endpoint } from './endpoint';
import type { Cluster } from './machines';

/** The ways to a cluster's API. */
export interface Endpoints {
  readonly internal: Endpoint;
  readonly external?: Endpoint;
  /** The target groups, that of the internal load balancer first. */
  readonly targetGroupArns: string[];
  readonly url: string;
  readonly publicUrl?: string;
}

/** `addresses` are the masters', and `workers` is the security group that every worker has. */
export function addEndpoints(
  scope: Construct,
  cluster: Cluster,
  addresses: string[],
  workers: ec2.ISecurityGroup,
): Endpoints {
  const { spec, network, securityGroup: servers } = cluster;
  const { allowedCidrs, drainSeconds } = spec.endpoint;
  const shared = { vpc: network.vpc, addresses, servers, drainSeconds };
  const internal = new Endpoint(scope, 'Endpoint', {
    ...shared,
    subnets: network.subnets,
    internetFacing: false,
    allowedCidrs: [...vpcRanges(spec.network), ...allowedCidrs],
  });
  // The nodes get in even from a range of the VPC that nobody has listed.
  for (const nodes of [servers, workers]) internal.securityGroup.addIngressRule(nodes, API_PORT, 'Kubernetes API');
  const external = spec.endpoint.public
    ? new Endpoint(scope, 'PublicEndpoint', {
        ...shared,
        subnets: network.publicSubnets,
        internetFacing: true,
        allowedCidrs,
      })
    : undefined;

  const [named, name] = [external ?? internal, dnsNameOf(spec)];
  if (name) {
    const aliasTarget = { dnsName: named.dnsName, hostedZoneId: named.hostedZoneId };
    const hostedZoneId = spec.endpoint.dnsRecord?.hostedZoneId;
    new route53.CfnRecordSet(scope, 'DnsRecord', { hostedZoneId, name, type: 'A', aliasTarget });
  }
  const urlOf = (one: Endpoint) => `https://${name && one === named ? name : one.dnsName}:${PORTS.apiServer}`;
  return {
    internal,
    external,
    targetGroupArns: [internal, external].flatMap((one) => one?.targetGroup.targetGroupArn ?? []),
    url: urlOf(internal),
    publicUrl: external && urlOf(external),
  };
}
