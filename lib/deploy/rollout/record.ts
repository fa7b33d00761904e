import type { Rollout } from '../../protocol/rollout';
import { keys } from '../../store/keys';
import type { Store } from '../../store/store';

/** Writes the rollout's next state, unless another call has moved it on since `previous`. Says whether it did. */
export function save(store: Store, previous: Rollout | undefined, next: Rollout): Promise<boolean> {
  const body = Buffer.from(JSON.stringify(next));
  if (!previous) return store.create(keys.rollout, body);
  const isCurrent = (bytes: Buffer) => (JSON.parse(bytes.toString()) as Rollout).serial === previous.serial;
  return store.update(keys.rollout, (bytes) => Promise.resolve(isCurrent(bytes) ? body : undefined));
}
