import { posix } from 'node:path';
import { documentOf, json, textOf } from '../../protocol/content';
import { isManifest, isWithin, PATHS } from '../../protocol/conventions';
import { isKeySet, KEY_FILES } from '../../protocol/key-files';
import type { PodReader, Programs } from '../../protocol/programs';
import { selectStrings } from '../../spec/data';
import { splitList } from '../flags';
import type { PlannedFile } from '../model';
import { needsOf } from '../needs';
import type { Feature, NodeBuilder } from '../node-builder';

/**
 * Units that no change restarts. Each reads its files anew whenever it acts, and restarting the drain unit would drain
 * the node.
 */
const NEVER_RESTARTED = /^kubeseed-(ready|drain|sync|images)\.service$|@\./;

/** Files that a unit or a pod reads although neither its text nor its flags name them. */
const UNNAMED: Partial<Record<string, string[]>> = {
  'containerd.service': ['/etc/containerd'],
  'kubeseed-maintenance.service': [PATHS.agentConfig],
  'kubeseed-lifecycle.service': [PATHS.agentConfig],
  'kubeseed-follower.service': [PATHS.agentConfig],
  'kubeseed-shipper.service': [PATHS.agentConfig],
  // These two units read their certificate only as they start, so they need a restart when a new cluster CA replaces
  // it.
  'kubeseed-login.service': [KEY_FILES.clusterCa.trusted],
  'aws-iam-authenticator': [KEY_FILES.clusterCa.trusted],
};

/** A request that is under way fails if either of these goes away beneath the API server. */
const BENEATH_API_SERVER = ['etcd.service', 'kubeseed-login.service', 'kubeseed-login.socket'];

/**
 * Tells the agent which program reads which file, so that it knows what to restart. It runs after every file has been
 * added.
 */
export const restarts: Feature = (node) => {
  const files = node.files.filter(({ live }) => !live || isKeySet(live));
  const covering = (paths: string[]) =>
    [...new Set(paths)].filter((one) => files.some(({ path }) => isWithin(path, one)));

  const pods = files.flatMap(podIn).map((pod) => ({ ...pod, reads: covering([...pod.reads]) }));
  const units = files
    .filter(({ path }) => posix.dirname(path) === PATHS.units && !NEVER_RESTARTED.test(posix.basename(path)))
    .map((file) => ({ file, name: posix.basename(file.path), reads: covering(readsOf(file, node)) }));

  // A unit of the user's may read any file of theirs, without naming it.
  const claimed = [...pods, ...units].flatMap(({ reads }) => reads);
  const unclaimed = files
    .filter(({ path, origin }) => origin.key[0] === 'files' && !claimed.some((one) => isWithin(path, one)))
    .map(({ path }) => path);

  const flags = node.kubelet.flags.resolve();
  const listed = (flag: string) => flags.filter(({ name }) => name === flag).flatMap(({ value }) => splitList(value));
  const programs: Programs = {
    units: units.map(({ file, name, reads }) => ({
      name,
      reads: file.origin.key[0] === 'units' ? [...reads, ...unclaimed] : reads,
    })),
    pods,
    labels: listed('node-labels'),
    taints: listed('register-with-taints'),
  };
  node.addFile(PATHS.programs, json(programs));
};

function podIn({ path: manifest, content }: PlannedFile): PodReader[] {
  const pod = isManifest(manifest) ? documentOf(content) : undefined;
  const [[name], [namespace = 'default']] = [
    selectStrings(pod, 'metadata.name'),
    selectStrings(pod, 'metadata.namespace'),
  ];
  if (!name) return [];
  // kubelet derives a static pod's UID from its own Go types. So another version of kubelet may restart the pod,
  // without the API server having left the load balancer first.
  const reads = [
    manifest,
    PATHS.kubelet,
    ...selectStrings(pod, 'spec.volumes.*.hostPath.path'),
    ...(UNNAMED[name] ?? []),
  ];
  return [
    { name, namespace, manifest, reads, restartsWith: name === 'kube-apiserver' ? BENEATH_API_SERVER : undefined },
  ];
}

/**
 * The files that a unit reads: itself, its drop-ins, the paths that their text names, and the files that its flags lead
 * to.
 */
function readsOf(unit: PlannedFile, node: NodeBuilder): string[] {
  const dropIns = `${unit.path}.d`;
  const text = [unit, ...node.files.filter(({ path }) => isWithin(path, dropIns))]
    .flatMap(({ content }) => (textOf(content) ?? '').split('\n'))
    // The agent has run and ended by the time that etcd or kubelet starts.
    .filter((line) => !line.startsWith('#') && !(line.startsWith('ExecStartPre=') && line.includes(PATHS.agentScript)))
    .join('\n');
  const flags = node.programs.find(({ path }) => path === unit.path)?.flags.resolve() ?? [];
  const needs = needsOf(flags, (path) => node.files.find((file) => file.path === path));
  return [
    unit.path,
    dropIns,
    ...(text.match(/(?<![\w/])\/[\w@+./-]+/g) ?? []),
    ...needs.map(({ path }) => path),
    ...(UNNAMED[posix.basename(unit.path)] ?? []),
  ];
}
