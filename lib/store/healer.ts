/** The limits on replacing unhealthy masters. The healer's function obeys them, and the CLI sets and shows them. */
import { keys } from './keys';
import { getJson, putJson, type Store } from './store';

/** A fault that new instances do not cure must not go on costing masters. */
export const MOST_REPLACEMENTS_A_DAY = 3;
const DAY_MS = 86_400_000;

/** Times are ISO 8601. */
export interface HealerState {
  readonly pausedUntil?: string;
  /** Those of the last 24 hours. */
  readonly replacements: readonly string[];
}

export async function healerState(store: Store, now: number): Promise<HealerState> {
  const [pause, replacements = []] = await Promise.all([
    getJson<{ until: string }>(store, keys.healerPause),
    getJson<string[]>(store, keys.healerReplacements),
  ]);
  return {
    pausedUntil: pause && Date.parse(pause.until) > now ? pause.until : undefined,
    replacements: replacements.filter((time) => now - Date.parse(time) < DAY_MS),
  };
}

export function pauseHealer(store: Store, until: Date): Promise<void> {
  return putJson(store, keys.healerPause, { until });
}

export function recordReplacement(store: Store, { replacements }: HealerState, now: number): Promise<void> {
  return putJson(store, keys.healerReplacements, [...replacements, new Date(now)]);
}
