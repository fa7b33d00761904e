import * as autoscaling from 'aws-cdk-lib/aws-autoscaling';
import type { Construct, IDependable } from 'constructs';
import { LAUNCH_HOOK } from '../protocol/conventions';
import { type GroupSpec, instanceTypesOf } from '../spec/cluster-spec';
import type { WorkerOptions } from '../spec/options';
import { acknowledge } from './acknowledgements';
import { addHook, type Launched, type Machines } from './machines';
import type { Values } from './values';

type Group = autoscaling.CfnAutoScalingGroup;
type Capacity = GroupSpec &
  Pick<WorkerOptions, 'instanceTypes' | 'spot' | 'onDemandBase' | 'capacityRebalance' | 'surgePercent'>;

export interface Scaling {
  readonly machines: Machines;
  readonly capacity: Capacity;
  readonly subnetIds: string[];
  readonly securityGroupIds: string[];
  readonly slot: string;
  readonly values: Values;
  readonly after?: IDependable[];
}

/** A group that spreads like nodes over some subnets, and waits for each to report ready. */
export function scalingGroup(scope: Construct, props: Scaling): Launched & { group: Group } {
  const { machines, capacity, subnetIds, securityGroupIds, ...launch } = props;
  // No desired capacity, so that a deploy leaves the size where scaling has put it.
  const group = new autoscaling.CfnAutoScalingGroup(scope, 'Group', {
    minSize: String(capacity.min),
    maxSize: String(capacity.max),
    vpcZoneIdentifier: subnetIds,
    capacityRebalance: capacity.spot && (capacity.capacityRebalance ?? true),
  });
  const networkInterface = { groups: securityGroupIds, associatePublicIpAddress: false };
  const launched = machines.launchIn(scope, group, { ...launch, networkInterface });
  if (capacity.spot || capacity.instanceTypes) mixInstances(group, launched, capacity);

  const resourceSignal = { count: capacity.min, timeout: machines.signalTimeout.toIsoString() };
  if (capacity.min > 0) group.cfnOptions.creationPolicy = { resourceSignal };
  if (capacity.surgePercent) rollWithSurge(group, machines, capacity.surgePercent);
  else rollOneByOne(group, machines, capacity);
  return { ...launched, group };
}

/**
 * Gives the group a mixed instances policy. It has one even for a single type, because CloudFormation refuses to roll a
 * group whose launch template asks for spot (hashicorp/terraform#1552).
 */
function mixInstances(group: Group, { templateId, version }: Launched, capacity: Capacity): void {
  const { spot, onDemandBase = 0 } = capacity;
  const onSpot = {
    onDemandBaseCapacity: onDemandBase,
    onDemandPercentageAboveBaseCapacity: 0,
    spotAllocationStrategy: 'price-capacity-optimized',
  };
  acknowledge(group, 'EC26');
  group.launchTemplate = undefined;
  group.mixedInstancesPolicy = {
    launchTemplate: {
      launchTemplateSpecification: { launchTemplateId: templateId, version },
      overrides: instanceTypesOf(capacity).map((type) => ({ instanceType: type })),
    },
    instancesDistribution: spot ? onSpot : undefined,
  };
}

function rollOneByOne(group: Group, { signalTimeout }: Machines, { min, max }: Capacity): void {
  group.cfnOptions.updatePolicy = {
    autoScalingRollingUpdate: {
      maxBatchSize: 1,
      minInstancesInService: Math.min(min, max - 1),
      waitOnResourceSignals: true,
      pauseTime: signalTimeout.toIsoString(),
      suspendProcesses: ['HealthCheck', 'ReplaceUnhealthy', 'AZRebalance', 'AlarmNotification', 'ScheduledActions'],
    },
  };
}

/**
 * Has the group roll by an instance refresh, which launches first at any size and leaves the desired capacity alone. A
 * rolling update does neither.
 */
function rollWithSurge(group: Group, { signalTimeout }: Machines, percent: number): void {
  // An override, since the CDK has a type for this policy only from 2.263 on.
  group.addOverride('UpdatePolicy.AutoScalingInstanceRefresh', {
    Strategy: 'Rolling',
    Preferences: {
      MinHealthyPercentage: 100,
      MaxHealthyPercentage: 100 + percent,
      // The launch hook has waited for the node already.
      InstanceWarmup: 0,
      SkipMatching: true,
    },
  });
  addHook(group, {
    lifecycleHookName: LAUNCH_HOOK,
    lifecycleTransition: 'autoscaling:EC2_INSTANCE_LAUNCHING',
    heartbeatTimeout: signalTimeout.toSeconds(),
    defaultResult: 'ABANDON',
  });
}
