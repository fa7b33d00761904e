import { Construct, type IDependable } from 'constructs';
import type { GroupPlan } from '../plan/plan-cluster';
import { API_SERVER_SLOT } from '../protocol/conventions';
import type { GroupSpec } from '../spec/cluster-spec';
import { type Cluster, type Launched, Machines } from './machines';
import { NodeRole } from './node-role';
import { scalingGroup } from './scaling-group';
import type { Values } from './values';
import { addServerDrain } from './server-drain';

export interface ApiServersProps {
  readonly cluster: Cluster;
  readonly options: GroupSpec;
  readonly plan: GroupPlan;
  readonly values: Values;
  readonly targetGroupArns: string[];
  /** The nodes are created, and rolled, only after these. */
  readonly masters: IDependable[];
}

/** A group of nodes that run only an API server. */
export class ApiServers extends Construct {
  readonly launched: Launched;

  constructor(
    scope: Construct,
    id: string,
    { cluster, options, plan, values, targetGroupArns, masters }: ApiServersProps,
  ) {
    super(scope, id);
    const identity = new NodeRole(this, 'Identity', cluster.store, plan.kind);
    const { role } = identity;

    const machines = new Machines(this, 'Machines', { cluster, machine: options, plan, identity });
    const { group, ...launched } = scalingGroup(this, {
      machines,
      capacity: options,
      subnetIds: cluster.network.subnets.map(({ subnetId }) => subnetId),
      securityGroupIds: [cluster.securityGroup.securityGroupId],
      slot: API_SERVER_SLOT,
      values: { ...values, 'api-server-role': role.roleArn },
    });
    this.launched = launched;
    addServerDrain(identity, [group], targetGroupArns, cluster.spec);
    group.node.addDependency(...masters);
  }
}
