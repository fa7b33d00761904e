import { isDeepStrictEqual } from 'node:util';
import { Group, type GroupSettings } from '../../aws/group';
import type { TemplateReference } from '../../aws/launch-templates';
import type { Account } from '../account';
import { refresh } from '../instance-refresh';
import { type GroupProperties, launchRequest } from '../launch';
import { roll } from '../rolling-update';
import { harmless, only, used } from '../vocabulary';
import { CREATION_POLICY, creationSignals, signals } from './cloudformation';
import { generatedName } from './names';
import type { Existing, Providers } from './provider';

interface Properties extends Omit<GroupProperties, 'LaunchTemplate'> {
  readonly MaxSize: string;
  readonly LaunchTemplate?: TemplateReference;
  readonly MixedInstancesPolicy?: {
    readonly LaunchTemplate: { readonly LaunchTemplateSpecification: TemplateReference };
  };
  readonly LifecycleHookSpecificationList?: readonly {
    readonly LifecycleHookName: string;
    readonly LifecycleTransition: string;
    readonly HeartbeatTimeout: number;
    readonly DefaultResult: string;
  }[];
}

const [LAUNCHING, TERMINATING] = ['autoscaling:EC2_INSTANCE_LAUNCHING', 'autoscaling:EC2_INSTANCE_TERMINATING'];
const anyMarket = harmless('An instance of any type, spot or not, boots as any other does.');

const neverActsAlone = harmless('A group here never scales, rebalances or replaces an instance by itself.');

export const autoScaling: Providers = {
  'AWS::AutoScaling::AutoScalingGroup': {
    properties: {
      MinSize: used,
      MaxSize: used,
      AvailabilityZones: used,
      VPCZoneIdentifier: used,
      LaunchTemplate: { LaunchTemplateId: used, Version: used },
      MixedInstancesPolicy: {
        LaunchTemplate: {
          LaunchTemplateSpecification: { LaunchTemplateId: used, Version: used },
          Overrides: { InstanceType: anyMarket },
        },
        InstancesDistribution: anyMarket,
      },
      LifecycleHookSpecificationList: {
        LifecycleHookName: used,
        HeartbeatTimeout: used,
        LifecycleTransition: only(LAUNCHING, TERMINATING),
        DefaultResult: used,
      },
      Tags: { Key: used, Value: used, PropagateAtLaunch: used },
      CapacityRebalance: neverActsAlone,
      MetricsCollection: harmless('Only alarms read the metrics.'),
    },
    attributes: {
      CreationPolicy: CREATION_POLICY,
      UpdatePolicy: {
        AutoScalingRollingUpdate: {
          MaxBatchSize: used,
          MinInstancesInService: used,
          WaitOnResourceSignals: used,
          PauseTime: used,
          SuspendProcesses: neverActsAlone,
        },
        AutoScalingInstanceRefresh: {
          Strategy: only('Rolling'),
          Preferences: {
            MinHealthyPercentage: only(100),
            MaxHealthyPercentage: used,
            InstanceWarmup: only(0),
            SkipMatching: only(true),
          },
        },
        AutoScalingScheduledAction: neverActsAlone,
      },
    },

    async create(properties: Properties, context) {
      const { rehearsal } = context.stack;
      const group = new Group(generatedName(context, 255), settingsOf(rehearsal, properties), rehearsal.ec2);
      const created = { ref: group.name, attributes: { group } };
      rehearsal.autoScaling.groups.push(group);
      context.begun(created);
      await Promise.all([
        creationSignals(context, (id) => group.instances.some((one) => one.id === id)),
        resize(group, properties),
      ]);
      return created;
    },

    async update(properties: Properties, context) {
      const { stack, previous } = context;
      const group = groupOf(context);
      group.settings = settingsOf(stack.rehearsal, properties);
      const rolling = ['LaunchTemplate', 'MixedInstancesPolicy', 'VPCZoneIdentifier'] as const;
      if (rolling.some((name) => !isDeepStrictEqual(previous.properties[name], properties[name])))
        await replaceInstances(group, properties, context);
      await resize(group, properties);
      return previous;
    },

    async delete(_, context) {
      const [group, { groups }] = [groupOf(context), context.stack.rehearsal.autoScaling];
      await group.empty();
      groups.splice(groups.indexOf(group), 1);
    },
  },
};

function groupOf({ previous }: Existing): Group {
  return previous.attributes?.group as Group;
}

async function resize(group: Group, { MinSize, MaxSize }: Properties): Promise<void> {
  // A successor that is still to come counts, or an update would launch a second one.
  while (group.capacity < Number(MinSize)) await group.launch();
  const surplus = Math.max(0, group.inService.length - Number(MaxSize));
  await Promise.all(group.inService.slice(0, surplus).map((instance) => group.retire(instance)));
}

async function replaceInstances(group: Group, { MaxSize }: Properties, context: Existing): Promise<void> {
  const { AutoScalingRollingUpdate: policy, AutoScalingInstanceRefresh: refreshing } =
    context.definition.UpdatePolicy ?? {};
  if (policy && refreshing) throw new Error('A group cannot have both a rolling update and an instance refresh');
  if (refreshing) return refresh(group, refreshing.Preferences.MaxHealthyPercentage);
  if (!policy) return;

  const { data } = context.stack.rehearsal.launchTemplates.version(group.settings.launchTemplate);
  if (data.InstanceMarketOptions && policy.MinInstancesInService)
    throw new Error(
      'Rolling updates cannot be performed with spot instances and MinInstancesInService greater than zero',
    );
  await roll(group, policy, Number(MaxSize), async (ids) => {
    if (policy.WaitOnResourceSignals) await signals(context, ids.length, policy.PauseTime, (id) => ids.includes(id));
  });
}

function settingsOf(rehearsal: Account, properties: Properties): GroupSettings {
  const { LaunchTemplate: plain, MixedInstancesPolicy: mixed, LifecycleHookSpecificationList: hooks = [] } = properties;
  const launchTemplate = plain ?? mixed?.LaunchTemplate.LaunchTemplateSpecification;
  if (!launchTemplate || (plain && mixed))
    throw new Error('A group needs either a launch template or a mixed instances policy');
  if (mixed && rehearsal.launchTemplates.version(launchTemplate).data.InstanceMarketOptions)
    throw new Error('A launch template that asks for spot instances cannot be in a mixed instances policy');
  if (hooks.some((one) => one.LifecycleTransition === LAUNCHING && one.DefaultResult !== 'ABANDON'))
    throw new Error('The rehearsal knows only a launch hook that abandons');

  const hookAt = (transition: string) => {
    const hook = hooks.find(({ LifecycleTransition }) => LifecycleTransition === transition);
    return hook && { name: hook.LifecycleHookName, seconds: hook.HeartbeatTimeout };
  };
  return {
    launchTemplate,
    request: (LaunchTemplate) => launchRequest(rehearsal, { ...properties, LaunchTemplate }),
    tags: Object.fromEntries((properties.Tags ?? []).map(({ Key, Value }) => [Key, Value])),
    hook: hookAt(TERMINATING),
    launchHook: hookAt(LAUNCHING),
  };
}
