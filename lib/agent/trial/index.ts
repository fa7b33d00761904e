/** Starts a revision's programs beside the serving ones, cut off from everything, to learn whether they accept it. */
import { readFileSync } from 'node:fs';
import type { AgentConfig } from '../../protocol/agent-config';
import { PATHS } from '../../protocol/conventions';
import { programsFor } from './programs';
import type { Outcome, TrialFile } from './protocol';
import { runIsolated, sourceOf } from './transient-unit';
import { type Verdict, verdictOn } from './verdict';

export type { TrialFile, Verdict };

const SETTLE_MS = 1000;
/**
 * The control run with the old revision waits longer, so that it does not miss an exit which the trial only just saw.
 */
const CONTROL_SETTLE_MS = 3000;

/**
 * `next` and `current` list every file of the new and the running revision. `changed` names the units and static pods
 * that the change would restart. Calls must not overlap, since each begins by clearing what another has left.
 */
export async function tryRevision(
  next: readonly TrialFile[],
  current: readonly TrialFile[],
  changed: readonly string[],
): Promise<Verdict> {
  const config = JSON.parse(readFileSync(sourceOf(next, PATHS.agentConfig), 'utf8')) as AgentConfig;
  const names = programsFor(changed, config).map(({ name }) => name);
  if (names.length === 0) return { unjudged: [] };

  const outcomes = await outcomesOf(next, current, names, SETTLE_MS);
  const exited = outcomes.filter(({ state }) => state === 'exited').map(({ name }) => name);
  const control = exited.length > 0 ? await outcomesOf(current, next, exited, CONTROL_SETTLE_MS) : [];
  return verdictOn(outcomes, control);
}

async function outcomesOf(
  files: readonly TrialFile[],
  others: readonly TrialFile[],
  names: readonly string[],
  settleMs: number,
): Promise<Outcome[]> {
  const paths = new Set(files.map(({ path }) => path));
  const absent = others.map(({ path }) => path).filter((path) => !paths.has(path));
  try {
    return await runIsolated({ files, absent, names, settleMs });
  } catch (error) {
    const why = `the trial cannot run here: ${(error as Error).message}`;
    return names.map((name) => ({ name, state: 'unjudged', why }));
  }
}
