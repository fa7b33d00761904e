import * as iam from 'aws-cdk-lib/aws-iam';
import type { Construct, IDependable } from 'constructs';
import type { ClusterPlan } from '../plan/plan-cluster';
import type { ClusterSpec } from '../spec/cluster-spec';
import { ApiServers } from './api-servers';
import type { Endpoints } from './endpoints';
import type { Cluster } from './machines';
import type { Masters } from './masters';
import type { Values } from './values';

export interface ServersProps {
  readonly cluster: Cluster;
  readonly plan: ClusterPlan;
  readonly masters: Masters;
  readonly endpoints: Endpoints;
  readonly adminRole?: iam.IRole;
  readonly workerRole: iam.IRole;
}

export interface Servers {
  /** What their seeds were published with. */
  readonly values: Values;
  /** Once these are done, every API server runs the deploy's revision. */
  readonly servers: IDependable[];
}

/** Launches the masters, and after them the API-server-only nodes. */
export function launchServers(
  scope: Construct,
  { cluster, plan, masters, endpoints, ...roles }: ServersProps,
): Servers {
  const { targetGroupArns } = endpoints;
  const values: Values = {
    'target-groups': targetGroupArns.join(','),
    'worker-role': roles.workerRole.roleArn,
    endpoint: endpoints.internal.dnsName,
    'public-endpoint': endpoints.external?.dnsName,
    'admin-role': roles.adminRole?.roleArn,
    'master-role': masters.role.roleArn,
    ...Object.fromEntries(masters.addresses.map((address, index) => [`master-${index}-address`, address])),
  };
  masters.launch(values, targetGroupArns);

  const options = cluster.spec.apiServers;
  if (!options || !plan.apiServers) return { values, servers: masters.launched };
  const props = { cluster, options, plan: plan.apiServers, values, targetGroupArns, masters: masters.launched };
  return { values, servers: [...masters.launched, new ApiServers(scope, 'ApiServers', props)] };
}

/** There is none where a webhook takes the place of IAM login. */
export function addAdminRole(scope: Construct, { authentication }: ClusterSpec): iam.Role | undefined {
  if (authentication.webhook) return undefined;
  const trusted = (authentication.adminPrincipals ?? []).map((arn) => new iam.ArnPrincipal(arn));
  return new iam.Role(scope, 'AdminRole', {
    description: 'Has no rights in AWS. It is cluster-admin in Kubernetes.',
    assumedBy: trusted.length > 0 ? new iam.CompositePrincipal(...trusted) : new iam.AccountRootPrincipal(),
  });
}
