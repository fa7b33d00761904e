import { posix } from 'node:path';
import { folders } from './keys';
import type { BootRecord } from './records';
import { getJson, type Store } from './store';

export type Boot = BootRecord & { readonly kind: string };

/** The latest boots of each kind of node, or of one instance, the oldest first. */
export async function latestBoots(store: Store, count: number, instance = ''): Promise<Boot[]> {
  const kinds = (await store.folders(folders.boots)).map(async (folder) => {
    const keys = (await store.list(folder)).filter((key) => key.endsWith(`${instance}.json`)).slice(-count);
    // A worker can write anything here, and that must not hide the other records.
    const records = await Promise.all(keys.map((key) => getJson<unknown>(store, key).catch(unlessMalformed)));
    return records.filter(isBootRecord).map((record) => ({ ...record, kind: posix.basename(folder) }));
  });
  return (await Promise.all(kinds)).flat().sort((a, b) => a.started - b.started);
}

function unlessMalformed(error: unknown): undefined {
  if (!(error instanceof SyntaxError)) throw error;
}

function isBootRecord(value: unknown): value is BootRecord {
  const { started, revision, steps } = (value ?? {}) as Partial<BootRecord>;
  return typeof started === 'number' && typeof revision === 'string' && Array.isArray(steps);
}
