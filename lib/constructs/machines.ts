import { Duration, Stack, Token } from 'aws-cdk-lib';
import type * as autoscaling from 'aws-cdk-lib/aws-autoscaling';
import type * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as kms from 'aws-cdk-lib/aws-kms';
import { Construct, type IDependable } from 'constructs';
import { DRAIN_HOOK } from '../protocol/conventions';
import type { RotationProperties } from '../protocol/resources';
import { type GroupTag, groupTags } from '../plan/group-tags';
import { placementOf } from '../plan/placement';
import type { GroupPlan } from '../plan/plan-cluster';
import { boothook } from '../plan/user-data';
import { type ClusterSpec, type MachineSpec, usesKeyEverywhere } from '../spec/cluster-spec';
import { folderOf, keys } from '../store/keys';
import { acknowledge } from './acknowledgements';
import { admitAutoScaling } from './key-policies';
import { addLaunchTemplate } from './launch-template';
import type { Network } from './network';
import type { Identity } from './node-role';
import { allow } from './policy';
import type { Rights } from './rights';
import { type PublishedSeed, SeedAsset } from './seed-asset';
import type { SeedStore } from './seed-store';
import type { UserTokens } from './user-tokens';
import { KnownValues, type Values } from './values';

/** What every part of a control plane builds on. */
export interface Cluster {
  /** The resolved options, with the user's CDK tokens in them. */
  readonly spec: ClusterSpec;
  readonly tokens: UserTokens;
  readonly store: SeedStore;
  readonly network: Network;
  readonly securityGroup: ec2.ISecurityGroup;
  /** The placeholders' values that are known before any node's resources are. */
  readonly values: Values;
}

export interface Launch {
  readonly slot: string;
  readonly values: Values;
  readonly networkInterface: ec2.CfnLaunchTemplate.NetworkInterfaceProperty;
  readonly creationWait?: string;
  /** What a running worker's new agent has to wait for. */
  readonly after?: IDependable[];
}

/** Extra time from the launch to the first line of user data, and from a failure to its signal. */
const LAUNCH_ALLOWANCE = Duration.minutes(10);

export interface MachinesProps {
  readonly cluster: Cluster;
  readonly machine: MachineSpec;
  readonly plan: GroupPlan;
  readonly identity: Identity;
  /** The zones of a group that does not launch in all of the cluster's. */
  readonly zones?: string[];
  readonly rootVolumeKey?: kms.IKey;
}

type Hook = autoscaling.CfnAutoScalingGroup.LifecycleHookSpecificationProperty;

export interface Launched {
  readonly templateId: string;
  /** The version of the launch template that the group launches. */
  readonly version: string;
  readonly revision: string;
  /** What must exist before a node boots, besides its live files. */
  readonly prerequisites: IDependable[];
  /** The group, as a rotation has to know it. */
  readonly rotated: RotationProperties['Servers'][number];
}

