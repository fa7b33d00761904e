import { PORTS, value } from '../../protocol/conventions';
import { PodNetwork } from '../../spec/options';
import type { Feature } from '../node-builder';
import { IMAGES } from '../pins';
import { manifest } from './manifest';

const HEALTH_PORT = 4240;

/** Cilium. Its operator creates its custom resource definitions, so there are none here. */
export const cilium: Feature = (node) => {
  const { podNetwork, kubeProxy } = node.spec.addons;
  if (podNetwork !== PodNetwork.CILIUM) return;
  if (kubeProxy?.enabled === false) {
    const cause = "This Cilium does not take kube-proxy's place, so no Service works until you bring a proxy";
    const wayOut = 'Leave kube-proxy on, or install a Cilium of your own with addons.podNetwork: none';
    node.findings.report('setting-doubtful', ['addons', 'kubeProxy', 'enabled'], `${cause}. ${wayOut}.`);
  }

  const objects = manifest('cilium', {
    image: node.image(IMAGES.cilium),
    operatorImage: node.image(IMAGES.ciliumOperator),
    endpoint: value('endpoint'),
  });
  node.addons.push({ name: 'cilium', objects });
  node.aws.openings.push(
    { protocol: 'udp', port: PORTS.vxlan, purpose: 'Pod network' },
    { protocol: 'tcp', port: HEALTH_PORT, purpose: 'Health of the pod network' },
    { protocol: 'icmp', purpose: 'Health of the pod network' },
  );
};
