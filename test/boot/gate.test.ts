import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { writeTree } from '../../lib/rehearsal/machine/machine-image';
import { run } from '../../lib/rehearsal/processes';
import {
  admin,
  consoleSays,
  deployed,
  firstInstance,
  journal,
  objectOf,
  restarts,
  startRehearsal,
  synthesize,
  unitProperty,
  until,
} from './lab';

const KUBECONFIG = '/etc/kubernetes/authn.config';
const KUBECONFIG_KEY = 'v1/nodes/masters/live/master-0/webhook';

const STOCK_KUBELET = `[Unit]
Wants=network-online.target
After=network-online.target
[Service]
ExecStart=/usr/bin/touch /stock-kubelet-ran
[Install]
WantedBy=multi-user.target
`;

// It kills the seeder once, after some folders have been installed and before the others are.
const DEADLY_MV = `#!/bin/sh
if [ "$1" = -fZt ]; then
  echo >>/moves
  if [ "$(wc -l </moves)" = 8 ]; then systemctl kill --signal=KILL kubeseed-seed.service; sleep 5; fi
fi
exec /usr/bin/mv "$@"
`;

let rehearsal, stack, guest, creation, manifestKey;

function enable(layer, ...units) {
  const wants = join(layer, 'etc/systemd/system/multi-user.target.wants');
  mkdirSync(wants, { recursive: true });
  for (const unit of units) symlinkSync(`../${unit}`, join(wants, unit));
}

beforeAll(async () => {
  rehearsal = await startRehearsal();
  const layer = join(rehearsal.folder, 'stock');
  writeTree(layer, { 'etc/systemd/system/kubelet.service': STOCK_KUBELET, 'usr/local/bin/mv': DEADLY_MV });
  chmodSync(join(layer, 'usr/local/bin/mv'), 0o755);
  enable(layer, 'kubelet.service');

  rehearsal.ec2.beforeLaunch = (request) => {
    rehearsal.s3.fault = (key) => (key.includes('/revisions/') ? 500 : undefined);
    return request;
  };
  const assembly = synthesize(rehearsal, {
    masters: { count: 1, image: rehearsal.ec2.registerImage([layer, ...rehearsal.image]) },
    // With the whole folder mounted, as is usual, a missing file reaches the API server instead of stopping kubelet's mount.
    apiServer: { mounts: [{ path: '/etc/kubernetes' }] },
  });
  creation = rehearsal.deploy(assembly);
  ({ guest } = await Promise.race([firstInstance(rehearsal), creation]));
  manifestKey = await objectOf(rehearsal, '/etc/kubernetes/manifests/kube-apiserver.yaml');
});

afterAll(() => rehearsal?.stop());

describe('on an image whose kubelet is enabled', () => {
  async function expectKubeletDownAndNothingInstalled() {
    expect(await unitProperty(guest, 'kubelet', 'SubState')).toBe('start-pre');
    expect(await unitProperty(guest, 'kubelet', 'ExecMainPID')).toBe('0');
    expect(
      ['/stock-kubelet-ran', '/etc/kubernetes', '/usr/local/bin/kubelet'].filter((path) =>
        existsSync(guest.path(path)),
      ),
    ).toEqual([]);
  }

  test.each([
    ['answers 500', 500, /assignments\/rollout.json did not download: .*500/],
    ['answers 403', 403, /assignments\/rollout.json did not download: .*403/],
    ['does not answer', 'silence', /assignments\/rollout.json did not download: Operation too slow/],
  ])('kubelet stays down while S3 %s', async (_, fault, message) => {
    rehearsal.s3.fault = () => fault;
    await consoleSays(guest, message);
    await expectKubeletDownAndNothingInstalled();
  });

  test.each([
    ['corrupt', 'kubeconfig', /master-0\/webhook is corrupt/],
    ['cut-off', 'kubeconfig', /master-0\/webhook did not download/],
    ['corrupt', 'manifest', /\/etc\/kubernetes\/manifests\/kube-apiserver.yaml is corrupt/],
    ['cut-off', 'manifest', /\/etc\/kubernetes\/manifests\/kube-apiserver.yaml did not download/],
  ])('a %s %s is named, and nothing is installed', async (fault, file, message) => {
    const faulty = file === 'kubeconfig' ? KUBECONFIG_KEY : manifestKey;
    rehearsal.s3.fault = (key) => (key === faulty ? fault : undefined);
    await consoleSays(guest, message);
    await expectKubeletDownAndNothingInstalled();
  });

  test('once S3 recovers the node comes up by itself, although the seeder is killed midway', async () => {
    rehearsal.s3.fault = undefined;
    stack = await deployed(rehearsal, creation);
    expect(await journal(guest, '--unit=kubeseed-seed')).toContain('status=9/KILL');
    expect(readFileSync(guest.path('/moves'), 'utf8').length).toBeGreaterThan(8);
    expect(Object.values(restarts(guest))).toEqual([0, 0, 0, 0]);
    expect(await admin(stack, 'auth', 'can-i', '*', '*')).toBe('yes\n');
  });

  test("kubelet's first start came after the seed", async () => {
    const time = async (unit, property) => Number(await unitProperty(guest, unit, `${property}TimestampMonotonic`));
    expect(existsSync(guest.path('/stock-kubelet-ran'))).toBe(false);
    expect(await unitProperty(guest, 'kubelet', 'NRestarts')).toBe('0');
    expect(await time('kubelet', 'ExecMainStart')).toBeGreaterThan(await time('kubeseed-seed', 'ExecMainExit'));
  });
});

