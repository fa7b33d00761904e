import type { AddonOrder } from '../../protocol/addons';
import type { ApiAccess } from '../../protocol/agent-config';
import type { Inventories } from './inventory';
import type { AddonRevision } from './revision';

/** All that one attempt at an add-on's order needs. */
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
