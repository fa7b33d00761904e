import { readFileSync } from 'node:fs';
import { stringify } from 'yaml';
import { admin, deploy, startRehearsal, until } from '../lab';
import { get, TOOLBOX } from '../pods';

const ADMISSION = {
  apiVersion: 'apiserver.config.k8s.io/v1',
  kind: 'AdmissionConfiguration',
  plugins: [
    {
      name: 'PodSecurity',
      configuration: {
        apiVersion: 'pod-security.admission.config.k8s.io/v1',
        kind: 'PodSecurityConfiguration',
        defaults: { enforce: 'restricted' },
      },
    },
  ],
};

let rehearsal, stack, master;

beforeAll(async () => {
  rehearsal = await startRehearsal();
  const options = {
    apiServer: { flags: { 'admission-control-config-file': '/etc/team/admission.yaml' } },
    files: [{ path: '/etc/team/admission.yaml', content: stringify(ADMISSION) }],
    kubelet: { configFile: 'kubelet.yaml' },
    addons: { ...rehearsal.tools.optionsFor().addons, podNetwork: 'flannel', coreDns: { enabled: true } },
  };
  stack = await deploy(rehearsal, options, { 'kubelet.yaml': 'protectKernelDefaults: true\n' });
  [master] = rehearsal.ec2.instances;
});
afterAll(() => rehearsal?.stop());

test('kubelet runs with protectKernelDefaults, and the inotify limits are raised', async () => {
  const { kubeletconfig } = JSON.parse(await admin(stack, 'get', `--raw=/api/v1/nodes/${master.id}/proxy/configz`));
  expect(kubeletconfig.protectKernelDefaults).toBe(true);
  const limit = (name) => parseInt(readFileSync(master.guest.path(`/proc/sys/fs/inotify/max_user_${name}`), 'utf8'));
  expect([limit('instances'), limit('watches')]).toEqual([8192, 524_288]);
});

test('pods cannot have what is reserved for the system, kubelet and etcd', async () => {
  const { capacity, allocatable } = (await get(stack, 'node', master.id)).status;
  expect(1000 * Number(capacity.cpu) - parseInt(allocatable.cpu)).toBe(200);
  // kubelet's own threshold for evictions is 100 MiB.
  expect((parseInt(capacity.memory) - parseInt(allocatable.memory)) / 1024).toBe(1280 + 100);
});

test("our add-ons run under a PodSecurity default that refuses a user's ordinary pod", async () => {
  const ready = async () => {
    const { items } = await get(stack, 'pods', '--namespace=kube-system', '--selector=k8s-app');
    const pods = items.filter(({ status }) => status.containerStatuses?.every((container) => container.ready));
    return pods.map(({ metadata }) => metadata.labels['k8s-app']).sort();
  };
  await until('three add-ons', async () => (await ready()).length >= 3, 240);
  expect(await ready()).toEqual(['flannel', 'kube-dns', 'kube-proxy']);
  await expect(admin(stack, 'run', 'plain', `--image=${TOOLBOX}`)).rejects.toThrow('violates PodSecurity "restricted');
});

test("CoreDNS's second replica waits for a second node", async () => {
  const { items } = await get(stack, 'pods', '--namespace=kube-system', '--selector=k8s-app=kube-dns');
  expect(items.map(({ spec }) => spec.nodeName).sort()).toEqual([master.id, undefined]);
});
