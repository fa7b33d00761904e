import { setTimeout as sleep } from 'node:timers/promises';
import { describe } from '../aws/errors';
import { within } from '../aws/retry';

export interface Request {
  readonly RequestType: 'Create' | 'Update' | 'Delete';
  readonly ResourceType: string;
  readonly ResponseURL: string;
  readonly StackId: string;
  readonly RequestId: string;
  readonly LogicalResourceId: string;
  readonly PhysicalResourceId?: string;
  readonly ResourceProperties: Record<string, unknown>;
  readonly OldResourceProperties?: Record<string, unknown>;
}

export interface Context {
  getRemainingTimeInMillis(): number;
}

export interface Outcome {
  readonly PhysicalResourceId: string;
  /** Anyone who can describe the stack can read this. */
  readonly Data?: Record<string, string>;
}

/** Stands for a resource whose creation failed. CloudFormation deletes it all the same. */
export const NEVER_CREATED = 'never-created';

const MARGIN_MS = 15_000;
const ATTEMPTS = 5;

/** Does the work and tells CloudFormation how it went, also if it throws or runs out of time. */
export async function answer(request: Request, context: Context, work: () => Promise<Outcome>): Promise<void> {
  const finished = new AbortController();
  const allowedMs = context.getRemainingTimeInMillis() - MARGIN_MS;
  const outOfTime = async () => {
    await sleep(allowedMs, undefined, { signal: finished.signal });
    throw new Error('Out of time. What was mirrored is kept, so deploy again.');
  };
  const [outcome, failure] = await Promise.race([within(allowedMs, work), outOfTime()]).then(
    (done) => [done] as const,
    (error: unknown) => [{ PhysicalResourceId: request.PhysicalResourceId ?? NEVER_CREATED }, describe(error)] as const,
  );
  finished.abort();
  await respond(request, outcome, failure);
}

export async function respond(request: Request, outcome: Outcome, failure?: string): Promise<void> {
  const { StackId, RequestId, LogicalResourceId, ResponseURL: url } = request;
  // The whole response may not pass 4,096 bytes.
  const result = failure === undefined ? { Status: 'SUCCESS' } : { Status: 'FAILED', Reason: failure.slice(0, 800) };
  console.log(request.RequestType, LogicalResourceId, result.Status, result.Reason ?? '');
  const body = JSON.stringify({ ...result, ...outcome, StackId, RequestId, LogicalResourceId });

  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    // The body is sent as bytes, so that fetch adds no Content-Type. The presigned URL was signed without one.
    const options = { method: 'PUT', body: Buffer.from(body), signal: AbortSignal.timeout(5000) };
    if ((await fetch(url, options).catch(() => undefined))?.ok) return;
    await sleep(attempt * 200);
  }
  throw new Error('CloudFormation did not take the response');
}
