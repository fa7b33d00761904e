import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import { deploy, restarts, startRehearsal, tokenFor, until, whoami } from '../lab';
import { BRIDGE, get, tryPod } from '../pods';
import { masterIds } from '../traffic';

const addon = (text) => ({
  'motd.yaml': stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'motd' }, data: { text } }),
});
const OPTIONS = {
  masters: { count: 3 },
  workers: [{ name: 'general' }],
  files: [BRIDGE],
  addons: { manifests: ['motd.yaml'] },
};

let rehearsal, stack, original;

beforeAll(async () => {
  rehearsal = await startRehearsal();
  rehearsal.ec2.beforeLaunch = async (request) => {
    if ([1, 2].includes(rehearsal.ec2.instances.length)) await sleep(45_000);
    return request;
  };
  stack = await deploy(rehearsal, OPTIONS, addon('first'));
  original = [...rehearsal.ec2.instances];
});

afterAll(() => rehearsal?.stop());

test('three masters launched 45 s apart, and a worker, come up with zero restarts and run a pod', async () => {
  expect(await tryPod(stack, 'probe')).toEqual({ node: original[3].id, log: 'hello\n', clusterIp: 'ok' });
  const counts = original.flatMap(({ guest }) => Object.values(restarts(guest)));
  expect(counts.length).toBeGreaterThan(12);
  expect(counts.filter(Boolean)).toEqual([]);
});

test('a deploy with no change rolls nothing', async () => {
  await deploy(rehearsal, OPTIONS, addon('first'));
  expect(rehearsal.ec2.instances).toEqual(original);
});

test('a new worker group, IAM mapping and add-on take effect, and roll no master', async () => {
  const roleArn = 'arn:aws:iam::111122223333:role/Newcomer';
  const masters = masterIds(rehearsal);
  const workers = [
    ...OPTIONS.workers,
    { name: 'older', kubernetesVersion: '1.33.4', kubelet: rehearsal.tools.optionsFor('1.33.4').artifacts.kubelet },
  ];
  await deploy(
    rehearsal,
    { ...OPTIONS, workers, authentication: { mapRoles: [{ roleArn, username: 'newcomer' }] } },
    addon('second'),
  );

  expect(masterIds(rehearsal)).toEqual(masters);
  const node = await until('the Node', () => get(stack, 'node', rehearsal.ec2.instances[4].id));
  expect(node.status.nodeInfo.kubeletVersion).toBe('v1.33.4');
  await until('the add-on', async () => (await get(stack, 'configmap', 'motd')).data.text === 'second');
  for (const { address } of original.slice(0, 3)) {
    const user = await until('the login', async () =>
      whoami(stack, await tokenFor(rehearsal, roleArn), `--server=https://${address}:6443`),
    );
    expect(user.username).toBe('newcomer');
  }
});
