import { Tags } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import type { Construct } from 'constructs';
import { TARGETS_TAG } from '../plan/addons/load-balancer-controller-policy';
import type { Opening } from '../plan/aws-needs';
import { clusterTag, PORTS } from '../protocol/conventions';
import type { ClusterSpec } from '../spec/cluster-spec';
import { API_PORT } from './endpoint';

/** One group for the nodes that run an API server, and one for all workers. */
export function securityGroups(
  scope: Construct,
  vpc: ec2.IVpc,
  { name, addons }: ClusterSpec,
  openings: readonly Opening[],
) {
  const [servers, workers] = [
    new ec2.SecurityGroup(scope, 'NodeSecurityGroup', { vpc }),
    new ec2.SecurityGroup(scope, 'WorkerSecurityGroup', { vpc }),
  ];
  servers.addIngressRule(servers, ec2.Port.tcpRange(PORTS.etcdClient, PORTS.etcdPeer), 'etcd');
  for (const group of [servers, workers]) {
    // The API's ClusterIP leads straight to the API servers.
    servers.addIngressRule(group, API_PORT, 'Kubernetes API');
    servers.addIngressRule(group, ec2.Port.tcp(PORTS.kubelet), 'kubelet');
    for (const opening of openings) servers.addIngressRule(group, portOf(opening), opening.purpose);
    workers.addIngressRule(group, ec2.Port.allTraffic(), 'The cluster');
    // The cloud controller wants exactly one such group on each instance.
    Tags.of(group).add(clusterTag(name), 'owned');
  }
  if (addons.loadBalancerController?.enabled) Tags.of(workers).add(TARGETS_TAG, name);
  return { servers, workers };
}

function portOf({ protocol, port }: Opening): ec2.Port {
  if (port !== undefined) return protocol === 'tcp' ? ec2.Port.tcp(port) : ec2.Port.udp(port);
  if (protocol === 'icmp') return ec2.Port.allIcmp();
  // eslint-disable-next-line @typescript-eslint/no-unsafe-enum-assignment -- Its values are the protocols' numbers.
  return new ec2.Port({ protocol: protocol as ec2.Protocol, stringRepresentation: `IP ${protocol}` });
}
