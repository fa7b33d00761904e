import { Duration } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import type * as iam from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { WORKER_GROUP } from '../checks/parts';
import { workerTags } from '../plan/group-tags';
import { optionsInForce } from '../plan/outline';
import type { WorkerSpec } from '../spec/cluster-spec';
import type { WorkerOptions } from '../spec/options';
import type { ControlPlane } from './control-plane';
import { hostOf } from './host';
import { checkLimitsAtSynth } from './limits';
import { addDrainHook, addTags, Machines } from './machines';
import { addOutline } from './outline';
import { scalingGroup } from './scaling-group';

export interface WorkerGroupProps extends WorkerOptions {
  /** The cluster to join. It may be in another stack, which keeps a failed worker from rolling the masters back. */
  readonly controlPlane: ControlPlane;
}

/** How long a terminating worker waits for disruption budgets. */
const DRAIN_TIMEOUT = Duration.minutes(15);

/** An Auto Scaling group of workers, seeded and gated as the masters are. */
export class WorkerGroup extends Construct implements ec2.IConnectable, iam.IGrantable {
  /** For scaling policies and alarms of your own. */
  readonly autoScalingGroupName: string;
  /** The security group and the role are those of all the cluster's workers. */
  readonly connections: ec2.Connections;
  readonly grantPrincipal: iam.IPrincipal;

  constructor(scope: Construct, id: string, { controlPlane, ...options }: WorkerGroupProps) {
    super(scope, id);
    const { blueprint, cluster, workers } = hostOf(controlPlane);
    workers.claimName(options.name);
    const tokens = blueprint.tokens.copy();
    const plan = blueprint.planPart(this, WORKER_GROUP, options, tokens);
    const group = tokens.restore(plan.machine) as WorkerSpec;

    const shared = { ...cluster, securityGroup: workers.securityGroup, tokens };
    const machines = new Machines(this, 'Machines', {
      cluster: shared,
      machine: group,
      plan,
      identity: workers.identity,
    });
    const scaling = scalingGroup(this, {
      cluster: shared,
      machines,
      size: group,
      slot: group.name,
      values: { endpoint: workers.endpoint },
      spot: group.spot,
      after: [workers.after],
    });
    scaling.node.addDependency(workers.after);
    addTags(scaling, workerTags(shared.spec, group));

    addDrainHook(scaling, DRAIN_TIMEOUT);
    addOutline(this, {
      options: tokens.restore(optionsInForce(plan.spec).workers[0] ?? {}),
      plans: [plan],
      bearer: this.node.findChild('Assignment'),
      controlPlane,
    });
    checkLimitsAtSynth(this, { acknowledged: shared.spec.acknowledge });

    this.autoScalingGroupName = scaling.ref;
    this.connections = new ec2.Connections({ securityGroups: [shared.securityGroup] });
    this.grantPrincipal = workers.identity.role;
  }
}
