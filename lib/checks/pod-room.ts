import type { ClusterPlan } from '../plan/plan-cluster';
import { parseCidr } from '../spec/cidr';
import type { Findings } from '../spec/findings';
import { PodNetwork } from '../spec/options';

const KEY = ['network', 'podCidr'];
const USUAL_MASK = 24;

/** The controller manager gives each node a part of the pods' range. Flannel does not start on a node without one. */
export function checkPodRoom({ spec, masters }: ClusterPlan, findings: Findings): void {
  const flags = masters.programs.find(({ name }) => name === 'kube-controller-manager')?.flags ?? [];
  const hasFlannel = spec.addons.podNetwork === PodNetwork.FLANNEL;

  const allocates = flags.find(({ name }) => name === 'allocate-node-cidrs');
  if (/^(0|f|false)$/i.test(allocates?.value ?? '')) {
    const message = 'Without allocate-node-cidrs, no node gets a range for Flannel. Set addons.podNetwork: none.';
    if (hasFlannel) findings.report('setting-doubtful', allocates?.key ?? KEY, message);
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
  // Another pod network may hand out addresses by itself, but with no room at all the controller manager exits.
  const isFatal = room === 0 || (hasFlannel && room < least);
  findings.report(isFatal ? 'range-unfit' : 'setting-doubtful', KEY, `${cause} ${nodes}. ${wayOut}`);
}