/** What the instances of one group, or of all masters, share: their role, machine image and seed. */
export class Machines extends Construct {
  readonly image: { id: string; rootDevice: string };
  /** What the nodes may do in this stack, which need not be their role's. */
  private readonly nodeRights: Rights;
  private readonly seed: SeedAsset;
  private readonly rootVolumeKeyArn?: string;
  private previousRevision?: Construct;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: MachinesProps,
  ) {
    super(scope, id);
    const { cluster, machine, plan, identity } = props;
    const { store, tokens } = cluster;
    this.seed = new SeedAsset(this, 'Seed', { store, plan, tokens });
    this.nodeRights = identity.rightsIn(this);
    const { stackId } = Stack.of(this);
    this.nodeRights.allowByValue(['cloudformation:SignalResource', 'cloudformation:DescribeStackResource'], stackId);
    this.grantNeeds();
    const key = this.rootVolumeKey();
    if (key) admitAutoScaling(this, key);
    this.rootVolumeKeyArn = key?.keyArn;

    const { zones = cluster.network.subnets.map((subnet) => subnet.availabilityZone) } = props;
    const image = store.resource(this, 'Image', 'machineImage', {
      Image: machine.image,
      Architecture: machine.architecture,
      Placement: placementOf(cluster.spec, machine, zones),
    });
    this.image = { id: image.ref, rootDevice: image.getAttString('RootDeviceName') };
    image.node.addDependency(this.seed.handlerRights);
    this.seed.handlerRights.allow(['ec2:DescribeImages', 'ec2:DescribeInstanceTypeOfferings'], ['*']);
    this.seed.handlerRights.allow(['ec2:DescribeLaunchTemplateVersions'], ['*']);
    // The handler reads the stack's status, to tell a rollback from a change of the instance type.
    this.seed.handlerRights.allowForRollback(['cloudformation:DescribeStacks'], stackId);
    if (machine.image.startsWith('/') || Token.isUnresolved(machine.image)) {
      // Public parameters belong to no account.
      const parameter = Stack.of(this).formatArn({
        service: 'ssm',
        account: '*',
        resource: `parameter${machine.image}`,
      });
      this.seed.handlerRights.allow(['ssm:GetParameter'], [parameter]);
    }
  }

  /** Has a group launch these machines. Its revision and launch template go into `scope`. */
  launchIn(
    scope: Construct,
    group: autoscaling.CfnAutoScalingGroup,
    { slot, values, networkInterface, creationWait = '', after = [] }: Launch,
  ): Launched {
    const { cluster, machine, identity } = this.props;
    const { spec, network, store } = cluster;
    const seed = this.seed.publish(scope, slot, { ...cluster.values, ...values });
    // The revisions are published one after another. The first copies the downloads, and the later ones find that done.
    if (this.previousRevision) seed.revision.node.addDependency(this.previousRevision);
    this.previousRevision = seed.revision;

    const { boots, assignments } = this.assign(scope, slot, seed, after);
    const userData = boothook({
      ...seed.settings,
      boots,
      gatedUnits: ['containerd.service', 'kubelet.service'],
      bootSeconds: spec.seconds.bootTimeout,
      signal: { stack: Stack.of(this).stackId, creationWait, group: group.logicalId },
      proxy: spec.proxy?.url,
    });
    const { image, rootVolumeKeyArn } = this;
    const { profileArn } = identity;
    const template = addLaunchTemplate(scope, {
      machine,
      image,
      rootVolumeKeyArn,
      profileArn,
      userData,
      networkInterface,
    });

    const latest = { LaunchTemplate: template.ref, LatestVersion: template.attrLatestVersionNumber };
    const chosen = store.resource(scope, 'LaunchVersion', 'launchVersion', latest);
    chosen.node.addDependency(this.seed.handlerRights);
    const version = chosen.getAttString('Version');

    acknowledge(group, 'AS3');
    group.launchTemplate = { launchTemplateId: template.ref, version };
    addTags(group, groupTags(spec.name, slot));
    const prerequisites = [identity, this.nodeRights, store.bucket, network.connected];
    group.node.addDependency(...prerequisites, ...seed.liveFiles, ...assignments);
    const rotated = { Kind: this.props.plan.kind, Group: group.ref, Seed: seed.liveSeed };
    return { templateId: template.ref, version, revision: seed.revision.ref, prerequisites, rotated };
  }

  private rootVolumeKey(): kms.IKey | undefined {
    const { rootVolumeKey, machine, cluster } = this.props;
    if (rootVolumeKey) return rootVolumeKey;
    if (machine.rootVolumeKeyArn) return kms.Key.fromKeyArn(this, 'RootVolumeKey', machine.rootVolumeKeyArn);
    return usesKeyEverywhere(cluster.spec) ? cluster.store.key : undefined;
  }

  private grantNeeds(): void {
    const { cluster, plan, identity } = this.props;
    const statements = new KnownValues(this, cluster.values, cluster.tokens).filledIn(plan.aws.statements);
    // The workers' role may be in another stack, which a new group leaves as it is.
    const grant =
      plan.kind === 'workers' ? this.nodeRights.allow.bind(this.nodeRights) : allow.bind(null, identity.role);
    for (const { actions, resources, conditions } of statements) grant([...actions], [...resources], conditions);
  }

  /** Settles what the user data says to boot. Whatever it names there cannot change without a new instance. */
  private assign(scope: Construct, slot: string, { revision, settings }: PublishedSeed, after: IDependable[]) {
    const { plan, cluster } = this.props;
    if (plan.kind === 'masters') return { boots: { assignment: keys.rollout, slot }, assignments: [] };
    if (plan.kind !== 'workers') return { boots: settings.boots, assignments: [] };

    const Base = revision.getAttString('Base');
    const properties = { Slot: slot, Revision: revision.ref, Base, Group: plan.group };
    const resource = cluster.store.resource(scope, 'Assignment', 'assignment', properties);
    resource.node.addDependency(...after);
    return { boots: { assignment: keys.assignment(folderOf(plan), `${slot}-${Base}`), slot }, assignments: [resource] };
  }

  get signalTimeout(): Duration {
    return Duration.seconds(this.props.cluster.spec.seconds.bootTimeout).plus(LAUNCH_ALLOWANCE);
  }
}

export function addTags(group: autoscaling.CfnAutoScalingGroup, tags: GroupTag[]): void {
  for (const { key, value, onInstances } of tags) group.tags.setTag(key, value, 200, onInstances);
}

/** Holds an instance that is being terminated until its agent has drained it, or for `patience` if that does not run. */
export function addDrainHook(group: autoscaling.CfnAutoScalingGroup, patience: Duration): void {
  addHook(group, {
    lifecycleHookName: DRAIN_HOOK,
    lifecycleTransition: 'autoscaling:EC2_INSTANCE_TERMINATING',
    heartbeatTimeout: patience.toSeconds(),
    defaultResult: 'CONTINUE',
  });
}

export function addHook(group: autoscaling.CfnAutoScalingGroup, hook: Hook): void {
  group.lifecycleHookSpecificationList = [...((group.lifecycleHookSpecificationList ?? []) as Hook[]), hook];
}
