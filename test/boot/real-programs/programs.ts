/** How each program is started by itself on a bare node, and how one knows that it has got through its start. */
import { rmSync } from 'node:fs';
import { formatFlag } from '../../../lib/plan/flags';

export const ADDRESS = '10.0.0.4';

const PKI = '/etc/kubernetes/pki';
const AS_ADMIN = ['--cert', `${PKI}/admin/client.crt`, '--key', `${PKI}/admin/client.key`];
const AS_ETCD = ['--cert', `${PKI}/etcd/server.crt`, '--key', `${PKI}/etcd/server.key`];
const API = 'https://127.0.0.1:6443';
const BENEATH_CONTROLLERS = ['etcd', 'kube-apiserver'];

const curl = (guest, ...args) => guest.run('curl', '--silent', '--insecure', '--max-time', '5', ...args);
const answers = (guest, ...args) => curl(guest, '--fail', ...args).then(() => true);
const remove = (guest, ...paths) => paths.forEach((path) => rmSync(guest.path(path), { recursive: true, force: true }));

const planned =
  (name, option) =>
  ({ programs, spec }) => ({
    words: programs.find((one) => one.name === name).flags.map(formatFlag),
    env: spec[option]?.env,
  });

/** The last one to be tried was killed, and its lease would have to run out. */
const freeLease = (name) => (guest) =>
  curl(
    guest,
    ...AS_ADMIN,
    '--request',
    'DELETE',
    `${API}/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/${name}`,
  );

export const PROGRAMS = {
  etcd: {
    needs: [],
    command(node) {
      const { words, env } = planned('etcd', 'etcd')(node);
      return { words, env: { ...env, ETCD_INITIAL_CLUSTER: `master-0=https://${ADDRESS}:2380` } };
    },
    prepare: (guest) => remove(guest, '/var/lib/etcd/data'),
    isReady: (guest) => answers(guest, ...AS_ETCD, 'https://127.0.0.1:2379/health'),
  },
  'kube-apiserver': {
    needs: ['etcd'],
    command: planned('kube-apiserver', 'apiServer'),
    isReady: (guest) => answers(guest, `${API}/readyz`),
  },
  'kube-controller-manager': {
    needs: BENEATH_CONTROLLERS,
    command: planned('kube-controller-manager', 'controllerManager'),
    prepare: freeLease('kube-controller-manager'),
    // Its controllers' checks are added together, once it has won its election and started them all.
    isReady: async (guest) => /-controller ok/.test(await curl(guest, 'https://127.0.0.1:10257/healthz?verbose')),
  },
  'kube-scheduler': {
    needs: BENEATH_CONTROLLERS,
    command: planned('kube-scheduler', 'scheduler'),
    prepare: freeLease('kube-scheduler'),
    isReady: (_, log) => /successfully acquired lease/i.test(log),
  },
  kubelet: {
    needs: [],
    command: planned('kubelet', 'kubelet'),
    prepare: (guest) => remove(guest, '/var/lib/kubelet/cpu_manager_state', '/var/lib/kubelet/memory_manager_state'),
    // It answers its health check before it has set up the cgroups, which can still end it.
    isReady: (_, log) => log.includes('Eviction manager: starting control loop'),
  },
  'kube-proxy': {
    needs: BENEATH_CONTROLLERS,
    command: ({ spec }) => ({
      words: Object.entries({
        kubeconfig: '/etc/kubernetes/admin.conf',
        'cluster-cidr': spec.network.podCidr,
        'hostname-override': 'bare',
        // The size of the connection table is a setting of the host's.
        'conntrack-max-per-core': 0,
        ...spec.addons.kubeProxy?.flags,
      }).map(([name, value]) => formatFlag({ name, value })),
    }),
    prepare(guest) {
      const node = {
        metadata: { name: 'bare' },
        spec: { podCIDR: '100.96.0.0/24' },
        status: { addresses: [{ type: 'InternalIP', address: ADDRESS }] },
      };
      return curl(guest, ...AS_ADMIN, '--json', JSON.stringify(node), `${API}/api/v1/nodes`);
    },
    isReady: (_, log) => /Caches are synced.*endpoint slice config/.test(log),
  },
};
