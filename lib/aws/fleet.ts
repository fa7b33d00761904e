import {
  AutoScalingClient,
  type AutoScalingGroup,
  DescribeAutoScalingGroupsCommand,
  type Instance,
  type LaunchTemplateSpecification,
  SetInstanceHealthCommand,
  TerminateInstanceInAutoScalingGroupCommand,
  UpdateAutoScalingGroupCommand,
} from '@aws-sdk/client-auto-scaling';
import {
  CloudFormationClient,
  DescribeStackResourceCommand,
  DescribeStacksCommand,
  SignalResourceCommand,
  UpdateTerminationProtectionCommand,
} from '@aws-sdk/client-cloudformation';
import {
  DeregisterTargetsCommand,
  DescribeTargetHealthCommand,
  RegisterTargetsCommand,
  ElasticLoadBalancingV2Client,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import type { AwsCredentialIdentityProvider } from '@smithy/types';
import { required } from '../required';
import { atOnce, type Patience } from './retry';

/** A region and credentials. Without them, the SDK's usual settings hold. */
export interface AwsSettings {
  readonly profile?: string;
  readonly region?: string;
  readonly credentials?: AwsCredentialIdentityProvider;
}

/**
 * The state of a master's Auto Scaling group. A machine is a launch template's ID and version, with a colon between
 * them.
 */
export interface GroupState {
  readonly machine: string;
  /** The group's instance. One that is being terminated does not count. */
  readonly instance?: { readonly id: string; readonly machine: string };
}

/** The running cluster, as AWS sees it. */
export class Fleet {
  /** These clients are kept, with their connections, because a rollout asks each second. */
  private readonly autoScaling: AutoScalingClient;
  private readonly balancers: ElasticLoadBalancingV2Client;

  constructor(
    private readonly settings: AwsSettings = {},
    private readonly patiently: Patience = atOnce,
  ) {
    this.autoScaling = new AutoScalingClient(settings);
    this.balancers = new ElasticLoadBalancingV2Client(settings);
  }

  async stackStatus(StackName: string): Promise<string> {
    const client = new CloudFormationClient(this.settings);
    const { Stacks } = await this.patiently(() => client.send(new DescribeStacksCommand({ StackName })));
    return required(Stacks?.[0]?.StackStatus, `The status of the stack ${StackName}`);
  }

  /** A resource's status. It throws until the resource's creation has begun. */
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

  /** The addresses that are registered in a target group, and whether each passes its health check. */
  async targets(TargetGroupArn: string): Promise<Map<string, boolean>> {
    const answer = await this.patiently(() => this.balancers.send(new DescribeTargetHealthCommand({ TargetGroupArn })));
    const registered = (answer.TargetHealthDescriptions ?? []).filter(
      ({ TargetHealth }) => TargetHealth?.State !== 'draining' && TargetHealth?.Reason !== 'Target.NotRegistered',
    );
    return new Map(
      registered.map(({ Target, TargetHealth }) => [
        required(Target?.Id, "A target's ID"),
        TargetHealth?.State === 'healthy',
      ]),
    );
  }

  async healthyTargets(targetGroupArn: string): Promise<string[]> {
    return [...(await this.targets(targetGroupArn))].flatMap(([address, isHealthy]) => (isHealthy ? address : []));
  }

  async register(TargetGroupArn: string, Id: string): Promise<void> {
    await this.balancers.send(new RegisterTargetsCommand({ TargetGroupArn, Targets: [{ Id }] }));
  }

  async deregister(TargetGroupArn: string, Id: string): Promise<void> {
    await this.balancers.send(new DeregisterTargetsCommand({ TargetGroupArn, Targets: [{ Id }] }));
  }

  /** The IDs of each group's instances, apart from those that are being terminated. */
  async instancesOf(groupNames: string[]): Promise<Map<string, string[]>> {
    return new Map(
      (await this.describeGroups(groupNames)).map(({ AutoScalingGroupName = '', Instances = [] }) => [
        AutoScalingGroupName,
        Instances.filter(stays).flatMap(({ InstanceId }) => InstanceId ?? []),
      ]),
    );
  }

  /** Those of the named groups that exist. */
  async groups(groupNames: string[]): Promise<Map<string, GroupState>> {
    return new Map(
      (await this.describeGroups(groupNames)).map(({ AutoScalingGroupName = '', LaunchTemplate, Instances = [] }) => {
        const found = Instances.find(stays);
        const instance = found && {
          id: required(found.InstanceId, "An instance's ID"),
          machine: machineOf(found.LaunchTemplate),
        };
        return [AutoScalingGroupName, { machine: machineOf(LaunchTemplate), instance }];
      }),
    );
  }

  /** Has a group launch another machine from now on. It replaces nothing. */
  async arm(AutoScalingGroupName: string, machine: string): Promise<void> {
    const [LaunchTemplateId, Version] = machine.split(':');
    const LaunchTemplate = { LaunchTemplateId, Version };
    await this.autoScaling.send(new UpdateAutoScalingGroupCommand({ AutoScalingGroupName, LaunchTemplate }));
  }

  /** Terminates an instance. Its group then launches a successor. */
  async terminate(InstanceId: string): Promise<void> {
    const request = { InstanceId, ShouldDecrementDesiredCapacity: false };
    await this.autoScaling.send(new TerminateInstanceInAutoScalingGroupCommand(request));
  }

  /** The instance that is in service in a group of one. */
  async instanceOf(groupName: string): Promise<string | undefined> {
    const instances = (await this.describeGroups([groupName]))[0]?.Instances ?? [];
    return instances.find(
      ({ LifecycleState, HealthStatus }) => LifecycleState === 'InService' && HealthStatus === 'Healthy',
    )?.InstanceId;
  }

  /** Has Auto Scaling terminate an instance and launch another. */
  async replace(InstanceId: string): Promise<void> {
    await this.patiently(() =>
      this.autoScaling.send(new SetInstanceHealthCommand({ InstanceId, HealthStatus: 'Unhealthy' })),
    );
  }

  private async describeGroups(AutoScalingGroupNames: string[]): Promise<AutoScalingGroup[]> {
    // Without names, the call would list every group of the account.
    if (AutoScalingGroupNames.length === 0) return [];
    const command = new DescribeAutoScalingGroupsCommand({ AutoScalingGroupNames });
    return (await this.patiently(() => this.autoScaling.send(command))).AutoScalingGroups ?? [];
  }
}

function stays({ LifecycleState }: Instance): boolean {
  return !LifecycleState?.startsWith('Terminat');
}

function machineOf({ LaunchTemplateId, Version }: LaunchTemplateSpecification = {}): string {
  return `${LaunchTemplateId}:${Version}`;
}
