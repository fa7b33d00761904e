/**
 * Plans and checks one more part, such as a worker group, of a cluster that is planned already. The rest of that
 * cluster is not checked again.
 */
import { charts } from '../plan/addons/charts';
import { usersAccounts } from '../plan/addons/users-accounts';
import { type ClusterPlan, type GroupPlan, Planner } from '../plan/plan-cluster';
import { type ClusterSpec, resolveSpec } from '../spec/cluster-spec';
import { Findings } from '../spec/findings';
import { checkNode, type Surroundings } from '.';
import { type Verdict, verdict } from './verdict';
import { checkRegion } from './network';
import { checkPodRoom } from './pod-room';
import { checkWorkers } from './workers';

export interface PlannedCluster {
  readonly plan: ClusterPlan;
  readonly surroundings: Surroundings;
}

/** A construct whose props are judged as the only item of one of the cluster's lists. */
export interface Part {
  readonly noun: string;
  readonly list: readonly string[];
  /** Its props that take CDK objects, which the checks do not see. */
  readonly objectProps?: readonly string[];
  /** `own` holds that item, and nothing else of the cluster but its name and version. */
  readonly plan: (cluster: PlannedCluster, own: ClusterSpec, findings: Findings) => GroupPlan | undefined;
}

export const WORKER_GROUP: Part = {
  noun: 'group',
  list: ['workers'],
  objectProps: ['vpcSubnets', 'role', 'securityGroup', 'rootVolumeKey'],
  plan({ plan, surroundings }, { workers, given }, findings) {
    const spec = { ...plan.spec, workers, given: { ...plan.spec.given, workers: given.workers } };
    const [group] = new Planner(spec, surroundings, findings).workers();
    checkPodRoom({ ...plan, spec }, findings);
    checkWorkers(spec, findings, surroundings.vpc);
    checkRegion(spec, findings);
    if (group) checkNode(group, plan, findings);
    return group;
  },
};

export const SERVICE_ACCOUNT: Part = {
  noun: 'service account',
  list: ['serviceAccounts', 'roles'],
  plan: ({ plan, surroundings }, { serviceAccounts }, findings) =>
    new Planner({ ...plan.spec, serviceAccounts }, surroundings, findings).addons(
      usersAccounts,
      plan.masters.aws.podRoles,
    ),
};

export const CHART: Part = {
  noun: 'chart',
  list: ['addons', 'charts'],
  plan: ({ plan, surroundings }, { addons }, findings) =>
    new Planner({ ...plan.spec, addons }, surroundings, findings).addons(charts, []),
};

export function checkPart(cluster: PlannedCluster, part: Part, options: object): Verdict<GroupPlan> {
  const { name, kubernetesVersion, acknowledge } = cluster.plan.spec;
  const findings = new Findings();
  const nested = part.list.reduceRight<object>((inner, key) => ({ [key]: inner }), [options]);
  const own = resolveSpec({ name, kubernetesVersion, ...nested }, findings);
  const plan = own && part.plan(cluster, own, findings);
  return plan ? verdict(plan, findings, acknowledge) : { findings: findings.list() };
}
