import { pipeline } from 'node:stream/promises';
import { sha256OfFile } from '../store/digest';
import { retry, retryFor, Throttled } from '../aws/retry';
import { writeLargeFile } from '../store/large-files';

/** An answer that asking again would not change. */
export class Refusal extends Error {}

const PAUSES_MS = [500, 2000, 5000];
/** public.ecr.aws allows each address one anonymous pull a second, and functions share addresses: aws/aws-cdk#16927. */
const THROTTLED_MS = 10 * 60_000;

/** Runs an HTTP exchange: a few times if the network or the server fails it, and for minutes while it is throttled. */
export function persistently<T>(exchange: () => Promise<T>): Promise<T> {
  const isThrottled = (error: Error) => error instanceof Throttled;
  const isFault = (error: Error) => !isThrottled(error) && !(error instanceof Refusal);
  return retryFor(THROTTLED_MS, isThrottled, () => retry(PAUSES_MS, isFault, exchange));
}

export function expectSuccess(response: Response): Response {
  if (response.ok) return response;
  // A body that nobody reads holds its connection.
  response.body?.cancel().catch(() => undefined);
  const message = `the server answered ${response.status}`;
  if (response.status === 429) {
    const seconds = secondsAskedBy(response);
    const when = seconds > 0 ? `in ${seconds} s` : 'later';
    throw new Throttled(
      `${message}, too many requests. What was mirrored is kept, so deploy again ${when}`,
      seconds * 1000,
    );
  }
  throw response.status >= 500 ? new Error(message) : new Refusal(message);
}

/** `Retry-After` holds either seconds or a date. */
function secondsAskedBy({ headers }: Response): number {
  const asked = headers.get('retry-after') ?? '';
  const seconds = /^\d+$/.test(asked) ? Number(asked) : Math.ceil((Date.parse(asked) - Date.now()) / 1000);
  return seconds > 0 ? seconds : 0;
}

/** Streams a response's body to a file, and refuses it unless it has the hash. */
export async function save(response: Response, file: string, sha256: string): Promise<void> {
  await pipeline(expectSuccess(response).body ?? [], writeLargeFile(file));
  const actual = await sha256OfFile(file);
  if (actual !== sha256) throw new Refusal(`its SHA-256 is ${actual}, not ${sha256}`);
}

export async function download(url: string, file: string, sha256: string): Promise<void> {
  await persistently(async () => save(await fetch(url), file, sha256)).catch((cause: unknown) => {
    // Without the query, which may be a signature.
    throw new Error(`Cannot mirror ${url.replace(/\?.*/, '')}`, { cause });
  });
}
