import { type CfnWaitCondition, RemovalPolicy, Stack, Tags } from 'aws-cdk-lib';
import * as autoscaling from 'aws-cdk-lib/aws-autoscaling';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import { Construct, type IDependable } from 'constructs';
import { admittedJoins, admittedTokens } from '../plan/features/worker-join';
import type { GroupPlan } from '../plan/plan-cluster';
import { shapeOf } from '../plan/shape';
import { clusterTag, slotName } from '../protocol/conventions';
import { required } from '../required';
import type { ClusterRecord } from '../store/records';
import { addCreationWait, addWaitCloser } from './creation-wait';
import { Healer } from './healer';
import type { InstanceRole } from './instance-role';
import { type Cluster, type Launched, Machines } from './machines';
import { NodeRole } from './node-role';
import { allow } from './policy';
import { Rollout } from './rollout';
import { addServerDrain } from './server-drain';
import type { Values } from './values';

/** A master's lasting identity: one zone, one address, one etcd volume, and a group that keeps one instance on them. */
class Slot extends Construct {
  readonly networkInterface: ec2.CfnNetworkInterface;
  readonly volume: ec2.CfnVolume;
  readonly group: autoscaling.CfnAutoScalingGroup;
  readonly ready: CfnWaitCondition;

  constructor(scope: Construct, index: number, { spec, store, securityGroup }: Cluster, subnet: ec2.ISubnet) {
    super(scope, `Slot${index}`);
    this.ready = addCreationWait(scope, index);
    // As the instance's primary interface, it keeps two instances from ever being the same master at once.
    this.networkInterface = new ec2.CfnNetworkInterface(this, 'Interface', {
      subnetId: subnet.subnetId,
      groupSet: [securityGroup.securityGroupId],
    });
    this.volume = new ec2.CfnVolume(this, 'EtcdVolume', {
      availabilityZone: subnet.availabilityZone,
      volumeType: 'gp3',
      size: spec.masters.etcdVolumeGiB,
      encrypted: true,
      kmsKeyId: store.key.keyArn,
    });
    Tags.of(this.volume).add('Name', `${spec.name}-${slotName(index)}-etcd`);
    // A group that launches on an existing interface takes a zone, and no subnet.
    this.group = new autoscaling.CfnAutoScalingGroup(this, 'Group', {
      minSize: '1',
      maxSize: '1',
      availabilityZones: [subnet.availabilityZone],
      metricsCollection: [{ granularity: '1Minute', metrics: ['GroupInServiceInstances'] }],
    });
  }
}

export class Masters extends Construct {
  /** Each exists once its master has reported ready for the first time. */
  readonly ready: CfnWaitCondition[];
  readonly role: InstanceRole;
  private readonly identity: NodeRole;
  private readonly slots: Slot[];
  private readonly machines: Machines;

  constructor(
    scope: Construct,
    id: string,
    private readonly cluster: Cluster,
    plan: GroupPlan,
    removalPolicy?: RemovalPolicy,
  ) {
    super(scope, id);
    const { spec, network } = cluster;
    const { count, zones } = spec.masters;
    const chosen = zones?.flatMap((zone) => network.subnets.find((subnet) => subnet.availabilityZone === zone) ?? []);
    const subnets = chosen?.length ? chosen : network.subnets;
    const placed = Array.from({ length: count }, () => subnets)
      .flat()
      .slice(0, count);

    const identity = new NodeRole(this, 'Identity', cluster.store, plan.kind);
    this.identity = identity;
    this.role = identity.role;
    this.machines = new Machines(this, 'Machines', { cluster, machine: spec.masters, plan, identity });
    this.slots = placed.map((subnet, index) => new Slot(this, index, cluster, subnet));
    this.guardShape(placed);
    // The volumes are deleted if their creation is rolled back, since nothing has been put on them yet.
    for (const { volume } of this.slots)
      volume.applyRemovalPolicy(removalPolicy ?? RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE);

    this.ready = this.slots.map((slot) => slot.ready);

    this.grantVolumes(cluster);
    // A master describes instances, to check which addresses a kubelet may have a certificate for.
    allow(this.role, ['ec2:DescribeInstances'], ['*']);
  }

  get addresses(): string[] {
    return this.slots.map((slot) => slot.networkInterface.attrPrimaryPrivateIpAddress);
  }

  get groups(): autoscaling.CfnAutoScalingGroup[] {
    return this.slots.map((slot) => slot.group);
  }

  /** Once these are done, every master runs the deploy's revision. */
  get launched(): IDependable[] {
    return [...this.ready, ...this.groups];
  }

  get records(): ClusterRecord['masters'] {
    return this.slots.map(({ networkInterface, group }, index) => ({
      slot: slotName(index),
      address: networkInterface.attrPrimaryPrivateIpAddress,
      group: group.ref,
    }));
  }

