import * as iam from 'aws-cdk-lib/aws-iam';
import type { Construct, IDependable } from 'constructs';
import type { ClusterPlan } from '../plan/plan-cluster';
import type { ClusterSpec } from '../spec/cluster-spec';
import { ApiServers } from './api-servers';
import type { Endpoints } from './endpoints';
import type { Issuer } from './issuer';
import type { Cluster } from './machines';
import type { Masters } from './masters';
import { Rotation } from './rotation';
import type { Values } from './values';

export interface ServersProps {
  readonly cluster: Cluster;
  readonly plan: ClusterPlan;
  readonly masters: Masters;
  readonly endpoints: Endpoints;
  readonly issuer?: Issuer;
  readonly adminRole?: iam.IRole;
  readonly workerRole: iam.IRole;
}

export interface Servers {
  /** What their seeds were published with. */
  readonly values: Values;
  /** Once these are done, every API server runs the deploy's revision, with its keys. */
  readonly servers: IDependable[];
}

/** Launches the masters, and after them the API-server-only nodes. Then it rotates their keys. */
export function launchServers(
  scope: Construct,
  { cluster, plan, masters, endpoints, issuer, ...roles }: ServersProps,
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
  const launched = masters.launch(values, targetGroupArns);
  const servers = masters.launched;

  const options = cluster.spec.apiServers;
  if (options && plan.apiServers) {
    const props = { cluster, options, plan: plan.apiServers, values, targetGroupArns, masters: masters.launched };
    const apiServers = new ApiServers(scope, 'ApiServers', props);
    launched.push(apiServers.launched);
    servers.push(apiServers);
  }
  if (!Rotation.isAskedFor(cluster.spec)) return { values, servers };
  const groups = launched.map(({ rotated }) => rotated);
  return {
    values,
    servers: [...servers, new Rotation(scope, 'Rotation', { cluster, groups, after: servers, issuer })],
  };
}

/** Adds the role that is mapped to cluster-admin. There is none if a webhook takes the place of IAM login. */
export function addAdminRole(scope: Construct, { authentication }: ClusterSpec): iam.Role | undefined {
  if (authentication.webhook) return undefined;
  const trusted = (authentication.adminPrincipals ?? []).map((arn) => new iam.ArnPrincipal(arn));
  return new iam.Role(scope, 'AdminRole', {
    description: 'Has no rights in AWS. It is cluster-admin in Kubernetes.',
    assumedBy: trusted.length > 0 ? new iam.CompositePrincipal(...trusted) : new iam.AccountRootPrincipal(),
  });
}
