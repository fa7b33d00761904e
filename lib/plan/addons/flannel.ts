import { PORTS, value } from '../../protocol/conventions';
import { PodNetwork } from '../../spec/options';
import type { Feature } from '../node-builder';
import { IMAGES } from '../pins';
import { manifest } from './manifest';

export const flannel: Feature = (node) => {
  if (node.spec.addons.podNetwork !== PodNetwork.FLANNEL) return;
  const objects = manifest('flannel', {
    image: node.image(IMAGES.flannel),
    pluginImage: node.image(IMAGES.flannelPlugin),
    podCidr: node.spec.network.podCidr,
    endpoint: value('endpoint'),
  });
  node.addons.push({ name: 'flannel', objects });
  node.aws.openings.push({ protocol: 'udp', port: PORTS.vxlan, purpose: 'Pod network' });
};
