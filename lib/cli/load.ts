import { checkClusterFile } from '../checks';
import type { NodePlan } from '../plan/model';
import type { ClusterPlan } from '../plan/plan-cluster';
import { formatFinding } from '../spec/findings';
import { Failure } from './failure';

/** The plan of a cluster file that passes the checks. */
export function loadPlan(file: string): ClusterPlan {
  const { plan, findings } = checkClusterFile(file);
  if (!plan) throw new Failure(findings.map((one) => formatFinding(one, one.at)).join('\n'));
  return plan;
}

export function nodesOf({ nodes }: ClusterPlan, kind: string): NodePlan {
  const found = Object.values(nodes).find((node) => node.kind === kind);
  if (!found)
    throw new Failure(`The cluster has no nodes called ${kind}. It has ${Object.keys(nodes).join(' and ')}.`, true);
  return found;
}
