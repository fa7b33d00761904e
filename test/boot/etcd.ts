import { writeTree } from '../../lib/rehearsal/machine/machine-image';
import { until } from './lab';

export const MIB = 2 ** 20;

const PKI = '/etc/kubernetes/pki';
const CLIENT = [`--cacert=${PKI}/etcd/ca.crt`, `--cert=${PKI}/apiserver-etcd-client.crt`];
const ETCDCTL = ['etcdctl', ...CLIENT, `--key=${PKI}/apiserver-etcd-client.key`, '--endpoints=https://127.0.0.1:2379'];
const SMALL_QUOTA = '/etc/small-quota.env';

export const etcdctl = (guest, ...args) => guest.run(...ETCDCTL, ...args);

export async function quotaOf(guest) {
  const metrics = await guest.run('curl', '-sS', 'http://127.0.0.1:2381/metrics');
  return Number(/^etcd_server_quota_backend_bytes (.*)/m.exec(metrics)[1]);
}

/** Restarts etcd as if its volume were tiny, which spares the test from writing gigabytes. */
export async function shrinkQuota(guest, bytes) {
  writeTree(guest.path('/'), {
    [SMALL_QUOTA]: `ETCD_QUOTA_BACKEND_BYTES=${bytes}\n`,
    '/etc/systemd/system/etcd.service.d/small.conf': `[Service]\nEnvironmentFile=-${SMALL_QUOTA}\n`,
  });
  await guest.run('systemctl', 'daemon-reload');
  await guest.run('systemctl', 'restart', 'etcd');
  await until('etcd', () => etcdctl(guest, 'get', 'nothing', '--write-out=json'));
}

/** etcd keeps its small quota until it next starts. */
export const allowFullQuota = (guest) => guest.run('rm', SMALL_QUOTA);

/** Writes so many MiB below `/filler/`. */
export function fill(guest, mebibytes) {
  const put = `head -c ${MIB / 2} /dev/zero | tr '\\0' x | ${ETCDCTL.join(' ')} put /filler/$n`;
  return guest.run('bash', '-c', `for ((n = 0; n < ${mebibytes * 2}; n++)); do ${put} || exit; done`);
}
