/** Reads what static pods and units have printed. */
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { describe } from '../aws/errors';
import { fact, run } from './node';

export const POD_LOGS = '/var/log/pods';

/** What a static pod's last two runs have printed. */
export function podLog(pod: string): string {
  return runsOf(pod).slice(-2).map(readRun).join('');
}

/** How often a static pod has been restarted, and what it printed in a run that has ended. */
export function podExits(pod: string): { count: number; log: string } {
  const newest = runsOf(pod).at(-1) ?? '';
  // kubelet numbers a container's runs from 0, and deletes a run's log once the next run has ended too.
  const count = parseInt(basename(newest)) || 0;
  if (count === 0) return { count, log: '' };
  return { count, log: readRun(join(dirname(newest), `${count - 1}.log`)) || readRun(newest) };
}

/** The UIDs of a static pod, now and earlier in this boot. kubelet names the folders of its logs after them. */
export function podUids(name: string, namespace: string): string[] {
  const prefix = `${namespace}_${name}-${fact('INSTANCE_ID')}_`;
  const folders = existsSync(POD_LOGS) ? readdirSync(POD_LOGS) : [];
  return folders.filter((folder) => folder.startsWith(prefix)).map((folder) => folder.slice(prefix.length));
}

/** A unit's last lines in this boot, with what systemd has said about it. */
export function unitLog(unit: string, lines: number): Promise<string> {
  return run('journalctl', '--boot', `--unit=${unit}`, `--lines=${lines}`, '--output=cat').catch(describe);
}

/** The log of each run, the newest last. */
function runsOf(pod: string): string[] {
  try {
    return readdirSync(POD_LOGS)
      .filter((folder) => folder.startsWith(`kube-system_${pod}-`))
      .flatMap((folder) => readdirSync(join(POD_LOGS, folder, pod)).map((log) => join(POD_LOGS, folder, pod, log)))
      .filter((path) => path.endsWith('.log'))
      .sort((a, b) => statSync(a).mtimeMs - statSync(b).mtimeMs);
  } catch {
    return []; // kubelet has not run it yet, or has just cleared it away.
  }
}

function readRun(file: string): string {
  try {
    // The runtime puts a time, a stream and a flag before each line.
    return readFileSync(file, 'utf8').replace(/^\S+ \S+ \S+ /gm, '');
  } catch {
    return '';
  }
}
