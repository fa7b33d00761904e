/** What each add-on has put into the cluster. It is kept in the cluster, so that a restore brings back both together. */
import type { ObjectHead } from '../../protocol/addons';
import type { ApiAccess } from '../../protocol/agent-config';
import type { AddonStatus } from '../../store/records';
import { applyObject, kubernetes } from '../api';
import { unless } from '../http';

const MAPS = '/api/v1/namespaces/kube-system/configmaps';
const LABEL = 'kubeseed/inventory';

/**
 * Whether an object was there before its add-on. If so, it is `adopted` when an earlier release of ours had applied it,
 * and `borrowed` when it is someone else's and the add-on only sets some fields.
 */
export type Origin = 'created' | 'adopted' | 'borrowed';

export interface Entry extends ObjectHead {
  readonly origin: Origin;
  /**
   * The shortened digests of the add-on's revisions that contain this object. If there is none, the object is being
   * deleted.
   */
  readonly revisions: readonly string[];
}

export interface Inventory {
  readonly objects: readonly Entry[];
  /** Set for a chart. `revision` is the one that Helm has installed, if that is certain. */
  readonly release?: { readonly origin: Origin; readonly revision?: string };
  /** How the last order that was finished has ended. */
  readonly outcome?: Omit<AddonStatus, 'time'>;
}

interface InventoryMap {
  readonly metadata: { readonly name: string };
  readonly data?: Partial<Record<keyof Inventory, string>>;
}

/** The name of an add-on's ConfigMap, and of its Lease. */
export function objectNameOf(addon: string): string {
  return `kubeseed-addon-${addon}`;
}

export class Inventories {
  constructor(private readonly api: ApiAccess) {}

  /** Every add-on's inventory, by the add-on's name. */
  async all(): Promise<Map<string, Inventory>> {
    const { items } = await kubernetes<{ items: InventoryMap[] }>(this.api, `${MAPS}?labelSelector=${LABEL}`);
    return new Map(items.map((map) => [map.metadata.name.slice(objectNameOf('').length), parse(map)]));
  }

  async get(addon: string): Promise<Inventory> {
    return parse(await kubernetes<InventoryMap>(this.api, `${MAPS}/${objectNameOf(addon)}`).catch(unless(404)));
  }

  /** The entries of all other add-ons. */
  async besides(addon: string): Promise<Entry[]> {
    return [...(await this.all())].flatMap(([name, { objects }]) => (name === addon ? [] : objects));
  }

  /** Only the holder of the add-on's lease writes, so nothing comes between the read and the write. */
  async update(addon: string, changes: Partial<Inventory>): Promise<void> {
    const parts = Object.entries({ ...(await this.get(addon)), ...changes }) as [string, unknown][];
    const data = Object.fromEntries(parts.flatMap(([name, part]) => (part ? [[name, JSON.stringify(part)]] : [])));
    const metadata = { name: objectNameOf(addon), labels: { [LABEL]: '' } };
    const map = { apiVersion: 'v1', kind: 'ConfigMap', metadata, data };
    await applyObject(this.api, `${MAPS}/${metadata.name}`, JSON.stringify(map));
  }

  async delete(addon: string): Promise<void> {
    await kubernetes(this.api, `${MAPS}/${objectNameOf(addon)}`, 'DELETE').catch(unless(404));
  }
}

function parse(map?: InventoryMap): Inventory {
  const parts = Object.entries(map?.data ?? {}).map(([name, text]): [string, unknown] => [name, JSON.parse(text)]);
  return { objects: [], ...Object.fromEntries(parts) };
}
