/** The one object in the store that says which revision of each add-on the masters are to apply. */
import { randomUUID } from 'node:crypto';
import { retryFor } from '../../aws/retry';
import type { AddonOrder, AddonOrders, Holder } from '../../protocol/addons';
import { liveSetsOf } from '../../store/index-format';
import { keys } from '../../store/keys';
import { putJson, type Store } from '../../store/store';

/** How long a removal's order is kept. After that, the store no longer has the revision that it would remove. */
const REMOVAL_LASTS_MS = 30 * 86_400_000;

class LostRace extends Error {}

/** Creates the object if it is missing, since a master cannot tell a missing object from one that it may not read. */
export async function openAddonOrders(store: Store): Promise<void> {
  if (!(await store.has(keys.addonOrders))) await store.create(keys.addonOrders, Buffer.from('{}'));
}

/**
 * Clears the orders before an upgrade from masters of 0.1.0, which have the add-ons as a live set. If an earlier try
 * was rolled back, the handler of 0.1.0 has answered the add-ons' deletions, and left their orders behind.
 */
export async function dropOrdersOfFailedUpgrade(store: Store, runningRevision?: string): Promise<void> {
  const index = runningRevision && (await store.get(keys.revision('masters', runningRevision)));
  if (index && liveSetsOf(index.toString()).some((key) => key.endsWith('/addons')))
    await putJson(store, keys.addonOrders, {});
}

/** Changes who holds an add-on. Gives back the order for the masters, unless `change` leaves the holders as they are. */
export async function changeHolders(
  store: Store,
  name: string,
  isUndo: boolean,
  change: (holders: readonly Holder[]) => readonly Holder[],
): Promise<AddonOrder | undefined> {
  await openAddonOrders(store);
  const attempt = async () => {
    const result: { order?: AddonOrder } = {};
    const isWritten = await store.update(keys.addonOrders, (stored) => {
      const orders = JSON.parse(stored.toString()) as AddonOrders;
      const before = orders[name]?.holders ?? [];
      const holders = change(before);
      const revision = (holders.at(-1) ?? orders[name])?.revision;
      if (holders === before || !revision) return Promise.resolve(undefined);
      result.order = { id: randomUUID(), time: Date.now(), holders, revision, isUndo };
      return Promise.resolve(Buffer.from(JSON.stringify({ ...withoutOldRemovals(orders), [name]: result.order })));
    });
    if (result.order && !isWritten) throw new LostRace(`Others keep writing ${keys.addonOrders}`);
    return result.order;
  };
  // CloudFormation sends the requests of many add-ons at once.
  return retryFor(180_000, (error) => error instanceof LostRace, attempt);
}

function withoutOldRemovals(orders: AddonOrders): AddonOrders {
  const isCurrent = (order?: AddonOrder) =>
    order && (order.holders.length > 0 || Date.now() - order.time < REMOVAL_LASTS_MS);
  return Object.fromEntries(Object.entries(orders).filter(([, order]) => isCurrent(order)));
}
