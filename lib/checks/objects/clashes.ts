/** Objects that are valid by themselves, but do not go with the rest of the cluster. */
import { isIPv4 } from 'node:net';
import { contains } from '../../spec/cidr';
import type { ClusterSpec } from '../../spec/cluster-spec';
import { selectStrings } from '../../spec/data';
import { isDnsLabel } from '../../spec/kubernetes-names';
import { PodNetwork } from '../../spec/options';
import { textAt } from '../pod-view';
import { type AddonObject, identityOf, namespaceOf } from './addon-objects';
import { isNamespaced } from './kinds';
import type { Fault } from './rules';

const BUILT_IN_NAMESPACES = ['default', 'kube-system', 'kube-public', 'kube-node-lease'];

/** The pod networks, by the names of their workloads. The two operators install their networks later. */
const POD_NETWORKS = /^(calico-node|tigera-operator|canal|cilium|aws-node|weave-net|antrea-agent|kube-flannel.*)$/;
/** These write to the same folder, but add to the pod network that is there. */
const CHAINED_PLUGINS = /multus|istio|linkerd|kuma|consul|whereabouts|sriov/;

/** Gives a judge that is called with each of the user's objects, in the order in which they are applied. */
export function clashFinder(
  spec: ClusterSpec,
  ours: readonly unknown[],
  theirs: readonly AddonObject[],
  ofOthers: readonly string[],
) {
  const owners = new Map(ours.map((object) => [identityOf(object), 'our own objects']));
  const created = theirs.filter(({ kind }) => kind === 'Namespace').map(({ name }) => name);
  const hasMoreRanges = theirs.some(({ kind }) => kind === 'ServiceCIDR');
  const namespaces = new Set([...BUILT_IN_NAMESPACES, ...ofOthers, ...created]);

  return (object: AddonObject): Fault[] => {
    const { value, apiVersion, kind, name, file } = object;
    const [namespace, address] = [namespaceOf(value), textAt(value, 'spec.clusterIP')];
    const owner = name && owners.get(identityOf(value));
    owners.set(identityOf(value), file);
    const isHomeless = isNamespaced(kind) && isDnsLabel(namespace) && !namespaces.has(namespace);
    // Once for each namespace is enough.
    if (isHomeless) namespaces.add(namespace);

    const doubts = [
      owner && `stands in ${owner} already. Each apply takes away what only the earlier one sets, so keep one`,
      isHomeless && `is in the namespace ${namespace}, which no add-on creates. Add it, or create it with kubectl`,
      !owner &&
        spec.addons.podNetwork !== PodNetwork.NONE &&
        isPodNetwork(object) &&
        `looks like a pod network, but ${spec.addons.podNetwork} is on too. Set addons.podNetwork: none`,
    ];
    const { serviceCidr } = spec.network;
    const isOutside = apiVersion === 'v1' && kind === 'Service' && isIPv4(address) && !contains(serviceCidr, address);
    return [
      ...doubts.flatMap((message) => (message ? { at: [], message, isDoubt: true } : [])),
      ...(isOutside && !hasMoreRanges
        ? [{ at: ['spec', 'clusterIP'], message: `must be in network.serviceCidr, ${serviceCidr}` }]
        : []),
    ];
  };
}

function isPodNetwork({ kind, name, value }: AddonObject): boolean {
  const folders = selectStrings(value, 'spec.template.spec.volumes.*.hostPath.path');
  const configuresCni = folders.some((path) => /^\/etc\/cni(\/net\.d)?\/?$/.test(path));
  if (kind === 'DaemonSet' && configuresCni) return !CHAINED_PLUGINS.test(name);
  return ['DaemonSet', 'Deployment'].includes(kind) && POD_NETWORKS.test(name);
}
