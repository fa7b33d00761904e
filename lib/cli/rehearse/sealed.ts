/** The part of `kubeseed rehearse` that runs inside the seal. When it exits, the kernel ends all that it started. */
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe } from '../../aws/errors';
import { kubeconfig } from '../../plan/kubeconfig';
import { preview } from '../../protocol/content';
import { PATHS, PORTS } from '../../protocol/conventions';
import { relay } from '../../rehearsal/processes';
import { Rehearsal } from '../../rehearsal/rehearsal';
import { REGISTRY_HOST } from '../../rehearsal/site';
import { readAssembly } from '../../rehearsal/stack/assembly';
import { shapeIn, withStandIns } from '../../rehearsal/stand-ins';
import { installTools } from '../../rehearsal/tools';
import { required } from '../../required';
import { latestBoots } from '../../store/boots';
import { failureLines, timeline } from '../boots';
import { printable } from '../table';
import { showProgress } from './progress';

export interface SealedRun {
  readonly assembly: string;
  readonly timeout: number;
  /** With it, the cluster is kept. What connects to `port` outside arrives at `socket`. */
  readonly access?: { readonly socket: string; readonly port: number; readonly kubeconfig: string };
}

async function main({ assembly, timeout, access }: SealedRun): Promise<number> {
  const given = readAssembly(assembly);
  const [shape, tools] = [shapeIn(given), await installTools()];
  if (!shape) throw new Error(`${assembly} has no ControlPlane`);
  const rehearsal = await Rehearsal.start(tools);
  const { stacks, notes } = withStandIns(given, shape, rehearsal);
  console.log(['Substituted', ...notes].join('\n  '));

  rehearsal.ec2.beforeLaunch = (request) => ({
    ...request,
    userData: request.userData.replace(/^BOOT_SECONDS=.*/m, `BOOT_SECONDS=${timeout}`),
  });
  const stopProgress = showProgress(rehearsal);
  const failure = await rehearsal.deployStacks(stacks).then(
    () => undefined,
    (error: unknown) => (error as Error).message,
  );
  // A node that is ready signals and writes its record side by side.
  await sleep(1000);
  stopProgress();

  console.log(printable(await report(rehearsal, shape.Name, failure)));
  if (failure) return 1;
  if (access) await keep(rehearsal, access);
  return 0;
}

async function report(rehearsal: Rehearsal, name: string, failure?: string): Promise<string> {
  const boots = (await Promise.all(rehearsal.s3.stores().map((store) => latestBoots(store, Infinity)))).flat();
  const lines = boots.map((boot) => `  ${rehearsal.ec2.nameOf(boot.instance)} ${boot.instance}: ${timeline(boot)}`);
  const images = rehearsal.tools.images.map((image) => `  ${REGISTRY_HOST}/${image}`);
  const failed = boots.find(({ outcome }) => outcome === 'failed');
  const verdict = failure
    ? [...(failed ? failureLines(failed) : [failure]), '', `FAILED: ${name} does not boot.`]
    : ['Pods can use only these images', ...images, '', `PASSED: ${name} boots, and every node reports ready.`];
  return ['', ...(boots.length > 0 ? ['Timeline, from the start of user data', ...lines, ''] : []), ...verdict].join(
    '\n',
  );
}

async function keep({ ec2 }: Rehearsal, access: NonNullable<SealedRun['access']>): Promise<void> {
  const [master] = ec2.instances;
  if (!master) return;
  const data = (name: string) => readFileSync(master.guest.path(`${PATHS.pki}/${name}`), 'base64');
  const content = kubeconfig(
    { server: `https://127.0.0.1:${access.port}`, 'certificate-authority-data': data('ca.crt') },
    { 'client-certificate-data': data('admin/client.crt'), 'client-key-data': data('admin/client.key') },
  );
  const server = createServer(relay({ host: master.address, port: PORTS.apiServer })).listen(access.socket);
  await once(server, 'listening');
  writeFileSync(access.kubeconfig, preview(content), { mode: 0o600 });
  console.log(`\nIt stays up until Ctrl-C. As root:\n  kubectl --kubeconfig ${access.kubeconfig} get nodes`);
  await once(server, 'close');
}

main(JSON.parse(required(process.argv[2], 'The argument that describes the run')) as SealedRun).then(
  (code) => process.exit(code),
  (error: unknown) => {
    console.error(`The rehearsal could not run: ${describe(error)}`);
    process.exit(1);
  },
);
