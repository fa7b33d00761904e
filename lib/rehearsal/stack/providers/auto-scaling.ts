import { isDeepStrictEqual } from 'node:util';
import { Group, type GroupSettings } from '../../aws/group';
import type { Rehearsal } from '../../rehearsal';
import { type GroupProperties, launchRequest } from '../launch';
import { roll } from '../rolling-update';
import { harmless, only, used } from '../vocabulary';
import { CREATION_POLICY, creationSignals, signals } from './cloudformation';
import { generatedName } from './names';
import type { Existing, Providers } from './provider';

interface Properties extends GroupProperties {
  readonly MaxSize: string;
}

const neverActsAlone = harmless('A group here never scales, rebalances or replaces an instance by itself.');

export const autoScaling: Providers = {
  'AWS::AutoScaling::AutoScalingGroup': {
    properties: {
      MinSize: used,
      MaxSize: used,
      AvailabilityZones: used,
      VPCZoneIdentifier: used,
      LaunchTemplate: { LaunchTemplateId: used, Version: used },
      LifecycleHookSpecificationList: {
        LifecycleHookName: used,
        HeartbeatTimeout: used,
        LifecycleTransition: only('autoscaling:EC2_INSTANCE_TERMINATING'),
        DefaultResult: harmless('An instance that is terminating does so with either result.'),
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
      const { stack, definition, previous } = context;
      const group = groupOf(context);
      group.settings = settingsOf(stack.rehearsal, properties);

      const policy = definition.UpdatePolicy?.AutoScalingRollingUpdate;
      const rolling = ['LaunchTemplate', 'VPCZoneIdentifier'] as const;
      if (policy && rolling.some((name) => !isDeepStrictEqual(previous.properties[name], properties[name]))) {
        await roll(group, policy, Number(properties.MaxSize), async (ids) => {
          if (policy.WaitOnResourceSignals)
            await signals(context, ids.length, policy.PauseTime, (id) => ids.includes(id));
        });
      }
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

function settingsOf(rehearsal: Rehearsal, properties: GroupProperties): GroupSettings {
  const [hook] = properties.LifecycleHookSpecificationList ?? [];
  return {
    launchTemplate: properties.LaunchTemplate,
    request: (LaunchTemplate) => launchRequest(rehearsal, { ...properties, LaunchTemplate }),
    tags: Object.fromEntries((properties.Tags ?? []).map(({ Key, Value }) => [Key, Value])),
    hook: hook && { name: hook.LifecycleHookName, seconds: hook.HeartbeatTimeout },
  };
}
