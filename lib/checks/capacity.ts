/** Checks a worker group's instance types and its spot settings. */
import type { ClusterSpec, WorkerSpec } from '../spec/cluster-spec';
import { type Findings, formatKey, type Key, keyed } from '../spec/findings';
import { architectureOf } from '../spec/values';

/** The most instance types that a mixed instances policy takes. */
const MOST_TYPES = 40;

export function checkCapacity(spec: ClusterSpec, group: WorkerSpec, key: Key, findings: Findings): void {
  for (const name of (['onDemandBase', 'capacityRebalance'] as const).filter((one) => group[one] && !group.spot)) {
    const message = `${formatKey([...key, name])} is for a group on spot capacity. Add spot: true, or remove it.`;
    findings.report('keys-conflict', [...key, name], message);
  }
  if ((group.onDemandBase ?? 0) > group.max) {
    const at = [...key, 'onDemandBase'];
    findings.report('value-invalid', at, `${formatKey(at)} is more than max, ${group.max}. Lower it.`);
  }
  if (group.instanceTypes) checkTypes(spec, group, key, findings);
}

function checkTypes({ addons, given }: ClusterSpec, group: WorkerSpec, key: Key, findings: Findings): void {
  const { instanceTypes: types = [], instanceType: first, architecture } = group;
  const at = [...key, 'instanceTypes'];
  if (given.workers?.[Number(key.at(-1))]?.instanceType)
    findings.report('keys-conflict', at, `${formatKey(key)} has instanceType and instanceTypes. Keep one.`);
  if (types.length === 0 || types.length > MOST_TYPES)
    findings.report('value-invalid', at, `${formatKey(at)} has ${types.length} types. Give 1 to ${MOST_TYPES}.`);

  for (const [type, own] of keyed(types, ...at)) {
    if (types.indexOf(type) !== own.at(-1))
      findings.report('value-invalid', own, `${type} stands twice. Give it once.`);
    if (architectureOf(type) !== architecture) {
      const message = `${type} is ${architectureOf(type)}, but ${first} is ${architecture}. Give each architecture a group.`;
      findings.report('value-invalid', own, message);
    }
  }
  const other = types.find((type) => sizeOf(type) !== sizeOf(first));
  if (other && addons.clusterAutoscaler?.enabled) {
    const message = `cluster-autoscaler takes all nodes of a group to be alike, but ${other} is not the size of ${first}. Give each size a group.`;
    findings.report('setting-doubtful', at, message);
  }
}

function sizeOf(instanceType: string): string {
  return instanceType.replace(/.*\./, '');
}
