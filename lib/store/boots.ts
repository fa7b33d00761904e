import { folders } from './keys';
import type { BootRecord } from './records';
import { BOOT_RECORD, readReports } from './reports';
import type { Store } from './store';

export type Boot = BootRecord & { readonly kind: string };

/** A record's key, below the folder of its kind of node. */
const NAME = /^(\d{10})-[\w-]+\.json$/;
/** A node's clock may be somewhat ahead of the reader's. */
const SKEW_SECONDS = 86_400;

/** The latest boots of each kind of node, or of one instance, the oldest first. Malformed records are left out. */
export async function latestBoots(store: Store, count: number, instance = '', kind?: string): Promise<Boot[]> {
  const kindOf = new Map<string, string>();
  for (const folder of kind ? [`${folders.boots}${kind}/`] : await store.folders(folders.boots)) {
    // A stray key, or one from the far future, would sort last and take a true record's place for ever.
    const isPast = (key: string) => Number(NAME.exec(key.slice(folder.length))?.[1]) < Date.now() / 1000 + SKEW_SECONDS;
    const listed = (await store.list(folder)).filter((key) => isPast(key) && key.endsWith(`${instance}.json`));
    for (const key of listed.slice(-count)) kindOf.set(key, folder.slice(folders.boots.length, -1));
  }
  const records = await readReports(store, [...kindOf.keys()], BOOT_RECORD);
  const boots = [...kindOf].flatMap(([key, kind]) => {
    const record = records.get(key);
    return record ? { ...record, kind } : [];
  });
  return boots.sort((a, b) => a.started - b.started);
}
