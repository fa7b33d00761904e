/** Takes a running node from one staged revision to another. */
import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe } from '../../aws/errors';
import { retryFor } from '../../aws/retry';
import { PATHS } from '../../protocol/conventions';
import type { PodReader } from '../../protocol/programs';
import { removeContainersOf, stopContainersOf } from '../containers';
import { podUids } from '../logs';
import { readConfig, run, seeder } from '../node';
import type { Changes } from './changes';
import { updateRegistration } from './registration';

/** This unit runs the switch, so it is not restarted with the others. It exits by itself afterwards. */
const FOLLOWER = 'kubeseed-follower.service';
const KUBELET = 'kubelet.service';
const CLEAN_UP_MS = 8000;
const AUTHENTICATOR = 'aws-iam-authenticator';
/** The units that a switch waits for. As in a boot, nothing waits for the user's units. */
const OURS = /^(kubeseed-.*|kubelet\.service|etcd\.service|containerd\.service)$/;
/**
 * kubelet refuses to start if these files were written under another CPU or memory policy. A new machine has none, so
 * they can go.
 */
const CHECKPOINTS = ['/var/lib/kubelet/cpu_manager_state', '/var/lib/kubelet/memory_manager_state'];

/**
 * Installs a staged revision and restarts what has changed. It throws the failing component's own error unless the node
 * is healthy within `seconds`. It needs no S3.
 */
export async function apply(changes: Changes, seconds: number): Promise<void> {
  // The authenticator comes last, or a stopping API server would answer 401.
  const cleanedUp = [
    ...(await Promise.all(changes.pods.filter(({ name }) => name !== AUTHENTICATOR).map(stopPod))),
    ...(await Promise.all(changes.pods.filter(({ name }) => name === AUTHENTICATOR).map(stopPod))),
  ];
  await systemctl(['stop'], changes.stop).catch(log);

  await seeder('switch', changes.digest);
  const restart = changes.restart.filter((unit) => unit !== FOLLOWER);
  if (restart.includes(KUBELET)) for (const file of CHECKPOINTS) rmSync(file, { force: true });
  await run('systemctl', 'daemon-reload');
  await systemctl(['--no-block', 'restart'], restart);
  await systemctl(['--no-block', 'try-restart'], changes.restartIfRunning);
  if (cleanedUp.includes(false) && !restart.includes(KUBELET)) await makeKubeletForget();

  const awaited = restart.filter((unit) => OURS.test(unit));
  await run(PATHS.agentRuntime, PATHS.agentScript, 'verify', String(seconds), ...awaited).catch((error: unknown) => {
    throw new Error((error as Error).message.replace(`${PATHS.agentRuntime}: `, ''));
  });
  await retryFor(
    30_000,
    () => true,
    () => updateRegistration(readConfig().api, changes.node),
  );
}

/**
 * Stops a static pod, and tells whether kubelet has cleaned up after it. The manifest is removed, so that kubelet does
 * not start the pod again before all of the new files are in place.
 */
async function stopPod({ name, namespace, manifest }: PodReader): Promise<boolean> {
  rmSync(manifest, { force: true });
  // The authenticator is removed, since it may ignore a signal. A failure is only logged: when a switch is being
  // undone, containerd may be what is broken.
  await (name === AUTHENTICATOR ? removeContainersOf : stopContainersOf)(name, namespace).catch(log);
  return untilCleanedUp(podUids(name, namespace));
}

/**
 * kubelet starts a static pod only once it has cleaned up after the last of that name, and looks again only after ten
 * seconds. The pod's cgroup is the last thing that it removes.
 */
async function untilCleanedUp(uids: string[]): Promise<boolean> {
  if (uids.length === 0) return true;
  const slices = uids.map((uid) => `kubepods*pod${uid}.slice`);
  for (const end = Date.now() + CLEAN_UP_MS; Date.now() < end; await sleep(100))
    if (!(await run('systemctl', 'list-units', '--no-legend', '--state=active', ...slices))) return true;
  return false;
}

/**
 * Until kubelet has heard from its API server, it lets go of no pod, and so would never start that server's successor.
 * A new kubelet knows nothing of the old pod. See https://github.com/kubernetes/kubernetes/issues/116880.
 */
async function makeKubeletForget(): Promise<void> {
  console.log('kubeseed: kubelet is restarted, since it holds on to a pod that has stopped');
  await systemctl(['--no-block', 'try-restart'], [KUBELET]);
}

async function systemctl(words: string[], units: readonly string[]): Promise<void> {
  if (units.length > 0) await run('systemctl', ...words, '--', ...units);
}

function log(error: unknown): void {
  console.log(`kubeseed: while switching: ${describe(error)}`);
}
