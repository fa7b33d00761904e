/**
 * One flag of the API server changes on three masters: by a deploy, and by editing one manifest after another. Then all
 * keys are rotated.
 */
import { PATHS } from '../lib/protocol/conventions';
import { KEY_NAMES } from '../lib/protocol/keyring';
import type { Instance } from '../lib/rehearsal/aws/ec2';
import { until } from '../lib/rehearsal/processes';
import { Rehearsal } from '../lib/rehearsal/rehearsal';
import { installTools } from '../lib/rehearsal/tools';
import { medians, type Row } from './measure';
import { synthesizeFor } from './projects';

const ROUNDS = 3;

export async function benchRollout(): Promise<Row[]> {
  const rehearsal = await Rehearsal.start(await installTools());
  let hours = 1;
  let options = {};
  const nextAssembly = () => {
    options = { masters: { count: 3 }, apiServer: { flags: { 'event-ttl': `${hours++}h` } } };
    return synthesizeFor(rehearsal, options);
  };
  await rehearsal.deploy(nextAssembly());

  const timed = async (work: () => Promise<void>) => {
    await untilAllTakeTraffic(rehearsal);
    const started = Date.now();
    await work();
    return { ms: Date.now() - started };
  };
  const { byHand, deployed } = await medians(ROUNDS, {
    byHand: () =>
      timed(async () => {
        for (const master of rehearsal.ec2.instances) await editByHand(master, `${hours++}h`);
      }),
    deployed: () => {
      const assembly = nextAssembly();
      return timed(() => rehearsal.deploy(assembly));
    },
  });

  let rotationMs = 0;
  for (const dropOld of [false, true]) {
    const rotation = Object.fromEntries(KEY_NAMES.map((name) => [name, { generation: 2, dropOld }]));
    const assembly = synthesizeFor(rehearsal, { ...options, rotation });
    rotationMs += (await timed(() => rehearsal.deploy(assembly))).ms;
  }
  await rehearsal.stop();
  return [
    ['a flag change on three masters / editing their manifests by hand', deployed.ms, byHand.ms, 1.5],
    ['rotating all five keys, with dropOld / a flag change', rotationMs, deployed.ms],
  ];
}

async function editByHand({ guest }: Instance, ttl: string): Promise<void> {
  // Not sed -i, whose draft in the same folder kubelet would take for a pod.
  const edit = `sed 's/--event-ttl=.*/--event-ttl=${ttl}/' "$0" >/etc/kubernetes/edited && mv /etc/kubernetes/edited "$0"`;
  await guest.run('sh', '-c', edit, `${PATHS.manifests}/kube-apiserver.yaml`);
  await until('the new API server', () => guest.run('pgrep', '--full', `kube-apiserver .*--event-ttl=${ttl}`));
  const kubectl = [PATHS.kubectl, `--kubeconfig=${PATHS.adminKubeconfig}`];
  await until('/readyz', () => guest.run(...kubectl, 'get', '--raw=/readyz'));
}

async function untilAllTakeTraffic({ loadBalancers }: Rehearsal): Promise<void> {
  const [group = ''] = loadBalancers.groups.keys();
  await until('three healthy masters', async () => Object.values(await loadBalancers.health(group)).every(Boolean));
}
