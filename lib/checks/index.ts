import { type ClusterPlan, planCluster } from '../plan/plan-cluster';
import type { NodePlan } from '../plan/model';
import { planSeed, type SeedRequest } from '../plan/plan-seed';
import { checkFormats } from '../spec/formats';
import { readClusterFile } from '../spec/cluster-file';
import { resolveSpec } from '../spec/cluster-spec';
import { type Finding, Findings, hasErrors } from '../spec/findings';
import { dirname } from 'node:path';

export interface Verdict<Plan, Found = Finding> {
  /** Undefined if there is an error. */
  readonly plan?: Plan;
  readonly findings: Found[];
}

export type LocatedFinding = Finding & { readonly at: string };

/** Plans a cluster from its options, and judges the plan. `directory` is what file names are relative to. */
export function checkCluster(options: unknown, directory: string, found = new Findings()): Verdict<ClusterPlan> {
  const spec = options === undefined ? undefined : resolveSpec(options, found);
  const plan = spec && planCluster(spec, directory, found);
  const findings = found.list(spec?.acknowledge);
  return { plan: hasErrors(findings) ? undefined : plan, findings };
}

export function checkSeed(options: SeedRequest, directory: string): Verdict<NodePlan> {
  const found = new Findings();
  checkFormats(options, found);
  const plan = planSeed(options, directory, found);
  const findings = found.list(options.acknowledge);
  return { plan: hasErrors(findings) ? undefined : plan, findings };
}

export function checkClusterFile(file: string): Verdict<ClusterPlan, LocatedFinding> {
  const found = new Findings();
  const { options, locate } = readClusterFile(file, found);
  const { plan, findings } = checkCluster(options, dirname(file), found);
  const located = findings.map((finding) => ({ ...finding, at: finding.at ?? locate(finding.key) }));
  return { plan, findings: located.sort((a, b) => a.at.localeCompare(b.at, 'en', { numeric: true })) };
}
