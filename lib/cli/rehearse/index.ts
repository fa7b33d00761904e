/** The part of `kubeseed rehearse` that runs outside the seal: it synthesizes, fetches the programs, and cleans up. */
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { relay } from '../../rehearsal/processes';
import { runSealed } from '../../rehearsal/seal';
import { readAssembly } from '../../rehearsal/stack/assembly';
import { shapeIn } from '../../rehearsal/stand-ins';
import { installTools } from '../../rehearsal/tools';
import { hostProblems } from '../../rehearsal/tools/host';
import { builtPath } from '../../spec/assets';
import { inScratchFolder } from '../../store/scratch';
import { Failure } from '../failure';
import { isFolder, loadPlan } from '../load';
import { synthesize } from '../synthesize';
import type { SealedRun } from './sealed';

export interface RehearseOptions {
  readonly keep?: boolean;
  /** In seconds. */
  readonly timeout: number;
}

export async function rehearse(file: string, { keep, timeout }: RehearseOptions): Promise<void> {
  const isAssembly = isFolder(file);
  if (isAssembly) expectCluster(file);
  else loadPlan(file);
  const problems = await hostProblems();
  if (problems.length > 0) throw new Failure(['This machine cannot rehearse. It needs:', ...problems].join('\n  '));

  // Ctrl-C ends the program that is running, and this one lives on to clean up.
  const interrupted = new AbortController();
  process.on('SIGINT', () => interrupted.abort());
  await inScratchFolder(async (folder) => {
    await installTools();
    if (!isAssembly) console.error(`Synthesizing ${file}`);
    const assembly = isAssembly ? resolve(file) : await synthesize(file, folder);
    interrupted.signal.throwIfAborted();

    // This socket is the only way into the sealed namespaces. Nothing inside can start a connection through it.
    const socket = join(folder, 'api');
    const door = keep
      ? createServer(relay({ path: socket }))
          .listen(0, '127.0.0.1')
          .unref()
      : undefined;
    if (door) await once(door, 'listening');
    const access = door && {
      socket,
      port: (door.address() as AddressInfo).port,
      kubeconfig: join(folder, 'kubeconfig'),
    };

    const settings: SealedRun = { assembly, timeout, access };
    const code = await runSealed([process.execPath, builtPath('rehearse-sealed.js'), JSON.stringify(settings)]);
    // Ctrl-C is how a kept cluster is meant to end.
    if (code !== 0 && !(access && existsSync(access.kubeconfig))) throw new Failure();
  }).catch((error: unknown) => {
    throw new Failure(interrupted.signal.aborted ? 'Interrupted. Nothing is left running.' : (error as Error).message);
  });
}

function expectCluster(assembly: string): void {
  if (!existsSync(join(assembly, 'manifest.json')))
    throw new Failure(`${assembly} is not a cloud assembly. Give a cluster file, or the cdk.out of cdk synth.`);
  if (!shapeIn(readAssembly(assembly)))
    throw new Failure(`${assembly} has no ControlPlane. For one in a Stage, give that stage's assembly-NAME folder.`);
}
