import { groupTags, workerTags } from '../../lib/plan/group-tags';
import { resourceTags } from '../../lib/rehearsal/aws/policies';
import { documentAt, flagsOf, planOf } from './projects';

/** The tags of each kind of group of a cluster, as a request's condition keys. */
export function groupsIn(name, { ofInstances = false } = {}) {
  const { spec } = planOf({ name, workers: [{ name: 'general' }] });
  const keysOf = (tags) =>
    resourceTags(
      Object.fromEntries(tags.filter((tag) => tag.onInstances || !ofInstances).map((tag) => [tag.key, tag.value])),
    );
  return {
    masters: keysOf(groupTags(name, 'master-0')),
    apiServers: keysOf(groupTags(name, 'api-server')),
    workers: keysOf([...groupTags(name, 'general'), ...workerTags(spec, spec.workers[0])]),
  };
}

/** The kinds of node whose labels and taints admit a workload's pods, as far as our manifests use either. */
export function placesOf(workload) {
  const { nodeSelector = {}, affinity, tolerations = [] } = workload.spec.template.spec;
  const [term] = affinity?.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms ?? [];
  const needed = [...Object.keys(nodeSelector), ...(term?.matchExpressions.map(({ key }) => key) ?? [])];
  const { masters, apiServers, workers } = planOf({ apiServers: {}, workers: [{ name: 'general' }] });

  const admits = (node) => {
    const names = (flag) => flagsOf(node, 'kubelet')[flag]?.match(/(?<=^|,)[^=:,]+/g) ?? [];
    const { roleLabel } = documentAt(node, '/etc/kubeseed/agent.json');
    const labels = [...names('node-labels'), roleLabel, 'topology.kubernetes.io/zone'];
    const isTolerated = (taint) => tolerations.some(({ key = taint }) => key === taint);
    return needed.every((label) => labels.includes(label)) && names('register-with-taints').every(isTolerated);
  };
  return [masters, apiServers, ...workers].filter(admits).map(({ kind }) => kind);
}
