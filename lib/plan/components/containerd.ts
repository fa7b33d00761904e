import { text } from '../../protocol/content';
import { PATHS } from '../../protocol/conventions';
import { readAsset } from '../../spec/assets';
import { addArchive, addBinary } from '../downloads';
import type { Feature, NodeBuilder } from '../node-builder';
import { IMAGES } from '../pins';

export const CNI_PLUGINS = ['bandwidth', 'bridge', 'host-local', 'loopback', 'portmap'];

export function sandboxImage(node: NodeBuilder): string {
  return node.image(IMAGES.pause);
}

export const containerd: Feature = (node) => {
  const command = '/usr/local/bin/containerd';
  addArchive(node, 'containerd', [command, `${command}-shim-runc-v2`, PATHS.ctr]);
  addBinary(node, 'runc', '/usr/local/sbin/runc');
  addArchive(
    node,
    'cniPlugins',
    CNI_PLUGINS.map((name) => `/opt/cni/bin/${name}`),
  );

  const config = readAsset('host/containerd.toml').replace('@SANDBOX_IMAGE@', () => sandboxImage(node));
  node
    .addService({ name: 'containerd', command })
    .flags.fix({ config: node.addFile('/etc/containerd/config.toml', text(config), { mode: '0644' }) });
  node.start('containerd.service');
};
