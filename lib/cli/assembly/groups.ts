/** The groups of nodes in some stacks. */
import { hidden } from '../../plan/concealment';
import { type Outline, planFrom } from '../../plan/outline';
import { SEED_KIND } from '../../plan/plan-seed';
import { clusterTag, WORKER_TAG } from '../../protocol/conventions';
import { RESOURCE_TYPES } from '../../protocol/resources';
import { type Mapping, select, selectMappings } from '../../spec/data';
import { blanked } from '../../spec/placeholders';
import type { Machine, NodeGroup } from '../preview/model';
import { withAddons } from './addons';
import { outlineAt, seedAt, withTokens } from './assets';
import { referredBy, type Resource, textOf } from './expressions';
import { launchOf } from './launch';
import { programsIn } from './programs';
import { entryOf, siblings, type Site, type Stack } from './stacks';

const GROUP = 'AWS::AutoScaling::AutoScalingGroup';

/** One of our Auto Scaling groups. */
interface Launcher {
  readonly stack: Stack;
  readonly group: Resource;
  readonly data: Mapping;
  readonly image: Resource;
  /** The revision that the group's user data names. A master's user data may name none. */
  readonly revision?: Resource;
  /** A worker group's name. */
  readonly workers?: string;
}

/** `outline` is the control plane's. */
export async function clusterGroups(site: Site, stacks: readonly Stack[], outline?: Outline): Promise<NodeGroup[]> {
  const bucket = site.bearer.Properties.Bucket;
  const isOwn = ({ stack, image }: Launcher) =>
    stack === site.stack && textOf(image.Properties.Bucket) === textOf(bucket);
  const all = stacks.flatMap(launchersIn);
  const servers = all.filter((one) => isOwn(one) && one.workers === undefined);
  const [master, ...others] = servers.filter(({ group }) => !group.Properties.VPCZoneIdentifier);
  const [guard] = siblings(site.stack, bucket, RESOURCE_TYPES.rollGuard);
  const [revision] = referredBy(guard?.Properties.Revision, site.stack.resources);

  const groups: NodeGroup[] = [];
  if (master) {
    const masters = await groupOf('masters', 'masters', { ...master, revision }, outline);
    const plan = masters.plan instanceof Error ? masters.plan : await withAddons(masters.plan, site);
    groups.push({ ...masters, plan, machines: [master, ...others].map(machineOf), size: {} });
  }
  for (const one of servers.filter(({ group }) => group.Properties.VPCZoneIdentifier))
    groups.push(await groupOf('apiServers', 'apiServers', one, outline));

  for (const one of all) {
    if (one.workers === undefined) continue;
    const assignments = siblings(one.stack, one.image.Properties.Bucket, RESOURCE_TYPES.assignment);
    const entry = entryOf(assignments.find(({ Properties }) => Properties.Slot === one.workers));
    const isTagged = tagOf(one.group, clusterTag(site.name)) !== undefined;
    if (!isOwn(one) && !(entry && site.entry ? entry.ControlPlane === site.entry.Path : isTagged)) continue;
    const own = await outlineAt(one.stack, entry);
    const group = await groupOf(one.workers, 'workers', one, own instanceof Error ? undefined : own);
    const protection =
      one.stack.isProtected === site.stack.isProtected ? {} : { terminationProtection: one.stack.isProtected };
    groups.push({ ...group, options: own instanceof Error ? own : { ...own.options, ...protection } });
  }
  return groups;
}

/**
 * A `NodeSeed`'s group, which is the user's own. All of its launch template counts, and its update policy decides what
 * a change does.
 */
export async function seededGroup({ stack, bearer }: Site, outline?: Outline): Promise<NodeGroup> {
  const users = (id?: string) =>
    stack.resources.filter((one) => referredBy(one.Properties, stack.resources).some((other) => other.id === id));
  const template = users(bearer.id).find(({ Type }) => /::Launch(Template|Configuration)$/.test(Type));
  const rolls = users(template?.id).some(
    ({ Type, UpdatePolicy }) => Type === GROUP && hasReplacingPolicy(UpdatePolicy),
  );
  const data = JSON.stringify(template?.Properties.LaunchTemplateData ?? template?.Properties ?? {});
  return {
    name: SEED_KIND,
    kind: SEED_KIND,
    stack: stack.name,
    plan: await planOf(SEED_KIND, stack, bearer, outline),
    machines: [{ settings: {}, references: { 'launch template': hidden(data) } }],
    size: {},
    staysAsLaunched: !rolls,
  };
}

