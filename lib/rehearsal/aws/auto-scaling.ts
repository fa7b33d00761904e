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

/** Auto Scaling's API. */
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
      const member = listed(call, 'InstanceIds.member.N').map((id) => ({
        AutoScalingGroupName: this.find(id).group.name,
      }));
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
      const { AutoScalingGroupName = '' } = parameters;
      const group = this.groups.find(({ name }) => name === AutoScalingGroupName);
      if (!group) throw new AwsError('ValidationError', `AutoScalingGroup name not found: ${AutoScalingGroupName}`);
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
      const { AutoScalingGroupName, LifecycleHookName } = call.parameters;
      const release =
        AutoScalingGroupName === group.name &&
        LifecycleHookName === group.settings.hook?.name &&
        group.held.get(instance.id);
      if (!release) throw new AwsError('ValidationError', 'No active Lifecycle Action found');
      release();
      return {};
    },
  };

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

function describeGroup({ name, settings, instances, held }: Group): object {
  const stateOf = ({ id, terminating }: Instance) => {
    if (held.has(id)) return 'Terminating:Wait';
    return terminating ? 'Terminating' : 'InService';
  };
  const member = instances.map((instance) => ({
    InstanceId: instance.id,
    LifecycleState: stateOf(instance),
    HealthStatus: 'Healthy',
    LaunchTemplate: instance.launchTemplate,
  }));
  return { AutoScalingGroupName: name, LaunchTemplate: settings.launchTemplate, Instances: { member } };
}
