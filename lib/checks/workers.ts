/** The options of worker groups, beyond what every group of machines has. */
import { groupTags, workerTags } from '../plan/group-tags';
import { type ClusterSpec, OLDEST_MINOR, type WorkerSpec } from '../spec/cluster-spec';
import { type Findings, formatKey, type Key, keyed } from '../spec/findings';
import type { KubeletOptions } from '../spec/options';
import { withoutRolePath } from '../spec/values';
import { judgeUsage, tagUsages } from './aws-limits';
import { checkCapacity } from './capacity';
import { checkGroup } from './machines';
import type { GivenVpc } from './network';
import { checkWorkerSubnets } from './worker-subnets';

type Check = (spec: ClusterSpec, group: WorkerSpec, key: Key, findings: Findings) => void;

const EBS_STARTUP_TAINT = 'ebs.csi.aws.com/agent-not-ready';

export function checkWorkers(spec: ClusterSpec, findings: Findings, vpc?: GivenVpc): void {
  const checkPlace: Check = (...given) => checkWorkerSubnets(...given, vpc);
  const checks = [
    checkGroup,
    checkName,
    checkTaints,
    checkSkew,
    checkKubelet,
    checkCapacity,
    checkPlace,
    checkRole,
    checkTagLimits,
  ];
  for (const [group, key] of keyed(spec.workers, 'workers'))
    for (const check of checks) check(spec, group, key, findings);
}

const checkName: Check = ({ workers }, group, key, findings) => {
  if (['masters', 'workers'].includes(group.name) || workers.find(({ name }) => name === group.name) !== group)
    findings.report('value-invalid', [...key, 'name'], `The name ${group.name} is taken. Give the group another.`);
};

const checkTaints: Check = ({ addons }, group, key, findings) => {
  const taints = new Map<string, string>();
  for (const [taint, at] of keyed(group.taints, ...key, 'taints')) {
    const identity = taint.replace(/=.*:/, ':');
    const earlier = taints.get(identity) ?? taint;
    if (earlier !== taint)
      findings.report('value-invalid', at, `The taints ${earlier} and ${taint} have one key and effect. Keep one.`);
    taints.set(identity, taint);
  }
  if (addons.ebsCsi?.enabled && group.taints?.some((taint) => taint.split(/[=:]/)[0] === EBS_STARTUP_TAINT)) {
    const message = `addons.ebsCsi may not change Nodes, so the taint ${EBS_STARTUP_TAINT} would stay for good. Remove it.`;
    findings.report('setting-doubtful', [...key, 'taints'], message);
  }
};

const checkSkew: Check = ({ version }, group, key, findings) => {
  const oldest = Math.max(version.minor - 3, OLDEST_MINOR);
  if (group.version.minor > version.minor || group.version.minor < oldest) {
    const message = `Kubernetes ${group.version.text} on workers does not go with ${version.text} on masters. Use 1.${oldest} to 1.${version.minor}.`;
    findings.report('version-skew', [...key, 'kubernetesVersion'], message);
  }
};

const checkKubelet: Check = ({ addons, kubelet: shared }, { kubelet }, key, findings) => {
  const at = [...key, 'kubelet'];
  if (kubelet?.url && !kubelet.sha256) findings.report('key-missing', at, `${formatKey(at)} needs sha256. Add it.`);

  const rootIn = ({ flags = {} }: KubeletOptions = {}) =>
    Object.entries(flags).find(([name]) => /^-*root[-_]dir$/.test(name))?.[1];
  if (addons.ebsCsi?.enabled && rootIn(kubelet) && rootIn(kubelet) !== (rootIn(shared) ?? '/var/lib/kubelet')) {
    const cause = "addons.ebsCsi has one root-dir for all nodes, so this group's pods would get no volumes";
    findings.report('setting-doubtful', [...at, 'flags'], `${cause}. Set the flag for the whole cluster.`);
  }
};

const checkRole: Check = ({ workers, authentication }, group, key, findings) => {
  if (group.roleArn === undefined) return;
  const at = [...key, 'roleArn'];
  const refuse = (fault: string) => findings.report('keys-conflict', at, `${formatKey(at)} ${fault}.`);
  const isSame = ({ roleArn = '' }) => withoutRolePath(roleArn) === withoutRolePath(group.roleArn ?? '');

  if (group.ownRole === false) refuse('gives the group a role of its own. Remove ownRole: false');
  const first = workers.find(isSame);
  if (first !== group)
    refuse(`is the role of ${first?.name} too, whose files it would open to this group. Give each a role`);
  if (authentication.mapRoles?.some(isSame))
    refuse('is in authentication.mapRoles too. Remove it there: a group maps its own role');
};

const checkTagLimits: Check = (spec, group, key, findings) => {
  const tags = [...groupTags(spec.name, group.name), ...workerTags(spec, group)];
  const byKey = { ...spec.tags, ...Object.fromEntries(tags.map((tag) => [tag.key, tag.value])) };
  const origin = ' Each label and taint is a tag, for cluster-autoscaler.';
  for (const usage of tagUsages(`The group ${group.name}`, byKey, origin)) judgeUsage(usage, key, findings);
};