function hasReplacingPolicy(policy?: Mapping): boolean {
  return Boolean(
    policy?.AutoScalingRollingUpdate ?? policy?.AutoScalingReplacingUpdate ?? policy?.AutoScalingInstanceRefresh,
  );
}

function launchersIn(stack: Stack): Launcher[] {
  const referred = (value: unknown, type: string) =>
    referredBy(value, stack.resources).find(({ Type }) => Type === type);
  return stack.resources
    .filter(({ Type }) => Type === GROUP)
    .flatMap((group) => {
      const template = referred(
        [group.Properties.LaunchTemplate, group.Properties.MixedInstancesPolicy],
        'AWS::EC2::LaunchTemplate',
      );
      const [data = {}] = selectMappings(template?.Properties, 'LaunchTemplateData');
      const image = referred(data, RESOURCE_TYPES.machineImage);
      const revision = referred(data.UserData, RESOURCE_TYPES.revision);
      return image ? { stack, group, data, image, revision, workers: tagOf(group, WORKER_TAG) } : [];
    });
}

function tagOf({ Properties }: Resource, key: string): string | undefined {
  const tag = selectMappings(Properties, 'Tags.*').find(({ Key }) => Key === key);
  return tag && textOf(tag.Value);
}

async function groupOf(name: string, kind: string, launcher: Launcher, outline?: Outline): Promise<NodeGroup> {
  const { stack, group, revision } = launcher;
  const size = { min: textOf(group.Properties.MinSize), max: textOf(group.Properties.MaxSize) };
  const plan = revision ? await planOf(name, stack, revision, outline) : new Error('its user data is not ours');
  return { name, kind, stack: stack.name, plan, machines: [machineOf(launcher)], size };
}

function machineOf({ stack, group, data, image }: Launcher): Machine {
  const { settings, references } = launchOf(data);
  // CloudFormation's rolling update also follows a change of the subnets.
  const subnets = select(group.Properties, 'VPCZoneIdentifier.*').map(textOf).join(', ');
  // A role of the user's is in the logical ID of its instance profile.
  const [role] = /(?<=Identity)[0-9a-f]{8}(?=Profile)/.exec(JSON.stringify(data.IamInstanceProfile)) ?? [];
  return {
    settings: { ...settings, ...mixOf(group), image: textOf(image.Properties.Image), subnets: blanked(subnets) },
    references: { ...references, ...(role && { role }), subnets, stack: stack.name },
    imageId: stack.physicalIds?.[image.id],
  };
}

function mixOf({ Properties: { MixedInstancesPolicy: policy } }: Resource): Record<string, string> {
  if (!policy) return {};
  const [base] = select(policy, 'InstancesDistribution.OnDemandBaseCapacity');
  const instanceTypes = select(policy, 'LaunchTemplate.Overrides.*.InstanceType').map(textOf).join(', ');
  return { instanceTypes, ...(base !== undefined && { spot: 'true', onDemandBase: textOf(base) }) };
}

async function planOf(name: string, stack: Stack, revision: Resource, outline?: Outline): Promise<NodeGroup['plan']> {
  const { Bucket, Seed, Slot } = revision.Properties;
  const seed = await seedAt(stack, Seed);
  if (seed instanceof Error) return seed;
  const live = siblings(stack, Bucket, RESOURCE_TYPES.liveFiles).filter(
    ({ Properties }) => textOf(Properties.Seed) === textOf(Seed) && Properties.Slot === Slot,
  );
  const values = Object.fromEntries(selectMappings([revision, ...live], '*.Properties.Values').flatMap(Object.entries));
  const known = outline?.nodes[seed.kind] ?? { origins: [], programs: programsIn(seed) };
  return withTokens(planFrom(name, seed, known), values);
}
