import { existsSync, statSync, writeFileSync } from 'node:fs';
import type { AgentConfig } from '../../protocol/agent-config';
import type { Assignment } from '../../protocol/rollout';
import { PROTOCOL } from '../../protocol/version';
import { folderOf } from '../../store/keys';
import { getJson } from '../../store/store';
import { fact, REPORTED, RUN_FOLDER } from '../node';
import { openStore } from '../store';
import { carryOut, lastGoodRevision, prepareSwitch, recover } from './switch';

const HEALTHY_WITHIN_SECONDS = 120;
/** A revision that has failed is tried again, since the fault may have been the API's. */
const RETRY_MS = 3_600_000;

/**
 * Switches a worker to the revision that its assignment names. Only the agent's own files can differ, so no pod
 * notices.
 */
export async function followAssignment(config: AgentConfig): Promise<void> {
  if (!existsSync(REPORTED)) return;
  await recover(config);
  const assignment = await getJson<Assignment>(openStore(), fact('ASSIGNMENT'));
  const digest = assignment?.protocol === PROTOCOL && assignment.revisions[fact('SLOT')];
  if (!digest || digest === lastGoodRevision()) return;
  const refused = `${RUN_FOLDER}/refused-${digest}`;
  if (existsSync(refused) && Date.now() - statSync(refused).mtimeMs < RETRY_MS) return;

  const plan = { ...(await prepareSwitch(folderOf(config), digest)), seconds: HEALTHY_WITHIN_SECONDS, heirs: [] };
  const { state, detail } = await carryOut(config, plan);
  if (state === 'done') return;
  writeFileSync(refused, '');
  throw new Error(`This worker has not taken the revision ${digest}: ${detail}`);
}
