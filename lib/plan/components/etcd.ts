import { PATHS, PORTS, value } from '../../protocol/conventions';
import { etcdClientUrl, etcdPeerUrl } from '../../protocol/members';
import { parseVersion } from '../../spec/values';
import { addArchive } from '../downloads';
import type { Feature } from '../node-builder';
import { newestVersion } from '../pins';

const DEFAULT_VERSION = newestVersion('etcd');

export function etcdVersion(given = DEFAULT_VERSION): string {
  return parseVersion(given)?.text ?? DEFAULT_VERSION;
}

export const etcd: Feature = (node) => {
  if (!node.isMaster) return;
  const { spec } = node;
  const command = PATHS.etcd;
  addArchive(node, 'etcd', [command, PATHS.etcdctl, PATHS.etcdutl], etcdVersion(spec.etcd?.version));

  const [name, address] = [value('slot-name'), value('slot-address')];
  const leaf = (file: string, names: string[]) =>
    node.certificate(`etcd/${file}`, { authority: 'etcd', commonName: name, usages: ['server', 'client'], names });
  const server = leaf('server', ['localhost', '127.0.0.1', address]);
  const peer = leaf('peer', [address]);

  const { flags } = node.addService({ name: 'etcd', command, options: spec.etcd, key: ['etcd'] });
  flags
    .fix({
      name,
      // etcd reads a fresh volume's lost+found as existing data.
      'data-dir': `${PATHS.etcdVolume}/data`,
      'listen-client-urls': `${etcdClientUrl('127.0.0.1')},${etcdClientUrl(address)}`,
      'advertise-client-urls': etcdClientUrl(address),
      'listen-peer-urls': etcdPeerUrl(address),
      'initial-advertise-peer-urls': etcdPeerUrl(address),
      'initial-cluster-token': spec.name,
      'cert-file': server.certificate,
      'key-file': server.key,
      'trusted-ca-file': node.authority('etcd'),
      'client-cert-auth': true,
      'peer-cert-file': peer.certificate,
      'peer-key-file': peer.key,
      'peer-trusted-ca-file': node.authority('etcd'),
      'peer-client-cert-auth': true,
    })
    .forbid(['config-file'], 'etcd would ignore every flag of ours. Give its settings as flags instead.')
    .forbid(
      [
        'force-new-cluster',
        'initial-cluster',
        'initial-cluster-state',
        'wal-dir',
        'discovery',
        'discovery-srv',
        'unsafe-no-fsync',
      ],
      'It can lose data or quorum when a master is replaced, so remove the flag.',
    )
    .suggest({ 'listen-metrics-urls': `http://127.0.0.1:${PORTS.etcdMetrics}` });

  node.start('etcd.service');
  node.agent.member = { name, volumeId: value('slot-volume') };
  // The agent sets the quota, and no flag does, because a larger volume must not roll the masters. etcd refuses a
  // setting that it gets twice.
  const hasQuota = flags.given.some((flag) => flag.name === 'quota-backend-bytes');
  node.agent.sizesQuota = !hasQuota && !spec.etcd?.env?.ETCD_QUOTA_BACKEND_BYTES;
};
