import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

const POD_LOGS = '/var/log/pods';

/** Adds a static pod's own last words to an error about it, if it has crashed. */
export function blame(pod: string, error: unknown): never {
  const { message } = error as Error;
  throw new Error(`${pod}: ${lastWords(pod) ?? message}`);
}

function lastWords(pod: string): string | undefined {
  try {
    const runs = readdirSync(POD_LOGS)
      .filter((folder) => folder.startsWith(`kube-system_${pod}-`))
      .flatMap((folder) => readdirSync(join(POD_LOGS, folder, pod)).map((log) => join(POD_LOGS, folder, pod, log)))
      .sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
    // kubelet numbers a container's runs from 0.
    if (!runs[0] || runs[0].endsWith('/0.log')) return undefined;

    // The runtime puts a time, a stream and a flag before each line. klog continues a long error on indented ones.
    const logs = runs.slice(0, 2).map((run) =>
      readFileSync(run, 'utf8')
        .replace(/^\S+ \S+ \S+ /gm, '')
        .replace(/\n\s+/g, ' '),
    );
    const fatal = logs
      .toReversed()
      .join('\n')
      .split('\n')
      .findLast((line) => /"command failed"|^Error:|level=fatal|^F\d{4} /.test(line));
    return fatal?.replace(/^([EF]\d{4} .*?\] )?("command failed" err=[<"] ?)?/, '').slice(0, 300);
  } catch {
    return undefined;
  }
}
