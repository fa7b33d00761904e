import type { AddonOrders } from '../../protocol/addons';
import { keys } from '../../store/keys';
import { ADDON_STATUS, readReport } from '../../store/reports';
import { getJson, type Store } from '../../store/store';
import { table, timeText } from '../table';

type AddonState = Awaited<ReturnType<typeof addonStates>>[number];

/** Each add-on that a stack has, or that is not removed yet. It is `pending` until a master takes its order up. */
export async function addonStates(store: Store) {
  const orders = Object.entries((await getJson<AddonOrders>(store, keys.addonOrders)) ?? {});
  const states = orders.map(async ([name, order]) => {
    const said = await readReport(store, keys.addonStatus(name), ADDON_STATUS);
    const { state = 'pending', time, detail } = said?.order === order?.id && said ? said : {};
    return { name, state, since: time, detail };
  });
  return (await Promise.all(states))
    .filter(({ state }) => state !== 'removed')
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

export function addonTable(addons: readonly AddonState[]): string {
  const rows = addons.map(({ name, state, since, detail }) => {
    const words = state === 'waiting' ? 'waiting for a worker' : state;
    return [name, since ? timeText(since) : '-', detail ? `${words}: ${detail}` : words];
  });
  return table([['ADD-ON', 'SINCE', 'STATE'], ...rows]);
}
