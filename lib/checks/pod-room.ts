import type { ClusterPlan } from '../plan/plan-cluster';
import { parseCidr } from '../spec/cidr';
import type { Findings } from '../spec/findings';
import type { PodNetwork } from '../spec/options';

const KEY = ['network', 'podCidr'];
const USUAL_MASK = 24;
/**
 * These pod networks do not start on a node that has no range of addresses. Calico hands out addresses by itself, as
 * another network may.
 */
const NEED_RANGES: Partial<Record<PodNetwork, string>> = { flannel: 'Flannel', cilium: 'Cilium' };

/** Checks that the pods' range has room for every node, since the controller manager gives each node a part of it. */
export function checkPodRoom({ spec, masters }: ClusterPlan, findings: Findings): void {
  const flags = masters.programs.find(({ name }) => name === 'kube-controller-manager')?.flags ?? [];
  const dependant = NEED_RANGES[spec.addons.podNetwork];

  const allocates = flags.find(({ name }) => name === 'allocate-node-cidrs');
  if (/^(0|f|false)$/i.test(allocates?.value ?? '')) {
    const message = `Without allocate-node-cidrs, no node gets a range for ${dependant}. Set addons.podNetwork: none.`;
    if (dependant) findings.report('setting-doubtful', allocates?.key ?? KEY, message);
    return;
  }

  const given = flags.find(({ name, value }) => /^node-cidr-mask-size(-ipv4)?$/.test(name) && value !== '0');
  const mask = Number(given?.value ?? USUAL_MASK);
  const room = Math.floor(2 ** (mask - (parseCidr(spec.network.podCidr)?.prefix ?? NaN)));
  // A mask that does not fit the range is reported with its flag.
  if (Number.isNaN(room) || (given && room === 0)) return;

  const groups = [...(spec.apiServers ? [spec.apiServers] : []), ...spec.workers];
  const nodesAt = (size: 'min' | 'max') => groups.reduce((sum, group) => sum + group[size], spec.masters.count);
  const [least, most] = [nodesAt('min'), Math.max(nodesAt('min'), nodesAt('max'))];
  if (room >= most) return;

  const cause = `network.podCidr ${spec.network.podCidr} has a /${mask} for ${room} of the`;
  const nodes = room < least ? `${least} nodes that the cluster starts with` : `${most} nodes that it may grow to`;
  const wayOut = `Use a /${mask - Math.ceil(Math.log2(most))} or larger, or raise the controller manager's node-cidr-mask-size.`;
  // With no room at all the controller manager exits, whatever the pod network.
  const isFatal = room === 0 || (dependant && room < least);
  findings.report(isFatal ? 'range-unfit' : 'setting-doubtful', KEY, `${cause} ${nodes}. ${wayOut}`);
}
