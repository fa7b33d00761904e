/** A master's part in the add-ons. Every master looks at every order, and whichever comes first carries it out. */
import { isDeepStrictEqual } from 'node:util';
import { describe } from '../../aws/errors';
import type { AddonOrder, AddonOrders } from '../../protocol/addons';
import type { ApiAccess } from '../../protocol/agent-config';
import { GROUP_LABEL } from '../../protocol/conventions';
import { keys } from '../../store/keys';
import type { AddonStatus } from '../../store/records';
import { getJson, putJson, type Store } from '../../store/store';
import { kubernetes } from '../api';
import { applyObjects } from './apply';
import { followChart } from './chart';
import { Inventories, type Inventory, objectNameOf } from './inventory';
import { alone } from './lease';
import { awaited, reasonOf } from './outcomes';
import { prune } from './prune';
import { AddonRevision } from './revision';
import type { Task } from './task';

type Outcome = Omit<AddonStatus, 'time'>;

/**
 * How often the inventories are read while no order is open. A restore may have taken the cluster back to before an
 * order.
 */
const QUIET_MS = 60_000;
const LONGEST_PAUSE_MS = 20_000;

export class AddonReconciler {
  private readonly inventories: Inventories;
  private readonly running = new Set<string>();
  /** The IDs of the removal orders that are done. A removal leaves no inventory that could record that. */
  private readonly removed = new Set<string>();
  private readonly pauses = new Map<string, { ms: number; until: number }>();
  private quiet = { orders: '', until: 0 };

  constructor(
    private readonly api: ApiAccess,
    private readonly store: Store,
  ) {
    this.inventories = new Inventories(api);
  }

  /** Starts on each open order, and does not wait: one add-on may need what another brings. */
  async look(): Promise<void> {
    const orders = (await getJson<AddonOrders>(this.store, keys.addonOrders)) ?? {};
    const text = JSON.stringify(orders);
    if (text === '{}' || (text === this.quiet.orders && Date.now() < this.quiet.until)) return;

    const inventories = await this.inventories.all();
    const hasWorkers = await this.hasWorkers();
    const open = (Object.entries(orders) as [string, AddonOrder][]).filter(([name, order]) =>
      inventories.has(name) ? isOpen(order, inventories.get(name), hasWorkers) : !this.removed.has(order.id),
    );
    const isAnyWaiting = [...inventories.values()].some(({ outcome }) => outcome?.state === 'waiting');
    if (open.length === 0) this.quiet = { orders: text, until: Date.now() + QUIET_MS / (isAnyWaiting ? 6 : 1) };

    for (const [name, order] of open) {
      if (this.running.has(name) || Date.now() < (this.pauses.get(order.id)?.until ?? 0)) continue;
      this.running.add(name);
      void alone(this.api, objectNameOf(name), () => this.carryOut(name, order, hasWorkers))
        .catch((error: unknown) => console.log(`kubeseed: cannot see to the add-on ${name}: ${describe(error)}`))
        .finally(() => this.running.delete(name));
    }
  }

  private async carryOut(name: string, order: AddonOrder, hasWorkers: boolean): Promise<void> {
    const { api, store, inventories } = this;
    // Another master may have had the lease in between, for this order or for a later one.
    const latest = (await getJson<AddonOrders>(store, keys.addonOrders))?.[name];
    const inventory = await inventories.get(name);
    if (latest?.id !== order.id || !isOpen(order, inventory, hasWorkers)) return;
    const report = (outcome: Outcome) =>
      putJson(store, keys.addonStatus(name), { time: new Date().toISOString(), ...outcome } satisfies AddonStatus);

    const attempt = async () => {
      // The store may no longer have the revision of a removal that was done long ago.
      if (order.holders.length === 0 && inventory.objects.length === 0 && !inventory.release) return;
      if (!this.pauses.has(order.id) && inventory.outcome?.order !== order.id)
        await report({ order: order.id, state: 'applying' });
      const revision = await AddonRevision.open(store, order.revision);
      await follow({ api, name, order, revision, inventories, hasWorkers });
    };
    const outcome = await attempt().then(
      (): Outcome => ({ order: order.id, state: order.holders.length > 0 ? 'applied' : 'removed' }),
      async (error: unknown): Promise<Outcome> => ({
        order: order.id,
        state: await this.stateAfter(error, name, hasWorkers),
        detail: reasonOf(error).slice(0, 2000),
      }),
    );
    if (isDeepStrictEqual(outcome, inventory.outcome)) return this.pause(order);
    console.log(`kubeseed: the add-on ${name} is ${outcome.state}${outcome.detail ? `: ${outcome.detail}` : ''}`);

    // The outcome goes to the store first, because an order that the inventory marks as done is never reported again.
    await report(outcome);
    if (outcome.state === 'applying' || outcome.state === 'waiting') this.pause(order);
    else this.pauses.delete(order.id);
    if (outcome.state === 'applying') return;
    if (outcome.state !== 'removed') return inventories.update(name, { outcome });
    await inventories.delete(name);
    this.removed.add(order.id);
  }

  /**
   * Decides whether an add-on that has failed keeps trying, waits for workers or has failed for good. Workers are
   * created after the control plane's stack, so a deploy must not wait for what only they can bring.
   */
  private async stateAfter(error: unknown, name: string, hasWorkers: boolean): Promise<Outcome['state']> {
    const missing = awaited(error);
    if (!missing) return 'failed';
    if (hasWorkers || missing === 'service') return 'applying';
    // An operator may create its own definitions, and so may an add-on that is waiting itself.
    const mayBring = ([other, { outcome, objects }]: [string, Inventory]) =>
      other === name ? objects.some(({ kind }) => kind === 'Deployment') : outcome?.state === 'waiting';
    return missing === 'pod' || [...(await this.inventories.all())].some(mayBring) ? 'waiting' : 'applying';
  }

  private pause({ id }: AddonOrder): void {
    const ms = Math.min(2 * (this.pauses.get(id)?.ms ?? 500), LONGEST_PAUSE_MS);
    this.pauses.set(id, { ms, until: Date.now() + ms });
  }

  private async hasWorkers(): Promise<boolean> {
    const path = `/api/v1/nodes?limit=1&labelSelector=${GROUP_LABEL}`;
    const { items } = await kubernetes<{ items: unknown[] }>(this.api, path);
    return items.length > 0;
  }
}

function isOpen({ id }: AddonOrder, inventory: Inventory | undefined, hasWorkers: boolean): boolean {
  if (inventory?.outcome?.order !== id) return true;
  // Manifests are tried again without workers, since their pods may tolerate the masters. A chart costs too much to try
  // on that chance.
  return inventory.outcome.state === 'waiting' && (hasWorkers || inventory.objects.length > 0);
}

async function follow(task: Task): Promise<void> {
  const { release } = task.revision.description;
  if (release) return followChart(task, release);
  if (task.order.holders.length > 0) await applyObjects(task);
  await prune(task);
}
