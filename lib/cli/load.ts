import { existsSync, statSync } from 'node:fs';
import { checkClusterFile } from '../checks';
import type { ClusterPlan } from '../plan/plan-cluster';
import { formatFinding } from '../spec/findings';
import { Failure } from './failure';

/** The plan of a cluster file that passes the checks. */
export function loadPlan(file: string): ClusterPlan {
  const { plan, findings } = checkClusterFile(file);
  if (!plan) throw new Failure(findings.map((one) => formatFinding(one, one.at)).join('\n'));
  return plan;
}

/** A folder is taken for a cloud assembly, and anything else for a cluster file. */
export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}