  /**
   * Launches the masters. It is a second step after the constructor, because the load balancer, whose name is among the
   * values, needs the masters' addresses first.
   */
  launch(values: Values, targetGroupArns: string[]): Launched[] {
    const { cluster, groups } = this;
    const launched = this.slots.map((scope, index) => {
      const { group, networkInterface, volume, ready } = scope;
      const [slot, address] = [slotName(index), networkInterface.attrPrimaryPrivateIpAddress];
      const launch = this.machines.launchIn(scope, group, {
        slot,
        values: { ...values, 'slot-name': slot, 'slot-address': address, 'slot-volume': volume.ref },
        networkInterface: { networkInterfaceId: networkInterface.ref, deleteOnTermination: false },
        creationWait: ready.logicalId,
      });
      return { ...launch, slot, address };
    });
    addServerDrain(this.identity, groups, targetGroupArns, cluster.spec);

    const guard = this.guardRoll(required(launched[0], 'The first master').revision);
    const closer = addWaitCloser(this, cluster.store, this.ready);
    // The waits begin together, and before the groups, because a signal that comes before its wait has begun is
    // refused.
    for (const one of [...this.ready, closer]) one.node.addDependency(guard);

    const rollout = new Rollout(this, 'Rollout', {
      cluster,
      slots: launched.map((one) => ({
        Name: one.slot,
        Address: one.address,
        Revision: one.revision,
        Machine: `${one.templateId}:${one.version}`,
      })),
      targetGroupArns,
      launchTemplateIds: launched.map(({ templateId }) => templateId),
      mastersRole: this.role,
    });
    rollout.node.addDependency(guard, closer, ...launched.flatMap(({ prerequisites }) => prerequisites));
    // The rollout points each group at its new launch template in turn. CloudFormation reaches the groups only
    // afterwards, and has nothing to replace.
    for (const group of groups) group.node.addDependency(rollout);
    cluster.store.beforeLiveFiles.add(rollout);

    // A single master has no others to hold quorum.
    if (this.slots.length > 1) {
      const targets = {
        TargetGroupArn: required(targetGroupArns[0], 'The internal target group'),
        Addresses: this.addresses,
      };
      new Healer(
        this,
        'Healer',
        cluster,
        targets,
        groups.map((group) => group.ref),
      );
    }
    return launched;
  }

  /**
   * Adds the guard that refuses changes which would replace a master's address or volume. It refers to none of the
   * resources that it guards, or it would run only after they were replaced.
   */
  private guardShape(subnets: ec2.ISubnet[]): void {
    const { spec, store, network } = this.cluster;
    const placement = network.created
      ? `${spec.network.vpcCidr} in ${network.subnets.map((subnet) => subnet.availabilityZone).join(', ')}`
      : subnets.map((subnet) => subnet.subnetId).join(', ');
    const guard = store.resource(this, 'ShapeGuard', 'shapeGuard', shapeOf(spec, placement));
    allow(store.handler, ['cloudformation:DescribeStacks'], [Stack.of(this).stackId]);
    for (const guarded of [network.created, ...this.slots]) guarded?.node.addDependency(guard);
  }

  private guardRoll(revision: string): Construct {
    const { spec, store } = this.cluster;
    return store.resource(this, 'RollGuard', 'rollGuard', {
      Revision: revision,
      Machine: `${this.machines.image.id} ${spec.masters.instanceType}`,
      EtcdVersion: shapeOf(spec).EtcdVersion,
      RetiredKeys: spec.encryption?.retiredKeys ?? [],
      WorkerJoins: admittedJoins(spec),
      JoinTokens: admittedTokens(spec),
    });
  }

  private grantVolumes({ spec, store }: Cluster): void {
    const stack = Stack.of(this);
    const arn = (resource: string, resourceName: string) => stack.formatArn({ service: 'ec2', resource, resourceName });
    const viaEc2 = { StringLike: { 'kms:ViaService': `ec2.${stack.region}.*` } };

    allow(
      this.role,
      ['ec2:AttachVolume'],
      this.slots.map(({ volume }) => arn('volume', volume.ref)),
    );
    allow(this.role, ['ec2:AttachVolume'], [arn('instance', '*')], {
      StringEquals: { [`aws:ResourceTag/${clusterTag(spec.name)}`]: 'owned' },
    });
    allow(this.role, ['kms:CreateGrant'], [store.key.keyArn], {
      ...viaEc2,
      Bool: { 'kms:GrantIsForAWSResource': 'true' },
    });
    const keyUse = [
      'kms:Decrypt',
      'kms:DescribeKey',
      'kms:GenerateDataKeyWithoutPlaintext',
      'kms:ReEncryptFrom',
      'kms:ReEncryptTo',
    ];
    allow(this.role, keyUse, [store.key.keyArn], viaEc2);
  }
}
