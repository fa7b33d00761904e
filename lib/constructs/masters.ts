import { CfnWaitCondition, Duration, RemovalPolicy, Stack, Tags } from 'aws-cdk-lib';
import * as autoscaling from 'aws-cdk-lib/aws-autoscaling';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import type * as iam from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { clusterTag, slotName } from '../plan/conventions';
import type { NodePlan } from '../plan/model';
import { grantCloudController } from './cloud-controller-policy';
import { type Cluster, Machines } from './machines';
import { allow } from './policy';
import type { Values } from './seed-asset';

/** The groups are created one after another, and each takes a minute or two. */
const MINUTES_PER_GROUP = 3;

/** A master's lasting identity: one zone, one address, one etcd volume, and a group that keeps one instance on them. */
class Slot extends Construct {
  readonly networkInterface: ec2.CfnNetworkInterface;
  readonly volume: ec2.CfnVolume;
  readonly group: autoscaling.CfnAutoScalingGroup;

  constructor(scope: Construct, index: number, { spec, store, securityGroup }: Cluster, subnet: ec2.ISubnet) {
    super(scope, `Slot${index}`);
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
    });
  }
}

export class Masters extends Construct {
  /** Exists once every master has reported ready for the first time. */
  readonly ready: CfnWaitCondition;
  private readonly slots: Slot[];
  private readonly machines: Machines;

  constructor(scope: Construct, id: string, cluster: Cluster, plan: NodePlan, removalPolicy?: RemovalPolicy) {
    super(scope, id);
    const { spec, network } = cluster;
    const { count, zones } = spec.masters;
    const chosen = zones?.flatMap((zone) => network.subnets.find((subnet) => subnet.availabilityZone === zone) ?? []);
    const subnets = chosen?.length ? chosen : network.subnets;

    this.machines = new Machines(this, 'Machines', cluster, spec.masters, plan);
    this.slots = Array.from({ length: count }, () => subnets)
      .flat()
      .slice(0, count)
      .map((subnet, index) => new Slot(this, index, cluster, subnet));
    // A creation that fails has put nothing on them yet.
    for (const { volume } of this.slots)
      volume.applyRemovalPolicy(removalPolicy ?? RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE);

    // One wait for all: a signal on each group would deadlock, since no master is ready before there is quorum.
    this.ready = new CfnWaitCondition(this, 'Ready');
    const timeout = this.machines.signalTimeout.plus(Duration.minutes(MINUTES_PER_GROUP * count));
    this.ready.cfnOptions.creationPolicy = { resourceSignal: { count, timeout: timeout.toIsoString() } };

    this.grantVolumes(cluster);
    // To check which addresses a kubelet may have a certificate for.
    allow(this.role, ['ec2:DescribeInstances'], ['*']);
    if (spec.cloudController.enabled) grantCloudController(this.role, spec.name);
  }

  get role(): iam.Role {
    return this.machines.role;
  }

  get addresses(): string[] {
    return this.slots.map((slot) => slot.networkInterface.attrPrimaryPrivateIpAddress);
  }

  get groups(): autoscaling.CfnAutoScalingGroup[] {
    return this.slots.map((slot) => slot.group);
  }

  /** It is a second step because the load balancer, whose name is among the values, needs the addresses first. */
  launch(values: Values): void {
    this.slots.forEach(({ group, networkInterface, volume }, index) => {
      const slot = slotName(index);
      const prerequisites = this.machines.launchIn(group, {
        slot,
        values: {
          ...values,
          'slot-name': slot,
          'slot-address': networkInterface.attrPrimaryPrivateIpAddress,
          'slot-volume': volume.ref,
        },
        networkInterface: { networkInterfaceId: networkInterface.ref, deleteOnTermination: false },
        creationWait: this.ready.logicalId,
      });
      group.cfnOptions.updatePolicy = { autoScalingRollingUpdate: this.machines.rollingUpdate(0) };
      // The chain is what makes a roll take one master at a time.
      group.node.addDependency(...this.groups.slice(0, index).slice(-1));
      // Not on the groups: a signal that comes before the wait has begun is refused.
      this.ready.node.addDependency(...prerequisites);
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
    const keyUse = ['kms:Decrypt', 'kms:DescribeKey', 'kms:GenerateDataKeyWithoutPlaintext', 'kms:ReEncrypt*'];
    allow(this.role, keyUse, [store.key.keyArn], viaEc2);
  }
}
