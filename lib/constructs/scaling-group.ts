import * as autoscaling from 'aws-cdk-lib/aws-autoscaling';
import type { Construct, IDependable } from 'constructs';
import type { GroupSpec } from '../spec/cluster-spec';
import type { Cluster, Machines } from './machines';
import type { Values } from './values';

export interface Scaling {
  readonly cluster: Cluster;
  readonly machines: Machines;
  readonly size: GroupSpec;
  readonly slot: string;
  readonly values: Values;
  readonly spot?: boolean;
  readonly after?: IDependable[];
}

/** A group that spreads like nodes over the cluster's subnets, and waits for each to report ready. */
export function scalingGroup(
  scope: Construct,
  { cluster, machines, size, ...launch }: Scaling,
): autoscaling.CfnAutoScalingGroup {
  // No desired capacity, so that a deploy leaves the size where scaling has put it.
  const group = new autoscaling.CfnAutoScalingGroup(scope, 'Group', {
    minSize: String(size.min),
    maxSize: String(size.max),
    vpcZoneIdentifier: cluster.network.subnets.map((subnet) => subnet.subnetId),
    capacityRebalance: launch.spot,
  });
  const networkInterface = { groups: [cluster.securityGroup.securityGroupId], associatePublicIpAddress: false };
  machines.launchIn(scope, group, { ...launch, networkInterface });
  const resourceSignal = { count: size.min, timeout: machines.signalTimeout.toIsoString() };
  if (size.min > 0) group.cfnOptions.creationPolicy = { resourceSignal };
  group.cfnOptions.updatePolicy = {
    autoScalingRollingUpdate: machines.rollingUpdate(Math.min(size.min, size.max - 1)),
  };
  return group;
}
