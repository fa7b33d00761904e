/** Which resources have a revision. Pruning spares it until the last has let go. */
import { sha256 } from '../store/digest';
import { keys } from '../store/keys';
import type { Store } from '../store/store';
import type { Request } from './custom-resource';

/** Two resources can have one revision, as when a construct is renamed. */
export function holderOf({ StackId, LogicalResourceId }: Request): string {
  return sha256(`${StackId} ${LogicalResourceId}`);
}

export function hold(store: Store, digest: string, request: Request): Promise<void> {
  return store.put(keys.holder(digest, holderOf(request)), Buffer.from(request.LogicalResourceId));
}

export async function letGo(store: Store, digest: string, request: Request): Promise<void> {
  await store.put(keys.retired(digest), Buffer.from(new Date().toISOString()));
  await store.delete(keys.holder(digest, holderOf(request)));
}
