import { value } from '../../protocol/conventions';
import { selectStrings } from '../../spec/data';
import { PodNetwork } from '../../spec/options';
import { CNI_PLUGINS } from '../components/containerd';
import type { Feature } from '../node-builder';
import { IMAGES } from '../pins';
import { definitions } from './definitions';
import { manifest } from './manifest';

const VXLAN_PORT = 4789;

const DEFINITIONS = [
  ...definitions('crd.projectcalico.org/v1', [
    { kind: 'BGPConfiguration', plural: 'bgpconfigurations' },
    { kind: 'BGPFilter', plural: 'bgpfilters' },
    { kind: 'BGPPeer', plural: 'bgppeers' },
    { kind: 'BlockAffinity', plural: 'blockaffinities' },
    { kind: 'CalicoNodeStatus', plural: 'caliconodestatuses' },
    { kind: 'ClusterInformation', plural: 'clusterinformations' },
    { kind: 'FelixConfiguration', plural: 'felixconfigurations' },
    { kind: 'GlobalNetworkPolicy', plural: 'globalnetworkpolicies' },
    { kind: 'GlobalNetworkSet', plural: 'globalnetworksets' },
    { kind: 'HostEndpoint', plural: 'hostendpoints' },
    { kind: 'IPAMBlock', plural: 'ipamblocks' },
    { kind: 'IPAMConfig', plural: 'ipamconfigs' },
    { kind: 'IPAMHandle', plural: 'ipamhandles' },
    { kind: 'IPPool', plural: 'ippools', fields: { assignmentMode: { type: 'string', default: 'Automatic' } } },
    { kind: 'IPReservation', plural: 'ipreservations' },
    { kind: 'KubeControllersConfiguration', plural: 'kubecontrollersconfigurations', hasStatus: true },
    { kind: 'NetworkPolicy', plural: 'networkpolicies', isNamespaced: true },
    { kind: 'NetworkSet', plural: 'networksets', isNamespaced: true },
    { kind: 'StagedGlobalNetworkPolicy', plural: 'stagedglobalnetworkpolicies' },
    { kind: 'StagedKubernetesNetworkPolicy', plural: 'stagedkubernetesnetworkpolicies', isNamespaced: true },
    { kind: 'StagedNetworkPolicy', plural: 'stagednetworkpolicies', isNamespaced: true },
    { kind: 'Tier', plural: 'tiers' },
  ]),
  // Some releases of Felix are never ready without these: k0sproject/k0s#8200.
  ...definitions('policy.networking.k8s.io/v1alpha1', [
    { kind: 'AdminNetworkPolicy', plural: 'adminnetworkpolicies', hasStatus: true },
    { kind: 'BaselineAdminNetworkPolicy', plural: 'baselineadminnetworkpolicies', hasStatus: true },
  ]),
];

export const calico: Feature = (node) => {
  if (node.spec.addons.podNetwork !== PodNetwork.CALICO) return;
  const kubeProxy = node.addons.find(({ name }) => name === 'kube-proxy');
  const proxyFlags = selectStrings(kubeProxy, 'objects.*.spec.template.spec.containers.*.args.*');

  const objects = manifest('calico', {
    nodeImage: node.image(IMAGES.calicoNode),
    cniImage: node.image(IMAGES.calicoCni),
    controllersImage: node.image(IMAGES.calicoControllers),
    podCidr: node.spec.network.podCidr,
    endpoint: value('endpoint'),
    seededPlugins: CNI_PLUGINS.join(','),
    nftables: proxyFlags.includes('--proxy-mode=nftables') ? 'Enabled' : 'Disabled',
  });
  node.addons.push({ name: 'calico', objects: [...DEFINITIONS, ...objects] });
  node.aws.openings.push({ protocol: 'udp', port: VXLAN_PORT, purpose: 'Pod network' });
};
