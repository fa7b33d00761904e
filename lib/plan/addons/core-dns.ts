import { value } from '../../protocol/conventions';
import { addressAt } from '../../spec/cidr';
import type { Feature } from '../node-builder';
import { IMAGES } from '../pins';
import { manifest } from './manifest';

export const coreDns: Feature = (node) => {
  const { addons, network } = node.spec;
  const { enabled = true, image = node.image(IMAGES.coreDns), replicas = 2 } = addons.coreDns ?? {};
  if (!enabled) return;
  const objects = manifest('coredns', {
    image,
    replicas,
    clusterDomain: network.clusterDomain,
    address: addressAt(network.serviceCidr, 10),
    endpoint: value('endpoint'),
  });
  node.addons.push({ name: 'coredns', objects });
};
