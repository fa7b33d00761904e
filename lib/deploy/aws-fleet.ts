import {
  AutoScalingClient,
  DescribeAutoScalingGroupsCommand,
  SetInstanceHealthCommand,
} from '@aws-sdk/client-auto-scaling';
import { CloudFormationClient, DescribeStacksCommand } from '@aws-sdk/client-cloudformation';
import { DescribeTargetHealthCommand, ElasticLoadBalancingV2Client } from '@aws-sdk/client-elastic-load-balancing-v2';
import type { Fleet } from './services';

export const awsFleet: Fleet = {
  async stackStatus(StackName) {
    const { Stacks } = await new CloudFormationClient().send(new DescribeStacksCommand({ StackName }));
    return Stacks?.[0]?.StackStatus ?? '';
  },

  async healthyTargets(TargetGroupArn) {
    const answer = await new ElasticLoadBalancingV2Client().send(new DescribeTargetHealthCommand({ TargetGroupArn }));
    const healthy = answer.TargetHealthDescriptions?.filter(({ TargetHealth }) => TargetHealth?.State === 'healthy');
    return healthy?.flatMap(({ Target }) => Target?.Id ?? []) ?? [];
  },

  async instanceOf(name) {
    const answer = await new AutoScalingClient().send(
      new DescribeAutoScalingGroupsCommand({ AutoScalingGroupNames: [name] }),
    );
    const instances = answer.AutoScalingGroups?.[0]?.Instances ?? [];
    return instances.find(
      ({ LifecycleState, HealthStatus }) => LifecycleState === 'InService' && HealthStatus === 'Healthy',
    )?.InstanceId;
  },

  async replace(InstanceId) {
    await new AutoScalingClient().send(new SetInstanceHealthCommand({ InstanceId, HealthStatus: 'Unhealthy' }));
  },
};
