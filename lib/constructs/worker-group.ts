import { Duration } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import type * as iam from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { workerTags } from '../plan/group-tags';
import { optionsInForce } from '../plan/outline';
import type { GroupPlan } from '../plan/plan-cluster';
import type { WorkerSpec } from '../spec/cluster-spec';
import type { WorkerOptions } from '../spec/options';
import { baseOf, planPart } from './base';
import type { ControlPlane } from './control-plane';
import { checkLimitsAtSynth } from './limits';
import { addDrainHook, addTags, Machines } from './machines';
import { addOutline } from './outline';
import { scalingGroup } from './scaling-group';
import { UserTokens } from './user-tokens';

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
    const base = baseOf(controlPlane);
    if (base.groups.has(options.name))
      throw new Error(`${controlPlane.node.path} already has workers called ${options.name}.`);
    base.groups.add(options.name);

    const tokens = new UserTokens();
    const part = { key: ['workers', 0], noun: 'group' };
    const [plan] = planPart(this, controlPlane, tokens, { workers: [options] }, part).workers as [GroupPlan];
    const group = tokens.restore(plan.machine) as WorkerSpec;

    const shared = { ...base.cluster, tokens };
    const machines = new Machines(this, 'Machines', { cluster: shared, machine: group, plan, identity: base.identity });
    const scaling = scalingGroup(this, {
      cluster: shared,
      machines,
      size: group,
      slot: group.name,
      values: { endpoint: base.endpoint },
      spot: group.spot,
      after: base.masters,
    });
    scaling.node.addDependency(...base.masters);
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
    this.grantPrincipal = base.identity.role;
  }
}
