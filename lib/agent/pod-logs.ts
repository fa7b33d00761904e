import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

const POD_LOGS = '/var/log/pods';

/** Adds a static pod's own last words to an error about it, if it has crashed. */
export function blame(pod: string, error: unknown): never {
  throw new Error(`${pod}: ${lastWords(pod) ?? (error as Error).message}`);
}

/** What a static pod's last two runs have printed. */
export function podLog(pod: string): string {
  return runsOf(pod).slice(-2).map(readRun).join('');
}

function lastWords(pod: string): string | undefined {
  // kubelet numbers a container's runs from 0.
  if (runsOf(pod).at(-1)?.endsWith('/0.log')) return undefined;
  // klog continues a long error on indented lines.
  const lines = podLog(pod).replace(/\n\s+/g, ' ').split('\n');
  const fatal = lines.findLast((line) => /"command failed"|^Error:|level=fatal|^F\d{4} /.test(line));
  return fatal?.replace(/^([EF]\d{4} .*?\] )?("command failed" err=[<"] ?)?/, '').slice(0, 300);
}

/** The log of each run, the newest last. */
function runsOf(pod: string): string[] {
  try {
    return readdirSync(POD_LOGS)
      .filter((folder) => folder.startsWith(`kube-system_${pod}-`))
      .flatMap((folder) => readdirSync(join(POD_LOGS, folder, pod)).map((log) => join(POD_LOGS, folder, pod, log)))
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
