/** Reads what nodes write. A node may be broken or in the wrong hands, so none of it is believed before it is checked. */
import * as v from 'valibot';
import { folders, keys } from './keys';
import type { AddonStatus, Answer, Backup, BootRecord, LoginStatus, MasterStatus } from './records';
import type { Store } from './store';

/** The size limit of a report: several times the longest that the agent writes. */
const MOST_BYTES = 64 * 1024;
/** The year 9999, in seconds since 1970. A later time cannot be printed. */
const LAST_SECOND = 253_402_300_799;

const text = v.string();
const amount = v.pipe(v.number(), v.finite());
const time = v.pipe(
  v.string(),
  v.isoTimestamp(),
  v.check((one) => !Number.isNaN(Date.parse(one))),
);

export const BOOT_RECORD: v.GenericSchema<BootRecord> = v.object({
  instance: text,
  revision: text,
  started: v.pipe(amount, v.minValue(0), v.maxValue(LAST_SECOND)),
  outcome: v.picklist(['booting', 'ready', 'failed']),
  steps: v.array(v.object({ name: text, began: amount, ended: v.optional(amount) })),
  failure: v.optional(v.object({ step: text, reason: text, log: v.array(text) })),
});

export const MASTER_STATUS: v.GenericSchema<MasterStatus> = v.object({
  time,
  instance: text,
  revision: text,
  certificateExpires: v.optional(time),
  volumeUsedPercent: v.optional(amount),
  quotaUsedPercent: v.optional(amount),
  etcdAlarms: v.optional(v.array(text)),
});

export const LOGIN_STATUS: v.GenericSchema<LoginStatus> = v.object({
  time,
  instance: text,
  sha256: v.optional(text),
  since: v.optional(time),
  problem: v.optional(text),
});

export const ADDON_STATUS: v.GenericSchema<AddonStatus> = v.object({
  time,
  order: text,
  state: v.picklist(['applying', 'waiting', 'applied', 'removed', 'failed']),
  detail: v.optional(text),
});

export const BACKUP: v.GenericSchema<Backup> = v.object({
  id: text,
  time,
  reason: v.picklist(['schedule', 'roll', 'request']),
  sha256: v.pipe(text, v.regex(/^[0-9a-f]{64}$/)),
  bytes: amount,
  keys: amount,
  revision: text,
  kubernetesVersion: text,
  etcdVersion: text,
});

export const ANSWER: v.GenericSchema<Answer> = v.object({
  state: v.picklist(['prepared', 'done', 'failed']),
  detail: text,
});

/** Reads a report. A malformed one counts as absent, and fields that the schema does not know are dropped. */
export async function readReport<T>(store: Store, key: string, schema: v.GenericSchema<T>): Promise<T | undefined> {
  const bytes = await store.getStart(key, MOST_BYTES);
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), bytes?.toString());
  return parsed.success ? parsed.output : undefined;
}

/**
 * Reads several reports, by key. A node can also write an object that its reader may not open, under a key
 * of its own choice. So one that cannot be read is left out too, unless none can: then the reader lacks a right.
 */
export async function readReports<T>(
  store: Store,
  list: string[],
  schema: v.GenericSchema<T>,
): Promise<Map<string, T>> {
  const results = await Promise.allSettled(
    list.map(async (key) => [key, await readReport(store, key, schema)] as const),
  );
  const [first] = results;
  if (first?.status === 'rejected' && results.every(({ status }) => status === 'rejected')) throw first.reason;
  const read = results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
  return new Map(read.flatMap(([key, report]) => (report ? [[key, report]] : [])));
}

/** A node that has been silent for longer is down. */
const FRESH_MS = 5 * 60_000;

function isFresh(report: { time: string }): boolean {
  return Math.abs(Date.now() - Date.parse(report.time)) < FRESH_MS;
}

/** What each running master says of itself. */
export async function masterStatuses(store: Store): Promise<MasterStatus[]> {
  const listed = (await store.list(folders.status)).filter((key) => !key.includes('/', folders.status.length));
  return [...(await readReports(store, listed, MASTER_STATUS)).values()].filter(isFresh);
}

/** What each running node of a kind says of its IAM mappings. */
export async function loginStatuses(store: Store, kind: string): Promise<LoginStatus[]> {
  const reports = await readReports(store, await store.list(`${folders.loginStatus}${kind}/`), LOGIN_STATUS);
  return [...reports].flatMap(([key, one]) =>
    key === keys.loginStatus(kind, one.instance) && isFresh(one) ? one : [],
  );
}
