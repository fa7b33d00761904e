import * as autoscaling from 'aws-cdk-lib/aws-autoscaling';
import type * as iam from 'aws-cdk-lib/aws-iam';
import { Construct, type IDependable } from 'constructs';
import type { NodePlan } from '../plan/model';
import type { ClusterSpec } from '../spec/cluster-spec';
import { type Cluster, Machines } from './machines';
import { allow } from './policy';
import type { Values } from './seed-asset';

export interface ApiServersProps {
  readonly cluster: Cluster;
  readonly options: NonNullable<ClusterSpec['apiServers']>;
  readonly plan: NodePlan;
  readonly values: Values;
  readonly targetGroupArns: string[];
  /** They are created, and rolled, only after these. */
  readonly masters: IDependable[];
}

/** A group of nodes that run only an API server. */
export class ApiServers extends Construct {
  readonly role: iam.Role;

  constructor(
    scope: Construct,
    id: string,
    { cluster, options, plan, values, targetGroupArns, masters }: ApiServersProps,
  ) {
    super(scope, id);
    const machines = new Machines(this, 'Machines', cluster, options, plan);
    this.role = machines.role;
    allow(
      this.role,
      ['elasticloadbalancing:RegisterTargets', 'elasticloadbalancing:DeregisterTargets'],
      targetGroupArns,
    );
    allow(this.role, ['elasticloadbalancing:DescribeTargetHealth'], ['*']);

    // No desired capacity, so that a deploy leaves the size where scaling has put it.
    const group = new autoscaling.CfnAutoScalingGroup(this, 'Group', {
      minSize: String(options.min),
      maxSize: String(options.max),
      vpcZoneIdentifier: cluster.network.subnets.map((subnet) => subnet.subnetId),
    });
    machines.launchIn(group, {
      slot: 'api-server',
      values: { ...values, 'api-server-role': this.role.roleArn, 'target-groups': targetGroupArns.join(',') },
      networkInterface: { groups: [cluster.securityGroup.securityGroupId], associatePublicIpAddress: false },
    });
    group.node.addDependency(...masters);
    group.cfnOptions.creationPolicy = {
      resourceSignal: { count: options.min, timeout: machines.signalTimeout.toIsoString() },
    };
    group.cfnOptions.updatePolicy = {
      autoScalingRollingUpdate: machines.rollingUpdate(Math.min(options.min, options.max - 1)),
    };
  }
}
