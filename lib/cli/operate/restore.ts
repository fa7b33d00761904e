import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { restoreRefusals } from '../../checks/restore';
import { findBackup, restoreOrder } from '../../store/backups';
import { keys } from '../../store/keys';
import type { Answer, Backup, RestoreOrder } from '../../store/records';
import { ANSWER, readReport } from '../../store/reports';
import { getJson, putJson } from '../../store/store';
import { Failure } from '../failure';
import { printable, timeText } from '../table';
import type { Deployment } from './deployment';

const PATIENCE_MINUTES = 10;
const POLL_MS = 1000;
const UNTOUCHED = 'Nothing was changed.';

/** Every master first verifies the snapshot and builds its data from it. Only then does any of them stop. */
export async function restore(deployment: Deployment, { yes }: { yes?: boolean }, id = 'latest'): Promise<void> {
  const { store, record } = deployment;
  const backup = await findBackup(store, id === 'latest' ? undefined : id);
  if (!backup) throw new Failure(`There is no backup ${id}. kubeseed backup list shows those that there are.`);
  const refusals = [...restoreRefusals(backup, record), ...(await obstacles(deployment))];
  if (refusals.length > 0) throw new Failure([...refusals, UNTOUCHED].join(' '));
  if (!yes) await confirm(record.name, backup);

  const order = restoreOrder(backup, 'prepare');
  await prepare(deployment, order);
  console.error('The API stops now. From here on, the masters finish the restore even without this command.');
  await putJson(store, keys.restoreOrder, { ...order, phase: 'commit' } satisfies RestoreOrder);
  const [answer] = await answers(deployment, order, 'done');
  console.log(
    `${record.name} is back at ${timeText(backup.time)}. Each master keeps its old data in ${printable(answer?.detail ?? '')}.`,
  );
}

async function obstacles(deployment: Deployment): Promise<string[]> {
  const status = await deployment.fleet.stackStatus(deployment.stack);
  const empty = (await deployment.masters()).filter(({ instance }) => !instance);
  return [
    ...(status.endsWith('_IN_PROGRESS') ? [`The stack is ${status}. Wait for that to end, or cancel it.`] : []),
    ...empty.map(({ slot }) => `${slot} has no instance, and a restore needs every master.`),
  ];
}

async function confirm(name: string, { time }: Backup): Promise<void> {
  console.error(`This takes ${name} back to ${timeText(time)}. Every change since is undone, and the API pauses.`);
  process.stderr.write("Type the cluster's name to go on: ");
  let typed = '';
  for await (typed of createInterface({ input: process.stdin })) break;
  process.stdin.destroy();
  if (typed.trim() !== name) throw new Failure(`That is not ${name}. ${UNTOUCHED}`);
}

async function prepare(deployment: Deployment, order: RestoreOrder): Promise<void> {
  const interrupted = new AbortController();
  const interrupt = () => interrupted.abort();
  process.once('SIGINT', interrupt);
  console.error(`Waiting for each master to verify ${order.backup.id}...`);
  await putJson(deployment.store, keys.restoreOrder, order);
  try {
    await answers(deployment, order, 'prepared', interrupted.signal);
  } catch (error) {
    // The masters then clear away what they have built.
    await deployment.store.update(keys.restoreOrder, (stored) =>
      Promise.resolve(stored.includes(order.id) ? Buffer.from('null') : undefined),
    );
    throw new Failure(`${interrupted.signal.aborted ? 'Interrupted.' : (error as Error).message} ${UNTOUCHED}`);
  } finally {
    process.off('SIGINT', interrupt);
  }
}

/** Waits until every master has reached a state. */
async function answers(
  { store, record }: Deployment,
  { id }: RestoreOrder,
  state: Answer['state'],
  signal?: AbortSignal,
) {
  const deadline = Date.now() + PATIENCE_MINUTES * 60_000;
  const reached = new Map<string, Answer>();
  for (;;) {
    if ((await getJson<RestoreOrder | null>(store, keys.restoreOrder))?.id !== id)
      throw new Failure('Another restore has taken the place of this one.');
    const waiting = () => record.masters.map(({ slot }) => slot).filter((slot) => !reached.has(slot));
    for (const slot of waiting()) {
      const answer = await readReport(store, keys.answer(id, slot), ANSWER);
      if (answer?.state === 'failed') throw new Failure(`${slot} refuses: ${printable(answer.detail)}.`);
      if (answer?.state !== state) continue;
      console.error(`${slot} is ${state}.`);
      reached.set(slot, answer);
    }
    if (waiting().length === 0) return [...reached.values()];
    if (Date.now() >= deadline)
      throw new Failure(`${waiting().join(', ')} did not answer in ${PATIENCE_MINUTES} minutes. See kubeseed logs.`);
    await sleep(POLL_MS, undefined, { signal });
  }
}
