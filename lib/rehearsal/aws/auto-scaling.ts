import { randomUUID } from 'node:crypto';
import { describe } from '../../aws/errors';
import { ACCOUNT, REGION } from '../site';
import type { Instance } from './ec2';
import type { Group } from './group';
import type { Iam } from './iam';
import type { LaunchData, LaunchTemplates, TemplateReference } from './launch-templates';
import { resourceTags } from './policies';
import { AwsError, type Call, type Caller, listed, type Operations } from './protocol';

const UPDATE_PARAMETERS = /^(Action|Version|AutoScalingGroupName|LaunchTemplate\.(LaunchTemplateId|Version))$/;

/** The mock of Auto Scaling's API. */
export class AutoScaling {
  readonly groups: Group[] = [];

  constructor(
    private readonly iam: Iam,
    private readonly templates: LaunchTemplates,
  ) {}

  stop(): void {
    for (const group of this.groups) group.stop();
  }

  readonly operations: Operations = {
    DescribeAutoScalingGroups: (call) => {
      this.iam.require(call.caller, 'autoscaling:DescribeAutoScalingGroups', '*');
      const names = listed(call, 'AutoScalingGroupNames.member.N');
      return {
        AutoScalingGroups: { member: this.groups.filter(({ name }) => names.includes(name)).map(describeGroup) },
      };
    },

    DescribeAutoScalingInstances: (call) => {
      this.iam.require(call.caller, 'autoscaling:DescribeAutoScalingInstances', '*');
      const member = listed(call, 'InstanceIds.member.N').map((id) => {
        const { group, instance } = this.find(id);
        return { AutoScalingGroupName: group.name, LifecycleState: stateOf(group, instance) };
      });
      return { AutoScalingInstances: { member } };
    },

    SetInstanceHealth: (call) => {
      const { group, instance } = this.authorized(call, 'SetInstanceHealth');
      if (call.parameters.HealthStatus === 'Unhealthy') group.renew(instance);
      return {};
    },

    TerminateInstanceInAutoScalingGroup: (call) => {
      const { group, instance } = this.authorized(call, 'TerminateInstanceInAutoScalingGroup');
      if (call.parameters.ShouldDecrementDesiredCapacity !== 'false')
        throw new AwsError('ValidationError', 'The rehearsal knows only ShouldDecrementDesiredCapacity=false');
      group.renew(instance);
      return { Activity: { ActivityId: randomUUID(), AutoScalingGroupName: group.name, StatusCode: 'InProgress' } };
    },

    UpdateAutoScalingGroup: ({ caller, parameters }) => {
      const unknown = Object.keys(parameters).find((name) => !UPDATE_PARAMETERS.test(name));
      if (unknown) throw new AwsError('ValidationError', `The rehearsal cannot update a group's ${unknown}`);
      const group = this.named(parameters.AutoScalingGroupName);
      this.require(caller, 'UpdateAutoScalingGroup', group);

      const launchTemplate = {
        LaunchTemplateId: parameters['LaunchTemplate.LaunchTemplateId'] ?? '',
        Version: parameters['LaunchTemplate.Version'] ?? '$Default',
      };
      this.requireLaunchRights(caller, launchTemplate);
      group.settings = { ...group.settings, launchTemplate };
      return {};
    },

    CompleteLifecycleAction: (call) => {
      const { group, instance } = this.authorized(call, 'CompleteLifecycleAction');
      const { AutoScalingGroupName, LifecycleHookName, LifecycleActionResult } = call.parameters;
      const { hook, launchHook } = group.settings;
      const waiting =
        LifecycleHookName === hook?.name ? group.held : LifecycleHookName === launchHook?.name && group.pending;
      const release = AutoScalingGroupName === group.name && waiting && waiting.get(instance.id);
      if (!release) throw new AwsError('ValidationError', 'No active Lifecycle Action found');
      release(LifecycleActionResult === 'CONTINUE');
      return {};
    },

    DescribeInstanceRefreshes: ({ caller, parameters }) => {
      this.iam.require(caller, 'autoscaling:DescribeInstanceRefreshes', '*');
      const newest = this.named(parameters.AutoScalingGroupName).refreshes.slice(
        0,
        Number(parameters.MaxRecords ?? 50),
      );
      const member = newest.map(({ status, started }) => ({ Status: status, StartTime: started.toISOString() }));
      return { InstanceRefreshes: { member } };
    },

    CancelInstanceRefresh: ({ caller, parameters }) => {
      const group = this.named(parameters.AutoScalingGroupName);
      this.require(caller, 'CancelInstanceRefresh', group);
      const [latest] = group.refreshes;
      if (latest?.status !== 'InProgress')
        throw new AwsError('ActiveInstanceRefreshNotFound', 'No refresh is in progress');
      latest.status = 'Cancelling';
      return {};
    },
  };

  private named(name?: string): Group {
    const group = this.groups.find((one) => one.name === name);
    if (!group) throw new AwsError('ValidationError', `AutoScalingGroup name not found: ${name}`);
    return group;
  }

  private authorized({ caller, parameters: { InstanceId = '' } }: Call, action: string) {
    const found = this.find(InstanceId);
    this.require(caller, action, found.group);
    return found;
  }

  private require(caller: Caller, action: string, { name, settings }: Group): void {
    const arn = `arn:aws:autoscaling:${REGION}:${ACCOUNT}:autoScalingGroup:0000:autoScalingGroupName/${name}`;
    this.iam.require(caller, `autoscaling:${action}`, arn, resourceTags(settings.tags));
  }

  /** A group launches with a role of its own, so AWS first checks that the caller could launch the template too. */
  private requireLaunchRights(caller: Caller, template: TemplateReference): void {
    const roleArn = this.templates.roleArnOf(this.dataOf(template));
    const ec2 = `arn:aws:ec2:${REGION}:${ACCOUNT}`;
    const templateArn = `${ec2}:launch-template/${template.LaunchTemplateId}`;
    for (const resource of [templateArn, `${ec2}:instance/*`])
      this.iam.require(caller, 'ec2:RunInstances', resource, { 'ec2:LaunchTemplate': templateArn });
    this.iam.require(caller, 'iam:PassRole', roleArn, { 'iam:PassedToService': 'ec2.amazonaws.com' });
  }

  private dataOf(template: TemplateReference): LaunchData {
    try {
      return this.templates.version(template).data;
    } catch (error) {
      throw new AwsError('ValidationError', `You must use a valid fully-formed launch template. ${describe(error)}`);
    }
  }

  private find(instanceId: string): { group: Group; instance: Instance } {
    for (const group of this.groups) {
      const instance = group.instances.find(({ id }) => id === instanceId);
      if (instance) return { group, instance };
    }
    throw new AwsError('ValidationError', `Instance Id not found: ${instanceId}`);
  }
}

function stateOf({ held, pending }: Group, { id, terminating }: Instance): string {
  if (terminating) return held.has(id) ? 'Terminating:Wait' : 'Terminating';
  return pending.has(id) ? 'Pending:Wait' : 'InService';
}

function describeGroup(group: Group): object {
  const { name, settings, instances } = group;
  const member = instances.map((instance) => ({
    InstanceId: instance.id,
    LifecycleState: stateOf(group, instance),
    HealthStatus: 'Healthy',
    LaunchTemplate: instance.launchTemplate,
  }));
  return { AutoScalingGroupName: name, LaunchTemplate: settings.launchTemplate, Instances: { member } };
}
