import type { AddonOrder } from '../../protocol/addons';
import type { ApiAccess } from '../../protocol/agent-config';
import type { Inventories } from './inventory';
import type { AddonRevision } from './revision';

/** One attempt at an order. */
export interface Task {
  readonly api: ApiAccess;
  readonly name: string;
  readonly order: AddonOrder;
  readonly revision: AddonRevision;
  readonly inventories: Inventories;
  readonly hasWorkers: boolean;
}

/** Enough of a digest to tell an add-on's revisions apart, since an inventory has to fit into a ConfigMap. */
export function short(digest: string): string {
  return digest.slice(0, 12);
}
