import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Large objects pass through a private folder, so that little is held in memory. */
export async function inScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'kubeseed-'));
  return work(folder).finally(() => rm(folder, { recursive: true, force: true }));
}
