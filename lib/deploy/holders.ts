/** Records which CloudFormation resources use a revision. Pruning spares a revision until the last of them has gone. */
import { sha256 } from '../store/digest';
import { keys } from '../store/keys';
import type { Store } from '../store/store';
import type { Request } from './custom-resource';

/** Names a resource. Two resources can use one revision, as when a construct is renamed. */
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
