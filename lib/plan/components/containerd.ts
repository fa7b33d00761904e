import { readAsset } from '../../spec/assets';
import { text } from '../content';
import { addArchive, addBinary } from '../downloads';
import type { Feature, NodeBuilder } from '../node-builder';

const CNI_PLUGINS = ['bandwidth', 'bridge', 'host-local', 'loopback', 'portmap'];

export function sandboxImage(node: NodeBuilder): string {
  return node.image('registry.k8s.io/pause:3.10.1');
}

export const containerd: Feature = (node) => {
  const command = '/usr/local/bin/containerd';
  addArchive(node, 'containerd', '2.2.4', [command, `${command}-shim-runc-v2`, '/usr/local/bin/ctr']);
  addBinary(node, 'runc', '1.3.5', '/usr/local/sbin/runc');
  addArchive(
    node,
    'cniPlugins',
    '1.9.1',
    CNI_PLUGINS.map((name) => `/opt/cni/bin/${name}`),
  );

  const config = readAsset('host/containerd.toml').replace('@SANDBOX_IMAGE@', () => sandboxImage(node));
  node
    .addService({ name: 'containerd', command })
    .flags.fix({ config: node.addFile('/etc/containerd/config.toml', text(config), { mode: '0644' }) });
  node.start('containerd.service');
};
