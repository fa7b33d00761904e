import { setTimeout as sleep } from 'node:timers/promises';
import { ACCOUNT, REGION } from '../site';
import type { Ec2, Instance, LaunchRequest } from './ec2';
import type { Iam } from './iam';
import { resourceTags } from './policies';
import { AwsError, type Call, listed, type Operations } from './protocol';

export interface GroupSettings {
  readonly request: () => LaunchRequest;
  readonly tags: Readonly<Record<string, string>>;
  readonly hook?: { readonly name: string; readonly seconds: number };
}

/** An Auto Scaling group. It acts when it is told to; it has no status checks of its own. */
export class Group {
  readonly instances: Instance[] = [];
  /** What lets each instance that a lifecycle hook is holding go. */
  readonly held = new Map<string, () => void>();

  constructor(
    readonly name: string,
    public settings: GroupSettings,
    private readonly ec2: Ec2,
  ) {}

  async launch(): Promise<Instance> {
    const instance = await this.ec2.launch(this.settings.request());
    this.instances.push(instance);
    return instance;
  }

  /** Terminates an instance in the ordinary way: the lifecycle hook, then a shutdown. */
  async retire(instance: Instance): Promise<void> {
    const { hook } = this.settings;
    instance.terminating = true;
    if (hook) {
      await Promise.race([
        new Promise<void>((release) => this.held.set(instance.id, release)),
        sleep(hook.seconds * 1000, undefined, { ref: false }),
      ]);
      this.held.delete(instance.id);
    }
    await this.ec2.shutDown(instance);
    this.instances.splice(this.instances.indexOf(instance), 1);
  }

  /** The oldest instance dies outright, and the group launches another, as it would after a failed status check. */
  async replace(): Promise<Instance> {
    const old = this.instances.shift();
    if (old) await this.ec2.terminate(old);
    return this.launch();
  }
}

export class AutoScaling {
  readonly groups: Group[] = [];

  constructor(private readonly iam: Iam) {}

  readonly operations: Operations = {
    DescribeAutoScalingGroups: (call) => {
      this.iam.require(call.caller, 'autoscaling:DescribeAutoScalingGroups', '*');
      const names = listed(call, 'AutoScalingGroupNames.member.N');
      const describe = ({ id, terminating }: Instance) => ({
        InstanceId: id,
        LifecycleState: terminating ? 'Terminating' : 'InService',
        HealthStatus: 'Healthy',
      });
      const member = this.groups
        .filter(({ name }) => names.includes(name))
        .map(({ instances }) => ({ Instances: { member: instances.map(describe) } }));
      return { AutoScalingGroups: { member } };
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
      if (call.parameters.HealthStatus === 'Unhealthy')
        group
          .retire(instance)
          .then(() => group.launch())
          .catch(console.error);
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
    const arn = `arn:aws:autoscaling:${REGION}:${ACCOUNT}:autoScalingGroup:0000:autoScalingGroupName/${found.group.name}`;
    this.iam.require(caller, `autoscaling:${action}`, arn, resourceTags(found.group.settings.tags));
    return found;
  }

  private find(instanceId: string): { group: Group; instance: Instance } {
    for (const group of this.groups) {
      const instance = group.instances.find(({ id }) => id === instanceId);
      if (instance) return { group, instance };
    }
    throw new AwsError('ValidationError', `Instance Id not found: ${instanceId}`);
  }
}
