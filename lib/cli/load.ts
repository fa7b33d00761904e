import { checkClusterFile } from '../checks';
import { type ClusterPlan, type GroupPlan, groupsOf } from '../plan/plan-cluster';
import { formatFinding } from '../spec/findings';
import { Failure } from './failure';

/** The plan of a cluster file that passes the checks. */
export function loadPlan(file: string): ClusterPlan {
  const { plan, findings } = checkClusterFile(file);
  if (!plan) throw new Failure(findings.map((one) => formatFinding(one, one.at)).join('\n'));
  return plan;
}

/** The nodes of that name. `workers` stands for the only group of them, if there is just one. */
export function nodesOf(plan: ClusterPlan, name: string): GroupPlan {
  const groups = groupsOf(plan);
  const [found, another] = groups.filter((group) => group.name === name || group.kind === name);
  if (!found || another)
    throw new Failure(`Give --nodes one of ${groups.map((group) => group.name).join(', ')}.`, true);
  return found;
}
