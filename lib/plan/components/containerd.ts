import { PATHS } from '../../protocol/conventions';
import { addArchive, addBinary } from '../downloads';
import type { Feature, NodeBuilder } from '../node-builder';
import { IMAGES } from '../pins';
import { containerdConfiguration } from './containerd-configuration';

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

  const { content, key } = containerdConfiguration(node, sandboxImage(node));
  const config = node.addFile('/etc/containerd/config.toml', content, { mode: '0644', key });
  node.addService({ name: 'containerd', command }).flags.fix({ config });
  node.start('containerd.service');
};
