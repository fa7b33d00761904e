import type { PlannedFile } from '../plan/model';
import { isWithin, PATHS } from '../protocol/conventions';
import type { NodeView } from './node-view';
import { RUNTIME_FOLDERS, SYSTEM_FILES, SYSTEM_FOLDERS } from './system-paths';

const RESERVED: [string[], string][] = [
  [['/run', '/var/run', '/tmp', '/dev', '/proc', '/sys'], 'does not outlast a reboot, and a reboot must not need S3'],
  [[PATHS.etcdVolume], 'is hidden when the etcd volume is mounted'],
  [['/etc/kubernetes/kubelet.conf', '/var/lib/kubelet/pki'], 'is written by kubelet'],
  [
    [PATHS.seeder, '/etc/kubeseed/seed.env', '/var/lib/kubeseed/staging', '/var/lib/kubeseed/cache'],
    'belongs to the seeder',
  ],
  [['seed', 'watch'].map((job) => `${PATHS.units}/kubeseed-${job}.service`), 'belongs to the seeder'],
];

/** Checks that each file has a plain absolute path, which no other file has. */
export function checkPaths(node: NodeView): void {
  const { findings } = node;
  const conflict = (file: PlannedFile, other: PlannedFile, message: string) =>
    findings.report('path-conflict', (file.origin.key.length > 0 ? file : other).origin.key, message);

  for (const file of node.plan.files) {
    const { path, origin } = file;
    const fault = pathFault(path);
    if (fault) {
      findings.report('path-invalid', origin.key, `The path ${path} of ${origin.label} ${fault}.`);
      continue;
    }

    const first = node.fileAt(path);
    if (first && first !== file) {
      // Our programs are planned last, so the earlier owner may be the user.
      const [theirs, other] =
        first.origin.key[0] === 'files' && origin.key[0] !== 'files' ? [first, file] : [file, first];
      conflict(
        theirs,
        other,
        `${path} is written by both ${first.origin.label} and ${origin.label}. Move one of them.`,
      );
    }
    const below = node.fileBelow(path);
    if (below) {
      const message = `${origin.label} writes ${path} as a file, but ${below.origin.label} needs a folder there for ${below.path}.`;
      conflict(file, below, `${message} Move one of them.`);
    }

    const reservation = below ? undefined : reservationOf(path);
    if (reservation) findings.report('path-reserved', origin.key, `${path} ${reservation}.`);
  }
}

/** Why the node needs a path for something else, and the way out. */
function reservationOf(path: string): string | undefined {
  const [, reason] =
    RESERVED.find(([roots]) => roots.some((root) => isWithin(path, root) || isWithin(root, path))) ?? [];
  if (reason) return `${reason}. Choose another path`;
  if ([...SYSTEM_FOLDERS, ...RUNTIME_FOLDERS].includes(path))
    return `is a folder on a node, so no file can take its place. Add the file's name, as in ${path}/NAME`;
  const file = SYSTEM_FILES.find((one) => path.startsWith(`${one}/`));
  return file && `would be below ${file}, which is a file on a node. Choose another folder`;
}

/** What is wrong with a path's spelling, and the way out. */
export function pathFault(path: string): string | undefined {
  if (!path.startsWith('/')) return 'is not absolute. Give it in full, from /';
  const steps = path.split('/').slice(1);
  if (steps.includes('..') || steps.includes('.')) return 'has a . or .. in it. Write it without';
  if (steps.includes('')) return 'has a doubled or final slash. Write it without';
  // The seeder's index has one file to a line.
  if (/[\p{Cc}\p{Zl}\p{Zp}]/u.test(path)) return 'has a line break or another control character. Rename it';
  if (path !== path.trim()) return 'ends in a space. Remove it';
  if (steps.some((step) => Buffer.byteLength(step) > 255) || path.length > 4000)
    return 'is too long for Linux. Shorten it';
  return undefined;
}
