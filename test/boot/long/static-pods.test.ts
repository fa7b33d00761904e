import { copyFileSync, mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { Guest } from '../../../lib/rehearsal/machine/guest';
import { ec2Image, writeTree } from '../../../lib/rehearsal/machine/machine-image';
import { Network } from '../../../lib/rehearsal/machine/network';
import { until } from '../../../lib/rehearsal/processes';
import { sealedWorkspace } from '../../../lib/rehearsal/seal';
import { installTools, KUBERNETES_VERSIONS } from '../../../lib/rehearsal/tools';
import { kubernetesPrograms } from '../../../lib/rehearsal/tools/packages';
import { olderSystem } from '../../../scripts/programs';
import { DOUBTFUL_PODS, INVALID_PODS, VALID_PODS } from '../../support/pod-cases';

const CASES = [
  ...INVALID_PODS.map(([, pod]) => ['skips', pod]),
  ...[...VALID_PODS, ...DOUBTFUL_PODS.map(([, pod]) => pod)].map((pod) => ['takes', pod]),
].map(([verdict, pod], index) => [verdict, JSON.stringify(pod), `pods/${index}.json`]);

const FLAGS =
  '--pod-manifest-path=/pods --cgroups-per-qos=false --enforce-node-allocatable= --fail-swap-on=false --v=2';

const folder = mkdtempSync(join(sealedWorkspace(), 'pods-'));
const network = new Network(folder, () => []);
let guest;

// kubelet changes its machine as it starts, so it gets a guest. The guest has no images, so no pod runs.
beforeAll(async () => {
  const tools = await installTools();
  const layer = join(folder, 'layer');
  writeTree(layer, {
    'etc/cloud/cloud-init.disabled': '',
    ...Object.fromEntries(CASES.map(([, pod, path]) => [path, pod])),
  });
  mkdirSync(join(layer, 'opt'));
  for (const version of KUBERNETES_VERSIONS)
    copyFileSync(join(await kubernetesPrograms(version), 'kubelet'), join(layer, 'opt', version));

  const base = ec2Image(join(await olderSystem(), 'root'), join(folder, 'older'), tools.authority.certificate);
  await network.start(tools);
  const addresses = { address: '10.0.0.4', vpcCidr: '10.0.0.0/16' };
  guest = new Guest({ folder: join(folder, 'guest'), image: [layer, ...base], network, ...addresses });
  await guest.powerOn();
  await guest.run('systemctl', 'start', 'containerd');
});

afterAll(async () => {
  await guest?.powerOff();
  await network.stop();
});

describe.each(KUBERNETES_VERSIONS)('the real kubelet %s', (version) => {
  let log;

  beforeAll(async () => {
    const unit = `kubelet-${version}.service`;
    await until('systemd', () =>
      guest.run('systemd-run', `--unit=${unit}`, `/opt/${version}`, ...FLAGS.split(' ')).then(() => true),
    );
    log = await until(
      'kubelet to read its folder',
      async () => {
        const text = await guest.run('journalctl', '--output=cat', `--unit=${unit}`);
        if (!text.includes('"SyncLoop ADD" source="file"')) throw new Error(text.slice(-2000));
        return text;
      },
      60,
    );
    await guest.run('systemctl', 'stop', unit);
  });

  test.each(CASES)('%s %s', (verdict, _, path) => {
    const complaint = log.split('\n').find((line) => line.includes('Could not process') && line.includes(`"/${path}"`));
    expect(complaint).toEqual(verdict === 'skips' ? expect.any(String) : undefined);
  });
});
