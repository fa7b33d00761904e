import { posix } from 'node:path';
import { text } from '../../protocol/content';
import { readAsset } from '../../spec/assets';
import { PodNetwork } from '../../spec/options';
import type { Feature } from '../node-builder';

/** Each of these is in `assets/host/` under its file name. */
const SETTINGS = [
  '/etc/apt/apt.conf.d/99kubeseed',
  '/etc/sysctl.d/90-kubeseed.conf',
  '/etc/systemd/network/50-kubeseed.link',
  '/etc/systemd/networkd.conf.d/50-kubeseed-networkd.conf',
];
const FOR_CILIUM = '/etc/sysctl.d/99-kubeseed-cilium.conf';

export const host: Feature = (node) => {
  const paths = node.spec.addons.podNetwork === PodNetwork.CILIUM ? [...SETTINGS, FOR_CILIUM] : SETTINGS;
  for (const path of paths) node.addFile(path, text(readAsset(`host/${posix.basename(path)}`)), { mode: '0644' });
};
