import { value } from '../../protocol/conventions';
import { Flags, formatFlag } from '../flags';
import type { Feature } from '../node-builder';
import { manifest } from './manifest';

export const kubeProxy: Feature = (node) => {
  const { addons, network, version } = node.spec;
  const {
    enabled = true,
    image = node.image(`registry.k8s.io/kube-proxy:v${version.text}`),
    flags,
  } = addons.kubeProxy ?? {};
  if (!enabled) return;

  const args = new Flags('kube-proxy', node)
    .accept(flags, ['addons', 'kubeProxy', 'flags'])
    .fix({ 'cluster-cidr': network.podCidr, 'hostname-override': '$(NODE_NAME)' })
    // The default is to become nftables, which would leave the old mode's rules behind on running nodes.
    .suggest({ 'proxy-mode': 'iptables' })
    .resolve()
    .map(formatFlag);
  node.addons.push({
    name: 'kube-proxy',
    objects: manifest('kube-proxy', { image, args, endpoint: value('endpoint') }),
  });
};
