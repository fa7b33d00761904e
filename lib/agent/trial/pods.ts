/** Gets a static pod ready to start in a root of its own, where it sees only its image and what its manifest mounts. */
import { existsSync, mkdirSync } from 'node:fs';
import { fact } from '../node';
import { unpackImage } from './images';
import { mountKernel } from './isolation';
import { commandOfPod, mountsOf, type Pod } from './manifest';
import { bind } from './mounts';
import { accepts, get } from './probes';
import type { Launch } from './process';
import { SCRATCH } from './protocol';

/** How long the controller manager may serve without listing its controllers. */
const CONTROLLERS_MS = 10_000;
const CONTROLLER_MANAGER = 'kube-controller-manager';
/**
 * In an empty cluster the controller manager creates an account for each controller, which takes seconds at its usual
 * request rate.
 */
const HASTE = ['--kube-api-qps=500', '--kube-api-burst=500'];

export async function preparePod(name: string, pod: Pod, archive: string): Promise<Launch> {
  if (!existsSync(archive)) throw new Error('its image is not mirrored, and the node does not hold it');
  const root = `${SCRATCH}/${name}`;
  const image = await unpackImage(archive, root);
  await mountKernel(root);
  if (existsSync('/etc/hosts')) await bind('/etc/hosts', `${root}/etc/hosts`, 'ro');
  for (const { path, type, mountPath, readOnly } of mountsOf(pod)) {
    if (type === 'DirectoryOrCreate') mkdirSync(path, { recursive: true });
    // A missing path may be created by one of the user's units, or lie on another file system.
    if (!existsSync(path)) throw new Error(`it mounts ${path}, which a trial does not have`);
    await bind(path, root + mountPath, readOnly ? 'ro' : 'rw');
  }

  // Ours come first, so that the revision's own values win and are judged.
  const [container] = pod.containers;
  const args = [...(name === CONTROLLER_MANAGER ? HASTE : []), ...(container.args ?? [])];
  const { words, env } = commandOfPod({ ...pod, containers: [{ ...container, args }] }, image, fact('ADDRESS'));
  const { runAsUser, runAsGroup } = pod.securityContext;
  const place = [
    `--root=${root}`,
    `--wd=/${image.WorkingDir ?? ''}`,
    `--setuid=${runAsUser}`,
    `--setgid=${runAsGroup}`,
  ];
  return { words: ['/usr/bin/unshare', ...place, '--', ...words.flatMap(respell)], env, probe: probeOf(name, pod) };
}

/**
 * Splits `--flag=value` into two words, which mean the same. The rest of the agent finds the serving programs by such
 * arguments, and must not find a trial's.
 */
function respell(word: string): string[] {
  return /^--(secure-port|config)=/.test(word) ? word.split(/=(.*)/s, 2) : [word];
}

function probeOf(name: string, { containers: [container] }: Pod): Launch['probe'] {
  const { httpGet, tcpSocket } = container.readinessProbe ?? container.startupProbe;
  if (tcpSocket) return () => accepts(tcpSocket);
  if (!httpGet) throw new Error('its manifest has no probe');
  const url = `${httpGet.scheme.toLowerCase()}://${httpGet.host}:${httpGet.port}${httpGet.path}`;
  if (name !== CONTROLLER_MANAGER) return () => get(url);

  // The controller manager serves before it starts its controllers, which check flags of their own. Once all have
  // started, its health check lists them.
  let servesSince: number | undefined;
  return async () => {
    const checks = await get(`${url}?verbose`);
    servesSince ??= Date.now();
    if (!checks.includes('controller') && Date.now() - servesSince < CONTROLLERS_MS) {
      throw new Error('its controllers have not started');
    }
  };
}
