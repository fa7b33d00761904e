import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { sha256OfFile } from '../store/digest';
import { retry } from '../aws/retry';

/** An answer that asking again would not change. */
export class Refusal extends Error {}

const PAUSES_MS = [500, 2000, 5000];

/** Runs an HTTP exchange, again if the network or the server fails it. */
export function persistently<T>(exchange: () => Promise<T>): Promise<T> {
  return retry(PAUSES_MS, (error) => !(error instanceof Refusal), exchange);
}

export function expectSuccess(response: Response): Response {
  if (response.ok) return response;
  const message = `the server answered ${response.status}`;
  throw response.status >= 500 || response.status === 429 ? new Error(message) : new Refusal(message);
}

/** Streams a response's body to a file, and refuses it unless it has the hash. */
export async function save(response: Response, file: string, sha256: string): Promise<void> {
  await pipeline(expectSuccess(response).body ?? [], createWriteStream(file));
  const actual = await sha256OfFile(file);
  if (actual !== sha256) throw new Refusal(`its SHA-256 is ${actual}, not ${sha256}`);
}

export async function download(url: string, file: string, sha256: string): Promise<void> {
  await persistently(async () => save(await fetch(url), file, sha256)).catch((cause: unknown) => {
    // Without the query, which may be a signature.
    throw new Error(`Cannot mirror ${url.replace(/\?.*/, '')}`, { cause });
  });
}
