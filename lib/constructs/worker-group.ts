import { type CfnResource, Duration, Lazy, Stack } from 'aws-cdk-lib';
import * as autoscaling from 'aws-cdk-lib/aws-autoscaling';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as elb from 'aws-cdk-lib/aws-elasticloadbalancingv2';
import type * as iam from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { WORKER_GROUP } from '../checks/parts';
import { workerTags } from '../plan/group-tags';
import { optionsInForce } from '../plan/outline';
import { hasOwnRole, type WorkerSpec } from '../spec/cluster-spec';
import { GroupRole } from './group-role';
import { hostOf } from './host';
import { checkLimitsAtSynth } from './limits';
import { addDrainHook, addTags, Machines } from './machines';
import { selectSubnets } from './network';
import { addOutline } from './outline';
import { scalingGroup } from './scaling-group';
import { addClusterTags } from './tags';
import { SharedConnections, TargetConnections } from './worker-connections';
import { optionsOf, type WorkerGroupProps } from './worker-group-props';
import { subnetsOf } from './worker-subnets';

/** How long a terminating worker waits for disruption budgets. */
const DRAIN_TIMEOUT = Duration.minutes(15);

/** An Auto Scaling group of workers, seeded and gated as the masters are. */
export class WorkerGroup
  extends Construct
  implements ec2.IConnectable, iam.IGrantable, elb.IApplicationLoadBalancerTarget, elb.INetworkLoadBalancerTarget
{
  /** For scaling policies, schedules and lifecycle hooks of your own. */
  readonly autoScalingGroup: autoscaling.IAutoScalingGroup;
  readonly autoScalingGroupName: string;
  /** The launch template, at the version that the group launches. */
  readonly launchTemplate: ec2.ILaunchTemplate;
  /** The nodes' role. Without `ownRole` or a role of yours, other groups have it too. */
  readonly role: iam.IRole;
  readonly grantPrincipal: iam.IPrincipal;
  /** The group's own security group. Without one, that of all the cluster's workers. */
  readonly connections: ec2.Connections;

  private readonly securityGroup?: ec2.ISecurityGroup;
  private readonly targetGroupArns = new Set<string>();

  constructor(scope: Construct, id: string, props: WorkerGroupProps) {
    super(scope, id);
    const { controlPlane, vpcSubnets, rootVolumeKey } = props;
    const { blueprint, cluster: shared, workers } = hostOf(controlPlane);
    const selected = vpcSubnets && selectSubnets(shared.network.vpc, vpcSubnets);
    const options = optionsOf(props, selected, this.node.path);
    workers.claim(options.name, options.roleArn);

    const tokens = blueprint.tokens.copy();
    const plan = blueprint.planPart(this, WORKER_GROUP, options, tokens);
    const [spec, cluster] = [tokens.restore(plan.machine) as WorkerSpec, { ...shared, tokens }];
    const role = { cluster, workers, group: spec.name, given: props.role ?? spec.roleArn };
    const identity = hasOwnRole(spec) ? new GroupRole(this, role) : workers.identity;
    this.securityGroup = props.securityGroup ?? this.securityGroupOf(spec, cluster.network.vpc);
    const subnets = subnetsOf(this, cluster, spec);

    const zones = [...new Set(subnets.map(({ zone }) => zone))];
    const { group, templateId, version } = scalingGroup(this, {
      machines: new Machines(this, 'Machines', { cluster, machine: spec, plan, identity, zones, rootVolumeKey }),
      capacity: spec,
      subnetIds: subnets.map((subnet) => subnet.id),
      securityGroupIds: [workers.securityGroup, this.securityGroup].flatMap((one) => one?.securityGroupId ?? []),
      slot: spec.name,
      values: { endpoint: workers.endpoint },
      after: [workers.after],
    });
    group.node.addDependency(workers.after, ...(selected ? [selected.internetConnectivityEstablished] : []));
    group.targetGroupArns = Lazy.uncachedList({ produce: () => [...this.targetGroupArns] }, { omitEmpty: true });
    addTags(group, workerTags(cluster.spec, spec));
    addDrainHook(group, DRAIN_TIMEOUT);
    addClusterTags(this, cluster.spec);

    const bearer = this.node.findChild('Assignment');
    workers.holdReferences(bearer.node.defaultChild as CfnResource);
    const inForce = tokens.restore(optionsInForce(plan.spec).workers[0] ?? {});
    addOutline(this, { options: inForce, plans: [plan], bearer, controlPlane });
    checkLimitsAtSynth(this, { acknowledged: cluster.spec.acknowledge });

    this.autoScalingGroup = autoscaling.AutoScalingGroup.fromAutoScalingGroupName(this, 'AutoScalingGroup', group.ref);
    this.autoScalingGroupName = group.ref;
    const launched = { launchTemplateId: templateId, versionNumber: version };
    this.launchTemplate = ec2.LaunchTemplate.fromLaunchTemplateAttributes(this, 'Launched', launched);
    this.role = identity.role;
    this.grantPrincipal = identity.role;
    this.connections = this.securityGroup?.connections ?? new SharedConnections(workers);
  }

  /** It is what `targets: [group]` calls. The load balancer is let in on the target group's port, such as a NodePort. */
  attachToApplicationTargetGroup(targetGroup: elb.IApplicationTargetGroup): elb.LoadBalancerTargetProps {
    const own = this.securityGroup;
    const isLater = own && Stack.of(own) === Stack.of(this) && Stack.of(targetGroup) !== Stack.of(this);
    targetGroup.registerConnectable(isLater ? { connections: new TargetConnections(own) } : this);
    return this.attachTo(targetGroup);
  }

  /** It is what `targets: [group]` calls. Let the load balancer or its clients in with `connections`. */
  attachToNetworkTargetGroup(targetGroup: elb.INetworkTargetGroup): elb.LoadBalancerTargetProps {
    return this.attachTo(targetGroup);
  }

  private attachTo({ targetGroupArn }: elb.ITargetGroup): elb.LoadBalancerTargetProps {
    this.targetGroupArns.add(targetGroupArn);
    return { targetType: elb.TargetType.INSTANCE };
  }

  private securityGroupOf(spec: WorkerSpec, vpc: ec2.IVpc): ec2.ISecurityGroup | undefined {
    if (spec.securityGroupId) return ec2.SecurityGroup.fromSecurityGroupId(this, 'SecurityGroup', spec.securityGroupId);
    return hasOwnRole(spec) ? new ec2.SecurityGroup(this, 'SecurityGroup', { vpc }) : undefined;
  }
}
