/** What has to stop and start for one revision to become another. */
import { isWithin } from '../../protocol/conventions';
import type { PodReader, Programs } from '../../protocol/programs';
import { parseRevision, unitsOf } from '../../store/index-format';

export interface Described {
  readonly digest: string;
  readonly index: string;
  readonly programs: Programs;
}

/** It is plain data, so that the way back can be written down before the way there is taken. */
export interface Changes {
  readonly digest: string;
  /** The running pods that change or go. */
  readonly pods: readonly PodReader[];
  readonly stop: readonly string[];
  /** Of the units that change, those that the revision starts, and those that restart only if they run. */
  readonly restart: readonly string[];
  readonly restartIfRunning: readonly string[];
  /** The pods and units that run something new afterwards. */
  readonly affected: readonly string[];
  readonly node: Record<'from' | 'to', Pick<Programs, 'labels' | 'taints'>>;
}

/** `liveFiles` are those that have changed too, and whose readers have to restart. */
export function changesBetween(from: Described, to: Described, liveFiles: readonly string[] = []): Changes {
  const changed = [...changedPaths(from.index, to.index), ...liveFiles];
  const both = [from.programs, to.programs];
  const readsChanged = ({ reads }: { reads: readonly string[] }) =>
    reads.some((one) => changed.some((path) => isWithin(path, one)));

  const [started, starts] = [unitsOf(from.index), unitsOf(to.index)];
  const units = both.flatMap((one) => one.units.filter(readsChanged).map(({ name }) => name));
  const kept = (name: string) => to.programs.units.some((unit) => unit.name === name);
  const stop = [...started.filter((name) => !starts.includes(name)), ...units.filter((name) => !kept(name))];
  const restart = starts.filter((name) => units.includes(name) || !started.includes(name));

  const isAffected = (pod: PodReader) => readsChanged(pod) || pod.restartsWith?.some((name) => units.includes(name));
  const manifests = both.flatMap((one) => one.pods.filter(isAffected).map(({ manifest }) => manifest));
  const podsOf = ({ pods }: Programs) => pods.filter(({ manifest }) => manifests.includes(manifest));
  const nodeOf = ({ labels, taints }: Programs) => ({ labels, taints });
  return {
    digest: to.digest,
    pods: podsOf(from.programs),
    stop: [...new Set(stop)],
    restart,
    restartIfRunning: [...new Set(units)].filter((name) => !stop.includes(name) && !restart.includes(name)),
    affected: [...podsOf(to.programs).map(({ name }) => name), ...restart],
    node: { from: nodeOf(from.programs), to: nodeOf(to.programs) },
  };
}

/** A file that differs in its content, mode or owner, or that only one of the two has. */
function changedPaths(from: string, to: string): string[] {
  const [before, after] = [new Set(from.split('\n')), new Set(to.split('\n'))];
  const lines = [...[...before].filter((line) => !after.has(line)), ...[...after].filter((line) => !before.has(line))];
  return [...parseRevision(lines.join('\n')).keys()];
}
