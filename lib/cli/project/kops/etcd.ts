/** etcd's volumes, timing and backups. */
import { importEnvironment } from './components';
import type { Import } from './context';
import type { Setting } from './setting';

const TIMING_FLAGS = { heartbeatInterval: 'heartbeat-interval', leaderElectionTimeout: 'election-timeout' };
const MILLISECONDS: Partial<Record<string, number>> = { ms: 1, s: 1000 };

export function importEtcd(context: Import): void {
  for (const cluster of context.spec.get('etcdClusters').items) {
    if (cluster.get('name').text === 'main') importMain(cluster, context);
    else cluster.leave('not supported', 'There is one etcd cluster, which holds the events too.');
  }
}

function importMain(cluster: Setting, context: Import): void {
  const { draft } = context;
  const manager = cluster.get('manager');
  cluster.get('name').carry('etcd');
  importMembers(cluster.get('etcdMembers').items, context);

  for (const [field, flag] of Object.entries(TIMING_FLAGS)) {
    const [, number, unit = ''] = /^([\d.]+)(m?s)$/.exec(cluster.get(field).text ?? '') ?? [];
    const scale = MILLISECONDS[unit];
    if (scale) draft.setEntry('etcd.flags', flag, Math.round(Number(number) * scale), cluster.get(field));
  }
  draft.copy(manager.get('backupInterval'), 'backupInterval');
  const days = manager.get('backupRetentionDays');
  if (days.integer) draft.set('backupRetention', `${days.integer}d`, days);

  // etcd-manager passes these on to etcd, and keeps the others.
  const variables = manager.get('env').items.filter((one) => /^ETCD_(?!MANAGER_)/.test(one.get('name').text ?? ''));
  importEnvironment(variables, 'etcd.env', draft);
  manager.get('listenMetricsURLs').leave('not supported', 'etcd serves its metrics on loopback, at port 2381.');
  for (const setting of [manager, cluster.get('provider'), cluster.get('backups')])
    setting.leave('obsolete', "There is no etcd-manager. Backups go to the cluster's own bucket.");
  for (const name of ['cpuRequest', 'memoryRequest', 'image'])
    cluster.get(name).leave('obsolete', 'etcd runs under systemd, and kubelet keeps a share of each master for it.');
  for (const name of ['enableEtcdTLS', 'enableTLSAuth'])
    cluster.get(name).leave('obsolete', 'etcd always requires TLS and a client certificate.');
  cluster
    .get('version')
    .leave('not supported', 'The new cluster starts empty, on our etcd release. etcd.version chooses another.');
}

function importMembers(members: Setting[], { draft }: Import): void {
  const sizes = members.map((member) => member.get('volumeSize')).filter(({ integer }) => integer);
  if (sizes.length > 0)
    draft.set('masters.etcdVolumeGiB', Math.max(...sizes.map(({ integer = 0 }) => integer)), ...sizes);

  const keys = members.map((member) => member.get('kmsKeyId')).filter(({ text }) => text);
  for (const key of keys) {
    if (key.text === keys[0]?.text) key.carry('encryptionKeyArn', "The key now encrypts the cluster's bucket too.");
    else key.leave('not supported', 'All etcd volumes have one key.');
  }
  if (keys[0]) {
    draft.set('encryptionKeyArn', keys[0].text);
    draft.set('useKeyEverywhere', false);
  }

  for (const member of members) {
    const [encrypted, type] = [member.get('encryptedVolume'), member.get('volumeType')];
    encrypted.leave(encrypted.boolean ? 'already the default' : 'not supported', 'etcd volumes are encrypted.');
    type.leave(type.text === 'gp3' ? 'already the default' : 'not supported', 'etcd volumes are gp3.');
    for (const name of ['name', 'instanceGroup']) member.get(name).carry('masters.count');
  }
}
