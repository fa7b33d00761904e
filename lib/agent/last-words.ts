/** Finds the reason that a program gave for exiting. */
import { podExits } from './logs';
import { lastLine } from './node';

/** How our components, their flag parsers and systemd begin or mark a fatal error. */
const FATAL = new RegExp(
  [
    /"command failed"|^Error:|^F\d{4} |^panic: /,
    /level=fatal|^Can't read configuration/,
    /"level":"(fatal|panic)"|^flag provided|^invalid (boolean )?value/,
    /^containerd: |^kubeseed: \w*Error|^exec \S+: |Failed to execute /,
  ]
    .map(({ source }) => source)
    .join('|'),
);
const KLOG_PREFIX = /^([EF]\d{4} .*?\] )?("command failed" err=[<"] ?)?/;
/** `/go-runner` adds this when its program has exited, whatever the cause. */
const RUNNERS_NOTE = /^\S+ \S+ running command: exit status \d+$/gm;
const LONGEST = 300;

export function fatalErrorIn(log: string): string | undefined {
  // klog continues a long error on indented lines.
  const lines = log.replace(/\n\s+/g, ' ').split('\n');
  const fatal = lines.findLast((line) => FATAL.test(line));
  return fatal && messageOf(fatal);
}

/**
 * The error that ended a run, or else the run's last line, since not every program marks the error that it exits with.
 */
export function lastWordsIn(log: string): string {
  return fatalErrorIn(log) ?? (messageOf(lastLine(log.replace(RUNNERS_NOTE, ''))) || 'it exits without a word');
}

function messageOf(line: string): string {
  return (etcdError(line) ?? line.replace(KLOG_PREFIX, '')).slice(0, LONGEST);
}

/** etcd logs JSON, in which the cause comes after much else. */
function etcdError(line: string): string | undefined {
  const parts = [...line.matchAll(/"(?:msg|error)":"((?:[^"\\]|\\.)*)"/g)].map(([, text]) => text);
  return line.startsWith('{') ? parts.join(': ') : undefined;
}

/** Throws an error about a static pod. If the pod has crashed, its own last error takes the place of the given one. */
export function blame(pod: string, error: unknown): never {
  throw new Error(`${pod}: ${fatalErrorIn(podExits(pod).log) ?? (error as Error).message}`);
}
