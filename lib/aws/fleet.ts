import {
  AutoScalingClient,
  DescribeAutoScalingGroupsCommand,
  SetInstanceHealthCommand,
} from '@aws-sdk/client-auto-scaling';
import {
  CloudFormationClient,
  DescribeStackResourceCommand,
  DescribeStacksCommand,
  SignalResourceCommand,
  UpdateTerminationProtectionCommand,
} from '@aws-sdk/client-cloudformation';
import { DescribeTargetHealthCommand, ElasticLoadBalancingV2Client } from '@aws-sdk/client-elastic-load-balancing-v2';
import type { AwsCredentialIdentityProvider } from '@smithy/types';
import { atOnce, type Patience } from './retry';

/** Without them, the SDK's usual settings hold. */
export interface AwsSettings {
  readonly profile?: string;
  readonly region?: string;
  readonly credentials?: AwsCredentialIdentityProvider;
}

/** The running cluster, as AWS sees it. */
export class Fleet {
  constructor(
    private readonly settings: AwsSettings = {},
    private readonly patiently: Patience = atOnce,
  ) {}

  async stackStatus(StackName: string): Promise<string> {
    const client = new CloudFormationClient(this.settings);
    const { Stacks } = await this.patiently(() => client.send(new DescribeStacksCommand({ StackName })));
    return Stacks?.[0]?.StackStatus ?? '';
  }

  /** It throws until the resource's creation has begun. */
  async resourceStatus(StackName: string, LogicalResourceId: string): Promise<string | undefined> {
    const command = new DescribeStackResourceCommand({ StackName, LogicalResourceId });
    return (await new CloudFormationClient(this.settings).send(command)).StackResourceDetail?.ResourceStatus;
  }

  /** Signals success to a resource that waits for it. */
  async signal(StackName: string, LogicalResourceId: string, UniqueId: string): Promise<void> {
    await new CloudFormationClient(this.settings).send(
      new SignalResourceCommand({ StackName, LogicalResourceId, UniqueId, Status: 'SUCCESS' }),
    );
  }

  async allowDeletion(StackName: string): Promise<void> {
    const client = new CloudFormationClient(this.settings);
    await this.patiently(() =>
      client.send(new UpdateTerminationProtectionCommand({ StackName, EnableTerminationProtection: false })),
    );
  }

  /** The addresses in a target group that pass its health check. */
  async healthyTargets(TargetGroupArn: string): Promise<string[]> {
    const client = new ElasticLoadBalancingV2Client(this.settings);
    const answer = await this.patiently(() => client.send(new DescribeTargetHealthCommand({ TargetGroupArn })));
    const healthy = answer.TargetHealthDescriptions?.filter(({ TargetHealth }) => TargetHealth?.State === 'healthy');
    return healthy?.flatMap(({ Target }) => Target?.Id ?? []) ?? [];
  }

  /** The instance that is in service in a group of one. */
  async instanceOf(groupName: string): Promise<string | undefined> {
    const client = new AutoScalingClient(this.settings);
    const answer = await this.patiently(() =>
      client.send(new DescribeAutoScalingGroupsCommand({ AutoScalingGroupNames: [groupName] })),
    );
    const instances = answer.AutoScalingGroups?.[0]?.Instances ?? [];
    return instances.find(
      ({ LifecycleState, HealthStatus }) => LifecycleState === 'InService' && HealthStatus === 'Healthy',
    )?.InstanceId;
  }

  /** Has Auto Scaling terminate an instance and launch another. */
  async replace(InstanceId: string): Promise<void> {
    const client = new AutoScalingClient(this.settings);
    await this.patiently(() => client.send(new SetInstanceHealthCommand({ InstanceId, HealthStatus: 'Unhealthy' })));
  }
}
