import { posix } from 'node:path';
import type { PlannedFile } from '../plan/model';
import { isWithin } from '../protocol/conventions';
import { isDeployTime } from '../spec/placeholders';
import { type Consumer, type NodeView, WAY_OUT } from './node-view';
import { pathFault } from './paths';
import type { Container, HostPath, VolumeMount } from './pod-view';

/** Checks that each hostPath is the kind of file that its pod expects, and that the container can read it. */
export function checkHostPaths(node: NodeView): void {
  for (const consumer of node.consumers) {
    const { container } = consumer;
    if (!container) continue;
    const { key } = consumer.file.origin;

    container.mounts.forEach((mount, index) => {
      if (container.mounts.findIndex(({ mountPath }) => mountPath === mount.mountPath) !== index) {
        node.findings.report(
          'mount-conflict',
          key,
          `${consumer.name} mounts two volumes at ${mount.mountPath}. Move one.`,
        );
      }
      // A path that a flag leads to is judged with that flag, in a better message.
      const isNamed = consumer.needs.some(({ path }) => path === mount.mountPath) && consumer.isOurs;
      if (mount.host && !isNamed && !isDeployTime(mount.host.path))
        checkMount(node, consumer, container, mount, mount.host);
    });
  }
}

function checkMount(
  node: NodeView,
  { name, file: manifest, isOurs, flags }: Consumer,
  container: Container,
  mount: VolumeMount,
  host: HostPath,
): void {
  const { findings } = node;
  const { key } = flags.find(({ value, key }) => key && isWithin(value, mount.mountPath)) ?? {};
  const at = key ?? manifest.origin.key;
  const fault = host.root === '/' ? undefined : pathFault(host.root);
  if (fault) {
    findings.report('path-invalid', at, `${name} mounts ${host.root}, which ${fault}.`);
    return;
  }
  const hidden =
    mount.mountPath === '/' ||
    (isOurs && container.words.some((word) => word.startsWith('/') && isWithin(word, mount.mountPath)));
  if (hidden) {
    findings.report(
      'mount-conflict',
      at,
      `${name} would mount ${mount.mountPath} over its own executable. Use a folder further down.`,
    );
  }

  const absence = absenceOf(node, container, mount, host);
  if (absence) findings.report('host-path-missing', at, `${name} mounts ${host.root}${absence}`);
  if (host.type === 'FileOrCreate' && staysEmpty(node, host.root)) {
    const message = `${name} only reads ${host.root}, but nothing writes it, so kubelet would create an empty file.`;
    findings.report('file-doubtful', at, `${message}${node.closestFile(host.root)} ${WAY_OUT}`);
  }

  const file = node.fileAt(host.path);
  const inside = file
    ? [file]
    : node.fileBelow(host.path)
      ? node.plan.files.filter(({ path }) => isWithin(path, host.path))
      : [];
  const [first] = inside;
  if (first && !inside.some((one) => container.canRead(one))) reportUnreadable(node, name, container, first);
}

export function reportUnreadable({ findings }: NodeView, name: string, { uid }: Container, file: PlannedFile): void {
  const message = `${name} runs as user ${uid}, who cannot read ${file.path} (mode ${file.mode}, owner ${file.uid}:${file.gid}).`;
  findings.report('file-unreadable', file.origin.key, `${message} Give the file that owner, or a wider mode.`);
}

/** The rest of a sentence that says why kubelet would not find, at a hostPath, what the pod expects. */
function absenceOf(
  node: NodeView,
  container: Container,
  mount: VolumeMount,
  { root, type }: HostPath,
): string | undefined {
  const [isFile, isFolder] = [node.fileAt(root), node.fileBelow(root)];
  if (isFile && type.startsWith('Directory')) return ` as a ${type}, but it is a file. Use type File.`;
  if (isFolder && type.startsWith('File')) return ` as a ${type}, but it is a folder. Use type Directory.`;
  if (isFile || isFolder || node.isProvided(root) || type === 'FileOrCreate' || type.endsWith('Device'))
    return undefined;

  const missing = `but nothing writes it.${node.closestFile(root)} ${WAY_OUT}`;
  const looksLikeFile = [root, mount.mountPath].some((path) =>
    /^\.(ya?ml|json|toml|conf(ig)?|cfg|ini|pem|crt|key|csv|txt|sh|env|sock)$/.test(posix.extname(path)),
  );
  const becomesFolder = `, ${missing} kubelet would create an empty folder in its place.`;
  if (type === 'DirectoryOrCreate') return looksLikeFile ? becomesFolder : undefined;
  if (type === '' && looksLikeFile) return becomesFolder;

  // A missing folder is fine if this pod or another one writes in it, since that pod means to fill it.
  const fillers = node.consumers.filter((one) => type === '' || one.container !== container);
  const isFilled = fillers.some((one) =>
    one.container?.mounts.some(
      (other) => !other.readOnly && other.host && creates(other.host) && isWithin(root, other.host.root),
    ),
  );
  if (isFilled && !(type === 'File' && node.closestFile(root))) return undefined;
  return type === '' ? becomesFolder : `, ${missing}`;
}

function staysEmpty(node: NodeView, path: string): boolean {
  const mounts = node.consumers.flatMap(({ container }) => container?.mounts ?? []);
  const isWritten = mounts.some(({ readOnly, host }) => !readOnly && host && isWithin(path, host.path));
  return !isWritten && !node.fileAt(path) && !node.fileBelow(path) && !node.isProvided(path);
}

function creates({ type }: { type: string }): boolean {
  return type === '' || type === 'DirectoryOrCreate';
}
