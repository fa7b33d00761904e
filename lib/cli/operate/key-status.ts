import { awaitsDrop, KEY_NAMES, type KeyName, type Keyring } from '../../protocol/keyring';
import { DEPENDENTS_REPORT } from '../../protocol/rotation-reports';
import { keys } from '../../store/keys';
import { readReport } from '../../store/reports';
import { getJson, type Store } from '../../store/store';
import { table, timeText } from '../table';

type KeyStatus = NonNullable<Awaited<ReturnType<typeof keyStatus>>>;

/** Each key's generations, and what still needs an old one. A cluster of 0.1.0 has no keyring. */
export async function keyStatus(store: Store) {
  const keyring = await getJson<Keyring>(store, keys.keyring);
  if (!keyring) return undefined;
  const waiting = KEY_NAMES.filter((name) => awaitsDrop(keyring, name));
  const report = waiting.length > 0 ? await readReport(store, keys.dependents, DEPENDENTS_REPORT) : undefined;
  // An earlier report is of another rotation.
  const survey = report && report.seen >= keyring.serial ? report : undefined;

  const describe = (name: KeyName) => {
    const { signer, trusted, next } = keyring.keys[name];
    const dependents = survey?.dependents.filter(({ key }) => key === name).map(({ key: _, ...one }) => one);
    return { name, signer, trusted, step: next, awaitsDrop: waiting.includes(name), dependents };
  };
  return { keys: KEY_NAMES.map(describe), turn: keyring.round?.turn?.slot, surveyed: survey?.time };
}

/** Nothing for a cluster that has never rotated a key. */
export function keySections({ keys: states, turn, surveyed }: KeyStatus): string[] {
  if (states.every(({ trusted }) => trusted.join() === '1')) return [];
  const rows = states.map((key) => [key.name, String(key.signer), key.trusted.join(', '), stateOf(key)]);
  const dependents = states.flatMap(({ name: key, dependents = [] }) =>
    dependents.map(({ kind, name, reason }) => [key, `${kind} ${name}`, reason]),
  );
  return [
    table([['KEY', 'GENERATION', 'TRUSTED', 'STATE'], ...rows]),
    ...(turn ? [`It is the turn of ${turn}.`] : []),
    ...(surveyed && dependents.length > 0
      ? [table([['OLD KEY', 'NEEDED BY', `WHY, AT ${timeText(surveyed)}`], ...dependents])]
      : []),
  ];
}

function stateOf({ step, awaitsDrop, dependents }: KeyStatus['keys'][number]): string {
  if (step) return `at the step ${step}; if no deploy is running, deploy again`;
  if (!awaitsDrop) return 'settled';
  if (!dependents) return 'awaits dropOld; no master has said yet what needs the old one';
  return dependents.some(({ kind }) => kind === 'Node')
    ? 'awaits dropOld, which is refused for now'
    : 'ready for dropOld';
}
