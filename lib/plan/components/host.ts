import { posix } from 'node:path';
import { text } from '../../protocol/content';
import { readAsset } from '../../spec/assets';
import type { Feature } from '../node-builder';

/** Each of these is in `assets/host/` under its file name. */
const SETTINGS = [
  '/etc/apt/apt.conf.d/99kubeseed',
  '/etc/sysctl.d/90-kubeseed.conf',
  '/etc/systemd/network/50-kubeseed.link',
  '/etc/systemd/networkd.conf.d/50-kubeseed-networkd.conf',
];

export const host: Feature = (node) => {
  for (const path of SETTINGS) node.addFile(path, text(readAsset(`host/${posix.basename(path)}`)), { mode: '0644' });
};
