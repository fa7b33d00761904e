/** How the API server and kubelet name, rotate and write their logs. */
import { readdirSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';

export interface ParsedLine {
  /** NaN if the line has none. */
  readonly timestamp: number;
  readonly message: string;
  /** The container's stdout or stderr. */
  readonly output?: string;
  /** The next line of the same output goes on with this one. */
  readonly isPartial?: boolean;
}

export interface Layout {
  /** The paths of the log's files, rotated and compressed ones too. */
  list(): string[];
  /** Whether a file has not been rotated yet. */
  isLive(path: string): boolean;
  parse(line: string): ParsedLine;
  /** The writer keeps its live file through restarts and reboots. */
  readonly isLasting: boolean;
}

/** The API server renames `audit.log` to `audit-2026-01-02T03-04-05.678.log`. logrotate would add a number or a date. */
export function auditLayout(path: string): Layout {
  const [folder, extension] = [dirname(path), extname(path)];
  const pattern = new RegExp(
    `^${escape(basename(path, extension))}(-\\d{4}-[\\dT.-]+)?${escape(extension)}([.-][\\d-]+)?(\\.gz)?$`,
  );
  return {
    list: () => pathsIn(folder, (name) => pattern.test(name)),
    isLive: (one) => basename(one) === basename(path),
    parse(message) {
      // The entry's own timestamp is near its end. A logged object can have a field of the same name, but comes
      // earlier. The legacy format starts with its time.
      const own = message.slice(Math.max(0, message.lastIndexOf('"stageTimestamp":"')));
      return { timestamp: Date.parse(/^(?:"stageTimestamp":")?(\d{4}-[\dT:.+Z-]+)/.exec(own)?.[1] ?? ''), message };
    },
    isLasting: true,
  };
}

/** Each run of a container has `N.log`, which kubelet renames to `N.log.20260102-030405`, and later compresses. */
export function podLayout(podLogs: string, name: string, nodeName: string): Layout {
  return {
    list: () =>
      pathsIn(podLogs, (pod) => pod.startsWith(`kube-system_${name}-${nodeName}_`)).flatMap((pod) =>
        pathsIn(join(pod, name), (file) => /^\d+\.log(\.[\d-]+(\.gz)?)?$/.test(file)),
      ),
    isLive: (path) => path.endsWith('.log'),
    parse(line) {
      const [prefix = '', time = '', output, tag] = /^(\S+) (stdout|stderr) ([PF])\S* ?/.exec(line) ?? [];
      return { timestamp: Date.parse(time), message: line.slice(prefix.length), output, isPartial: tag === 'P' };
    },
    isLasting: false,
  };
}

function pathsIn(folder: string, isWanted: (name: string) => boolean): string[] {
  try {
    return readdirSync(folder).flatMap((name) => (isWanted(name) ? join(folder, name) : []));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return [];
    throw error;
  }
}

function escape(text: string): string {
  return text.replace(/[^\w-]/g, '\\$&');
}
