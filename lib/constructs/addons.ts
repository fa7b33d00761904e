import type * as iam from 'aws-cdk-lib/aws-iam';
import { Construct, DependencyGroup, type IDependable } from 'constructs';
import type { PodRole } from '../plan/aws-needs';
import type { Addon } from '../plan/model';
import type { ClusterPlan } from '../plan/plan-cluster';
import { podRoleValue } from '../protocol/conventions';
import { addAddonResource } from './addon-resource';
import { ConfigurationError } from './findings';
import type { Issuer } from './issuer';
import type { Cluster } from './machines';
import type { UserTokens } from './user-tokens';
import { KnownValues, type Values } from './values';

export interface AddonsProps {
  readonly cluster: Cluster;
  readonly plan: ClusterPlan;
  readonly issuer?: Issuer;
  readonly values: Values;
  /** An add-on is applied only once these run the deploy's revision. */
  readonly servers: IDependable[];
}

/** An add-on with the role that its pods have, if any, and the CDK tokens that it holds. */
interface Installation {
  readonly addon: Addon;
  readonly tokens: UserTokens;
  readonly role?: PodRole;
}

/** The add-ons that a control plane's options ask for, and the way in for those that are constructs of their own. */
export class Addons extends Construct {
  /** Our own add-ons. The workers need some of them to boot, and the user's add-ons come after them. */
  readonly own = new DependencyGroup();
  private readonly owners = new Map<string, string>();

  constructor(
    scope: Construct,
    id: string,
    private readonly props: AddonsProps,
  ) {
    super(scope, id);
    const { cluster, plan } = props;
    const accounts: Construct[] = [];
    let previousChart: Construct | undefined;

    for (const addon of plan.masters.addons) {
      const holder = new Construct(this, addon.name);
      const objects = JSON.stringify(addon.objects);
      const role = plan.masters.aws.podRoles.find((one) => objects.includes(`:${podRoleValue(one)}:`));
      this.install(holder, { addon, tokens: cluster.tokens, role });

      if (!addon.key) this.own.add(holder);
      else if (role) accounts.push(holder);
      // The manifests and the charts go side by side, since either may need what the other has.
      else holder.node.addDependency(...accounts, ...(addon.chart && previousChart ? [previousChart] : []));
      if (addon.chart) previousChart = holder;
    }
  }

  /** Its resources go into `scope`, which may be in any stack. */
  install(scope: Construct, { addon, tokens, role: wanted }: Installation): { role?: iam.Role } {
    const { cluster, issuer, servers } = this.props;
    const owner = this.owners.get(addon.name);
    if (owner) throw new ConfigurationError(`${scope.node.path}: ${owner} is ${addon.name} already. Rename one.`);
    this.owners.set(addon.name, scope.node.path);

    const values: Values = { ...cluster.values, ...this.props.values };
    const role = wanted && issuer?.addRole(scope, new KnownValues(scope, values, tokens).filledIn(wanted));
    if (wanted) values[podRoleValue(wanted)] = role?.roleArn;
    const resource = addAddonResource(scope, { store: cluster.store, addon, tokens, values });
    resource.node.addDependency(...servers, ...(role ? [role] : []), ...(addon.key ? [this.own] : []));
    return { role };
  }
}