describe('on an image that has everything but the webhook kubeconfig, which comes late', () => {
  let imageId;

  beforeAll(async () => {
    const layer = join(rehearsal.folder, 'baked');
    mkdirSync(layer);
    const folders = [
      'etc/kubernetes',
      'etc/kubeseed/agent.json',
      'etc/kubeseed/members.json',
      'etc/containerd',
      'srv',
      'opt',
      'usr/local',
      'var/lib/kubeseed/images',
      'var/lib/kubelet/config.yaml',
    ];
    const units = ['kubelet', 'containerd', 'etcd'].map((name) => `${name}.service`);
    const paths = [...folders, ...units.map((unit) => `etc/systemd/system/${unit}`)];
    await run(['cp', '--archive', '--parents', ...paths, layer], { cwd: guest.path('/') });
    await run([
      'rm',
      join(layer, KUBECONFIG),
      join(layer, 'etc/kubernetes/kubelet.conf'),
      join(layer, 'usr/local/bin/mv'),
    ]);
    enable(layer, ...units);
    imageId = rehearsal.ec2.registerImage([layer, ...rehearsal.image]);
  });

  /** Boots the image with the kubeconfig held back for 25 s, or until the API server has crashed. */
  async function bootWithLateKubeconfig(changeUserData) {
    rehearsal.s3.fault = (key) => (key === KUBECONFIG_KEY ? 500 : undefined);
    rehearsal.ec2.beforeLaunch = (request) => ({ ...request, imageId, userData: changeUserData(request.userData) });
    const instance = await rehearsal.autoScaling.groups[0].replace();
    await until('a crash', () => restarts(instance.guest)['kube-apiserver'] > 0, 25).catch(() => undefined);
    rehearsal.s3.fault = undefined;
    return instance;
  }

  test('the API server never crashes, and nothing that the image holds is downloaded', async () => {
    const { id, guest } = await bootWithLateKubeconfig((userData) => userData);
    await consoleSays(guest, /the node is ready/);
    expect(restarts(guest)['kube-apiserver']).toBe(0);
    expect(
      rehearsal.s3.reads.filter(({ key, caller }) => caller.sessionName === id && key.includes('/artifacts/')),
    ).toEqual([]);
  });

  test('the control: with the gate taken out, it does crash', async () => {
    const { guest } = await bootWithLateKubeconfig((userData) => userData.replace(/^GATED_UNITS=.*$/m, 'GATED_UNITS='));
    expect(restarts(guest)['kube-apiserver']).toBeGreaterThan(0);
    expect(readFileSync(guest.path('/var/log/kubernetes/kube-apiserver/kube-apiserver.log'), 'utf8')).toContain(
      `${KUBECONFIG}: no such file or directory`,
    );
  });
});
