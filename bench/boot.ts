/** From the start of a guest's systemd to the first IAM login at its API server. Every boot founds a new cluster. */
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { call } from '../lib/agent/http';
import { iamToken } from '../lib/agent/iam-token';
import { PORTS } from '../lib/protocol/conventions';
import type { Instance, LaunchRequest } from '../lib/rehearsal/aws/ec2';
import { run, until } from '../lib/rehearsal/processes';
import { Rehearsal } from '../lib/rehearsal/rehearsal';
import { REGION, STS_URL } from '../lib/rehearsal/site';
import type { Stack } from '../lib/rehearsal/stack/stack';
import { installTools } from '../lib/rehearsal/tools';
import { bakeDisks } from './disks';
import { medians, type Row } from './measure';
import { synthesizeFor } from './projects';
import { withKubeadm, withoutSeeder } from './rivals';

const ROUNDS = 5;
const POLL_MS = 100;
const PATIENCE_MS = 120_000;

export async function benchBoot(): Promise<Row[]> {
  const rehearsal = await Rehearsal.start(await installTools());
  // One boot follows another on the same address.
  rehearsal.harshness.interfaceLingerSeconds = 0;
  const stack = await deployOneMaster(rehearsal);
  const master = await until('the master', () => rehearsal.ec2.instances[0]);
  const disks = await bakeDisks(rehearsal, master);

  const boot = (changes: Partial<LaunchRequest>) => () => timeBoot(rehearsal, stack, { ...master, ...changes });
  const { kubeadm, loaded, baked, empty } = await medians(ROUNDS, {
    kubeadm: boot({ imageId: disks.loaded, userData: withKubeadm() }),
    loaded: boot({ imageId: disks.loaded, userData: withoutSeeder(disks.units) }),
    baked: boot({ imageId: disks.baked }),
    empty: boot({}),
  });
  await rehearsal.stop();
  return [
    ['boot with binaries and images / kubeadm', baked.login, kubeadm.login, 0.45],
    ['the same / a fully loaded master', baked.login, loaded.login, 1.3],
    ['  its seed step / the whole', baked.seed, baked.login],
    ['boot from an empty disk / a fully loaded master', empty.login, loaded.login, 1.6],
    ['  its fetch and verification / the whole', empty.seed, empty.login],
    ['  its import and unpacking / the whole', empty.images, empty.login],
  ];
}

async function deployOneMaster(rehearsal: Rehearsal): Promise<Stack> {
  await rehearsal.deploy(synthesizeFor(rehearsal, { masters: { count: 1 } }));
  rehearsal.functions.stop();

  // A master founds a cluster only while its stack is being created.
  const stack = rehearsal.stack('kubeseed-bench');
  stack.events.push(...stack.events.filter(({ ResourceStatus }) => ResourceStatus === 'CREATE_IN_PROGRESS'));
  return stack;
}

async function timeBoot({ ec2, folder }: Rehearsal, stack: Stack, request: LaunchRequest) {
  for (const volume of ec2.volumes.values()) await ec2.wipeVolume(volume);
  // What the last boot wrote must not be flushed during this one.
  await run(['sync']);

  const instance = await ec2.launch(request);
  const login = (await firstLogin(stack, instance)) - instance.guest.startedAt;
  const figures = { login, ...stepsOf(instance) };
  await ec2.terminate(instance);
  await run(['rm', '-r', join(folder, instance.id)]);
  return figures;
}

/** Each try has a token of its own and waits for no other, since the API server backs off from a webhook that is down. */
async function firstLogin(stack: Stack, { address, guest }: Instance): Promise<number> {
  const review = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' };
  const url = `https://${address}:${PORTS.apiServer}/apis/${review.apiVersion}/selfsubjectreviews`;
  const logins: number[] = [];
  for (let attempt = 0; attempt < PATIENCE_MS / POLL_MS; attempt++) {
    if (logins.length > 0) return Math.min(...logins);
    const credentials = stack.rehearsal.iam.assumeRole(stack.output('AdminRoleArn'), `try-${attempt}`);
    const token = await iamToken('bench', { endpoint: STS_URL, region: REGION }, credentials);
    const headers = { authorization: `Bearer ${token}` };
    call(url, { method: 'POST', headers, rejectUnauthorized: false }, review).then(
      () => logins.push(Date.now()),
      () => undefined,
    );
    await sleep(POLL_MS);
  }
  throw new Error(`No login worked:\n${await guest.run('journalctl', '--no-pager', '--lines=60')}`);
}

function stepsOf({ guest }: Instance): { seed: number; images: number } {
  const file = (name: string) => guest.path(`/run/kubeseed/${name}`);
  // The rivals have no seeder.
  if (!existsSync(file('started'))) return { seed: 0, images: 0 };
  const { began, ended } = JSON.parse(readFileSync(file('steps/images'), 'utf8')) as { began: number; ended: number };
  return { seed: statSync(file('open')).mtimeMs - statSync(file('started')).mtimeMs, images: ended - began };
}
