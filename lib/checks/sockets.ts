import { posix } from 'node:path';
import { kmsSockets } from '../plan/features/encryption';
import { isWithin } from '../protocol/conventions';
import { textOf } from '../protocol/content';
import { PATHS } from '../protocol/conventions';
import type { ClusterSpec } from '../spec/cluster-spec';
import type { Key } from '../spec/findings';
import { describeNeed, keyOf, type NodeView } from './node-view';

/** Checks that each socket which our components dial is served by something that starts without them. */
export function checkSockets(node: NodeView, spec: ClusterSpec): void {
  for (const consumer of node.consumers.filter(({ isOurs }) => isOurs)) {
    for (const need of consumer.needs.filter(({ use }) => use === 'socket')) {
      checkSocket(node, need.path, describeNeed(need, consumer), keyOf(need, consumer));
    }
  }
  if (node.plan.kind === 'workers') return;
  for (const path of kmsSockets(spec)) checkSocket(node, path, 'encryption.kmsSockets', ['encryption', 'kmsSockets']);
}

function checkSocket(node: NodeView, socket: string, namedBy: string, key: Key): void {
  const folder = viaRun(posix.dirname(socket));
  const writers = node.consumers.filter(
    ({ isOurs, container }) =>
      !isOurs &&
      container?.mounts.some(({ host, readOnly }) => host && !readOnly && isWithin(folder, viaRun(host.path))),
  );
  // A plugin whose arguments name other sockets, and not this one, listens elsewhere.
  const servers = writers.filter(({ container }) => {
    const named = container?.words.flatMap((word) => word.match(/\/[^\s=:,]*\.sock(et)?\b/g) ?? []) ?? [];
    return (
      named.length === 0 ||
      named.some((path) => viaRun(container?.hostPathOf(posix.normalize(path)) ?? '') === viaRun(socket))
    );
  });
  const byUnit = node.plan.files.some(
    ({ path, origin, content }) =>
      isWithin(path, PATHS.units) &&
      ['units', 'files'].includes(String(origin.key[0])) &&
      textOf(content)?.includes(posix.basename(socket)),
  );
  if (byUnit || node.isProvided(socket)) return;

  const pods = node.pods.filter(({ file }) => servers.some((server) => server.file === file));
  if (pods.length === 0) {
    const cause = writers[0] ? `${writers[0].name} listens on another one` : 'nothing serves it';
    const wayOut = `Add a static pod that mounts ${posix.dirname(socket)} or a unit that names it, or list it in providedPaths.`;
    node.findings.report('socket-unserved', key, `${namedBy} names the socket ${socket}, but ${cause}. ${wayOut}`);
  } else if (pods.every(({ spec }) => spec.hostNetwork !== true)) {
    const message = `The API server waits for ${socket}, whose pod waits for the pod network, which waits for the API server.`;
    node.findings.report('needs-cluster-network', pods[0]?.file.origin.key ?? key, `${message} Set hostNetwork: true.`);
  }
}

/** /var/run is a link to /run. */
function viaRun(path: string): string {
  return path.replace(/^\/var\/run(?=\/|$)/, '/run');
}
