import type { Need } from '../plan/needs';
import { isDeployTime } from '../spec/placeholders';
import { reportUnreadable } from './host-paths';
import { type Consumer, describeNeed, keyOf, type NodeView } from './node-view';
import { pathFault } from './paths';

/** Options that are a better way to give a flag its file. */
const OPTIONS: Partial<Record<string, string>> = {
  'audit-policy-file': 'audit.policyFile',
  'audit-webhook-config-file': 'audit.webhook',
  'token-auth-file': 'authentication.staticTokens',
};

/** Checks that each file which a flag names is seeded, mounted and readable. */
export function checkNeeds(node: NodeView): void {
  for (const consumer of node.consumers) {
    for (const need of consumer.needs) checkNeed(node, consumer, need);
  }
}

function checkNeed(node: NodeView, consumer: Consumer, need: Need): void {
  const { findings } = node;
  const { container, isOurs } = consumer;
  const [key, names] = [keyOf(need, consumer), `${describeNeed(need, consumer)} names ${need.path}`];
  if (isDeployTime(need.path)) {
    findings.report('not-checked', key, `${describeNeed(need, consumer)} names a path that is only known at deploy.`);
    return;
  }

  const path = need.use === 'folder' || need.use === 'workspace' ? need.path.replace(/(.)\/$/, '$1') : need.path;
  const fault = pathFault(path);
  // Another program's --config need not be a path at all.
  if (fault && isOurs) findings.report('path-invalid', key, `${names}, which ${fault}.`);
  if (fault) return;

  const mount = container?.mountOf(path);
  const hostPath = container ? container.hostPathOf(path) : path;
  if (hostPath === undefined) {
    // What is neither mounted nor on the host is taken to be in the image.
    if (!mount && (isOurs || node.fileAt(path))) {
      findings.report(
        'file-not-mounted',
        key,
        `${names}, but no volume is mounted there. Add a hostPath volume for it.`,
      );
    }
    return;
  }

  const [file, isFolder] = [node.fileAt(hostPath), node.fileBelow(hostPath)];
  if (need.use === 'file' || need.use === 'folder') {
    if (file && container && !container.canRead(file)) reportUnreadable(node, consumer.name, container, file);
    if (file ?? (isFolder ? need.use === 'folder' || !isOurs : node.isProvided(hostPath))) return;

    const place = hostPath === path ? names : `${names}, which is ${hostPath} on the host`;
    const option = need.via ? undefined : OPTIONS[need.field];
    const wayOut = `Add it under files, or ${option ? `use ${option}` : 'list it in providedPaths if the image has it'}.`;
    const cause = isFolder ? 'that is a folder.' : `nothing writes that ${need.use}.${node.closestFile(hostPath)}`;
    // In a folder that it can write to, a program that we do not know may make the file itself.
    const mayWriteIt = !isOurs && !mount?.readOnly && !node.closestFile(hostPath);
    findings.report(mayWriteIt ? 'file-doubtful' : 'flag-file-missing', key, `${place}, but ${cause} ${wayOut}`);
  } else if (isOurs && (file ?? (isFolder && need.use === 'output'))) {
    findings.report(
      'path-conflict',
      key,
      `${names} to write to, but the seed has a ${file ? 'file' : 'folder'} there. Move one.`,
    );
  } else if (mount?.readOnly && need.use !== 'socket') {
    findings.report(
      'file-not-mounted',
      key,
      `${names} to write to, but it is mounted read-only. Make the mount writable.`,
    );
  }
}
