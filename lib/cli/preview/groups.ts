/** What a deploy does to the running nodes of one group. */
import type { NodePlan } from '../../plan/model';
import { isAgentsOwn, PATHS } from '../../protocol/conventions';
import { differences } from './differences';
import { fieldChanges, fileChanges, flagChanges, unitChanges } from './files';
import type { Change, GroupChanges, Machine, NodeGroup, Verdict } from './model';

export interface Circumstances {
  /** Both sides are one app's, so their logical IDs compare. */
  readonly isSameApp: boolean;
  readonly changedValues: readonly string[];
}

export function compareGroups(before: NodeGroup, after: NodeGroup, circumstances: Circumstances): GroupChanges {
  const machine = machineChanges(before, after, circumstances);
  const size = differences(Object.entries(before.size), Object.entries(after.size));
  const [old, next] = [before.plan, after.plan];
  const isKnown = !(old instanceof Error || next instanceof Error);
  const contents = isKnown
    ? [
        ...unitChanges(old, next),
        ...fileChanges(old, next, circumstances.changedValues),
        ...flagChanges(old, next),
        ...fieldChanges(old, next),
      ]
    : [];
  return {
    name: after.name,
    kind: after.kind,
    verdict: machine.length > 0 ? 'replaced' : isKnown ? verdictOn(old, next, contents) : 'unknown',
    changes: [...machine, ...size.map((one): Change => ({ topic: 'other', type: 'size', ...one })), ...contents],
  };
}

/** The paths that make another revision. Live files need none. */
export function revisedPaths(changes: readonly Change[]): string[] {
  return changes.flatMap(({ type, name, live }) =>
    type === 'unit' ? `${PATHS.units}/${name}` : type === 'file' && !live ? name : [],
  );
}

function verdictOn(before: NodePlan, after: NodePlan, changes: Change[]): Verdict {
  const paths = revisedPaths(changes);
  const hasOtherSets = liveSetsOf(before) !== liveSetsOf(after);
  if (paths.length === 0 && !hasOtherSets) return 'nothing';
  const isAgents = after.kind === 'workers' && !hasOtherSets && paths.every(isAgentsOwn);
  return after.kind === 'masters' || isAgents ? 'in place' : 'replaced';
}

/** A revision names its live sets, and the masters' spare set is named after the certificates' paths. */
function liveSetsOf({ kind, files }: NodePlan): string {
  const names = files.flatMap(({ live, path }) =>
    kind === 'masters' && live === 'certificates' ? path : (live ?? []),
  );
  return [...new Set(names)].sort().join('\n');
}

function machineChanges(before: NodeGroup, after: NodeGroup, { isSameApp }: Circumstances): Change[] {
  const entries = ({ settings, references }: Machine) => Object.entries({ ...settings, ...(isSameApp && references) });
  const found = after.machines.flatMap((next, index) => {
    const old = before.machines[index] ?? next;
    const isSameImage = old.imageId !== undefined && old.imageId === next.settings.image;
    return differences(entries(old), entries(next))
      .filter(({ name }) => name !== 'image' || !isSameImage)
      .map((one): Change => {
        const isResolved = (old.imageId ?? one.from)?.startsWith('ami-') && one.to?.startsWith('ami-');
        const note = one.name === 'image' && !isResolved ? 'unless both stand for the same AMI' : undefined;
        return { topic: 'other', type: 'machine', ...one, note };
      });
  });
  // The masters are alike, unless an escape hatch has told them apart.
  return found.filter(({ name }, index) => found.findIndex((one) => one.name === name) === index);
}
