/** Where a group's nodes pull images from, and with which logins. */
import { posix } from 'node:path';
import { text } from '../../protocol/content';
import { formatKey, type Key, keyed } from '../../spec/findings';
import type { RegistryMirror } from '../../spec/options';
import { kubeletRootOf } from '../addons/node-facts';
import { HOSTS_FOLDER } from '../components/containerd-configuration';
import type { Feature, NodeBuilder } from '../node-builder';

export const registries: Feature = (node) => {
  if (!node.workers) return;
  const { options, key } = node.workers;
  for (const [mirror, at] of keyed(options.containerd?.mirrors, ...key, 'containerd', 'mirrors'))
    addMirror(node, mirror, at);

  if (!options.registryCredentials) return;
  const { secretArn: arn, version = '' } = options.registryCredentials;
  // kubelet looks for this file by itself.
  const path = posix.join(kubeletRootOf(node), 'config.json');
  node.addFile(
    path,
    { kind: 'secret', arn, version, holds: 'registry-logins' },
    { key: [...key, 'registryCredentials'] },
  );
};

function addMirror(node: NodeBuilder, { registry, urls }: RegistryMirror, key: Key): void {
  if (urls.length === 0) node.findings.report('key-missing', key, `${formatKey(key)}.urls is empty. Name a mirror.`);
  const hosts = [...new Set(urls)].map((url) => {
    // containerd appends /v2 to a path that does not end in it, unless it is told that the path is the API's root.
    const root = /\/v2\/./.test(url) ? 'override_path = true\n' : '';
    return `[host.${JSON.stringify(url)}]\ncapabilities = ["pull", "resolve"]\n${root}`;
  });
  node.addFile(`${HOSTS_FOLDER}/${registry}/hosts.toml`, text(hosts.join('\n')), { key });
}
