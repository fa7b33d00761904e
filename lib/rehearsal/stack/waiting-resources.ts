/** The resources that CloudFormation waits for signals on. */
import { parseDuration } from '../../spec/values';
import { Group, type GroupSettings } from '../aws/auto-scaling';
import { newId } from '../aws/ec2';
import type { Rehearsal } from '../rehearsal';
import { type GroupProperties, launchRequest } from './launch';
import type { Context, Provider } from './providers';

export const waitCondition: Provider = {
  async create(_, context) {
    await creationSignals(context);
    return { ref: context.logicalId };
  },
};

export const autoScalingGroup: Provider = {
  async create(properties: GroupProperties, context) {
    const { rehearsal } = context.stack;
    const group = new Group(newId(context.logicalId), settingsOf(rehearsal, properties), rehearsal.ec2);
    rehearsal.autoScaling.groups.push(group);
    await Promise.all([
      creationSignals(context, (id) => group.instances.some((one) => one.id === id)),
      fill(group, properties),
    ]);
    return { ref: group.name, attributes: { group } };
  },

  async update(properties: GroupProperties, context) {
    const { stack, definition, previous } = context;
    const group = previous?.attributes?.group as Group;
    group.settings = settingsOf(stack.rehearsal, properties);
    const policy = definition.UpdatePolicy?.AutoScalingRollingUpdate;
    const before = previous?.properties as unknown as GroupProperties;

    for (const old of policy && before.LaunchTemplate.Version !== properties.LaunchTemplate.Version
      ? [...group.instances]
      : []) {
      const launchesFirst = group.instances.length <= (policy?.MinInstancesInService ?? 0);
      if (!launchesFirst) await group.retire(old);
      const { id } = await group.launch();
      if (policy?.WaitOnResourceSignals) await signals(context, 1, policy.PauseTime, (uniqueId) => uniqueId === id);
      if (launchesFirst) await group.retire(old);
    }
    await fill(group, properties);
    return { ref: group.name, attributes: { group } };
  },

  async delete(_, { previous }) {
    const group = previous?.attributes?.group as Group;
    await Promise.all([...group.instances].map((instance) => group.retire(instance)));
  },
};

async function fill(group: Group, { MinSize }: GroupProperties): Promise<void> {
  while (group.instances.length < Number(MinSize)) await group.launch();
}

function settingsOf(rehearsal: Rehearsal, properties: GroupProperties): GroupSettings {
  const [hook] = properties.LifecycleHookSpecificationList ?? [];
  return {
    request: () => launchRequest(rehearsal, properties),
    tags: Object.fromEntries((properties.Tags ?? []).map(({ Key, Value }) => [Key, Value])),
    hook: hook && { name: hook.LifecycleHookName, seconds: hook.HeartbeatTimeout },
  };
}

function creationSignals(context: Context, counts?: (uniqueId: string) => boolean): Promise<void> {
  const { Count = 0, Timeout = 'PT5M' } = context.definition.CreationPolicy?.ResourceSignal ?? {};
  return signals(context, Count, Timeout, counts);
}

function signals(
  { stack, logicalId }: Context,
  count: number,
  timeout: string,
  counts?: (uniqueId: string) => boolean,
): Promise<void> {
  const seconds = parseDuration(timeout.slice('PT'.length).toLowerCase()) ?? 0;
  return stack.rehearsal.signals.wait(`${stack.id}/${logicalId}`, { count, seconds, counts });
}
