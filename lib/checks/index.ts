import { dirname } from 'node:path';
import type { NodePlan } from '../plan/model';
import { type ClusterPlan, type GroupPlan, groupsOf, Planner, type Setting } from '../plan/plan-cluster';
import { planSeed, type SeedRequest } from '../plan/plan-seed';
import { readClusterFile } from '../spec/cluster-file';
import { resolveSpec, withoutFinalNewlines } from '../spec/cluster-spec';
import { type Finding, Findings } from '../spec/findings';
import { checkFormats } from '../spec/formats';
import { checkAccess } from './access';
import { checkAwsLimits } from './aws-limits';
import { checkClusterNetwork } from './cluster-network';
import { checkDocuments } from './documents';
import { checkHostPaths } from './host-paths';
import { checkIdentities } from './identities';
import { checkMachines } from './machines';
import { checkMappings } from './mappings';
import { checkNeeds } from './needs';
import { checkNetwork, type GivenVpc } from './network';
import { NodeView } from './node-view';
import { checkAddons } from './objects';
import { checkPaths } from './paths';
import { checkPodRoom } from './pod-room';
import { checkPods } from './pods';
import { checkSecrets } from './secrets';
import { checkSettings } from './settings';
import { checkSockets } from './sockets';
import { checkUnits } from './units';
import { type Verdict, verdict } from './verdict';
import { checkWorkers } from './workers';

export type LocatedFinding = Finding & { readonly at: string };

export interface Surroundings extends Setting {
  readonly vpc?: GivenVpc;
}

const NODE_CHECKS = [
  checkPaths,
  checkUnits,
  checkPods,
  checkHostPaths,
  checkNeeds,
  checkDocuments,
  checkSecrets,
  checkMappings,
];
const CLUSTER_NODE_CHECKS = [checkSettings, checkSockets, checkClusterNetwork];

/** Plans a cluster from its options, and judges the finished plan: our part of it as well as the user's. */
export function checkCluster(
  options: unknown,
  surroundings: Surroundings,
  findings = new Findings(),
): Verdict<ClusterPlan> {
  const spec = options === undefined ? undefined : resolveSpec(options, findings);
  if (!spec) return { findings: findings.list() };

  const plan = new Planner(spec, surroundings, findings).cluster();
  checkNetwork(spec, findings, surroundings.vpc);
  checkPodRoom(plan, findings);
  checkMachines(spec, findings);
  checkWorkers(spec, findings, surroundings.vpc);
  checkAccess(spec, findings);
  checkAwsLimits(spec, findings);
  checkAddons(plan, surroundings.directory, findings);
  for (const node of groupsOf(plan)) checkNode(node, plan, findings);
  return verdict(plan, findings, spec.acknowledge);
}

export function checkNode(node: GroupPlan, { spec, reserved }: ClusterPlan, findings: Findings): void {
  const view = new NodeView(node, spec.providedPaths ?? [], findings, node.spec.version.minor);
  for (const check of NODE_CHECKS) check(view);
  for (const check of CLUSTER_NODE_CHECKS) check(view, node.spec);
  checkIdentities(view, reserved);
}

export function checkClusterFile(file: string): Verdict<ClusterPlan, LocatedFinding> {
  const found = new Findings();
  const { options, locate } = readClusterFile(file, found);
  const { plan, findings } = checkCluster(options, { directory: dirname(file) }, found);
  const located = findings.map((finding) => ({ ...finding, at: finding.at ?? locate(finding.key) }));
  return { plan, findings: located.sort((a, b) => a.at.localeCompare(b.at, 'en', { numeric: true })) };
}

/** The same for a `NodeSeed`, which knows only its own files. */
export function checkSeed(request: SeedRequest, directory: string): Verdict<NodePlan> {
  const options = withoutFinalNewlines(request);
  const findings = new Findings();
  checkFormats(options, findings);
  const plan = planSeed(options, directory, findings);
  const view = new NodeView(plan, options.providedPaths ?? [], findings);
  for (const check of NODE_CHECKS) check(view);
  return verdict(plan, findings, options.acknowledge);
}
