import { posix } from 'node:path';
import type { PlannedFile } from '../../plan/model';
import { textOf } from '../../protocol/content';
import { isWithin, PATHS } from '../../protocol/conventions';
import type { NodeView } from '../node-view';
import { doubtsAbout } from './programs';
import { refusalOf, Unit } from './refusals';
import { readUnitFile, type UnitFile } from './unit-file';
import { isTrue } from './values';

const SUFFIX = '(service|socket|timer|path|mount|automount|swap|slice|scope|target)';
const UNIT = new RegExp(`^${PATHS.units}/[^/]+\\.${SUFFIX}$`);
const DROP_IN = new RegExp(`^${PATHS.units}/(?:[^/]+\\.)?${SUFFIX}\\.d/[^/]+\\.conf$`);

const isUsers = ({ origin }: PlannedFile) => origin.key[0] === 'units' || origin.key[0] === 'files';

/** A unit's file or a drop-in. It has no reading if only the deploy will know its text. */
interface Part {
  readonly file: PlannedFile;
  readonly reading?: UnitFile;
}

/**
 * Checks that systemd can load each unit, and takes each of its lines. The seeder keeps the gate shut for a unit that
 * it has to start and cannot load, so that is an error. No boot waits for a unit's command, so all else is a warning.
 */
export function checkUnits(node: NodeView): void {
  // Our units alone are the same in every cluster, and not worth the time of loading the table.
  if (!node.plan.files.some((file) => isUsers(file) && isWithin(file.path, PATHS.units))) return;

  const [units = [], dropIns = []] = [UNIT, DROP_IN].map((pattern) =>
    node.plan.files.flatMap((file): Part | [] => {
      const suffix = pattern.exec(file.path)?.[1];
      if (!suffix || node.fileAt(file.path) !== file) return [];
      const text = textOf(file.content);
      return { file, reading: text === undefined ? undefined : readUnitFile(text, suffix) };
    }),
  );
  // The lines of a program's unit come from its options, and are judged with those.
  for (const part of units.filter(({ file }) => !node.plan.programs.some((one) => one.file === file.path)))
    checkLines(node, part, node.plan.units.includes(posix.basename(part.file.path)));
  for (const part of dropIns) checkLines(node, part, false);
  for (const part of units) checkUnit(node, part, dropInsOf(posix.basename(part.file.path), dropIns));
}

function checkLines(node: NodeView, { file, reading }: Part, isStarted: boolean): void {
  const { key } = file.origin;
  const name = posix.relative(PATHS.units, file.path);
  if (!reading?.isWhole && file.content.kind !== 'unreadable')
    node.findings.report('not-checked', key, `The text of ${name} is only known at deploy, so it is not checked.`);

  const { faults = [], settings = [] } = reading ?? {};
  for (const { line, cause, isFatal } of faults) {
    const message = `systemd ${isFatal ? 'gives up at' : 'passes over'} line ${line} of ${name}: ${cause}`;
    node.findings.report(isFatal && isStarted ? 'unit-invalid' : 'unit-doubtful', key, message);
  }
  settings.forEach((setting, index) => {
    for (const doubt of doubtsAbout(node, setting, settings.slice(0, index)))
      node.findings.report('unit-doubtful', key, `${setting.key}= in line ${setting.line} of ${name} ${doubt}`);
  });
}

function checkUnit({ findings, plan }: NodeView, main: Part, dropIns: Part[]): void {
  const name = posix.basename(main.file.path);
  const parts = [main, ...dropIns];
  // A unit of ours is only ever broken by the user's drop-in.
  const { file } = parts.find((part) => isUsers(part.file)) ?? main;
  const isStarted = plan.units.includes(name);
  const report = (message: string, isFatal = isStarted) =>
    findings.report(isFatal ? 'unit-invalid' : 'unit-doubtful', file.origin.key, message);

  if (isStarted && name.includes('@.'))
    report(`${name} is a template, which cannot be started. Set start: false, or put an instance's name after the @.`);
  if (textOf(main.file.content) === '') {
    if (isStarted) report(`${name} is empty, which masks it, so it cannot be started. Set start: false, or fill it.`);
    return;
  }
  if (!parts.every(({ reading }) => reading?.isWhole) || main.reading?.faults.at(-1)?.isFatal) return;

  const unit = new Unit(
    name,
    parts.flatMap(({ reading }) => reading?.settings ?? []),
  );
  const refusal = refusalOf(unit);
  if (refusal) report(`systemd refuses ${name}: ${refusal}`);
  if (!isStarted) return;
  if (isTrue(unit.last('RefuseManualStop')))
    report(`${name} has RefuseManualStop=, but the seeder stops a unit before it starts it. Remove the line.`);
  if (isTrue(unit.last('RefuseManualStart')))
    report(`${name} has RefuseManualStart=, so the seeder cannot start it. Set start: false.`, false);
}

/**
 * A unit's drop-ins: those for its name, its template, each start of its name up to a hyphen, and its type. Of two
 * drop-ins with one file name, the more specific wins.
 */
function dropInsOf(name: string, all: Part[]): Part[] {
  const suffix = posix.extname(name);
  const families = [...name.matchAll(/-/g)].map(({ index }) => name.slice(0, index + 1) + suffix);
  const owners = [suffix.slice(1), ...families, name.replace(/@.*/, `@${suffix}`), name];
  const byName = new Map(
    owners
      .flatMap((owner) => all.filter(({ file }) => posix.dirname(file.path) === `${PATHS.units}/${owner}.d`))
      .map((part) => [posix.basename(part.file.path), part]),
  );
  return [...byName].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, part]) => part);
}
