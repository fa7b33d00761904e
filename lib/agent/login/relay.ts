/** The API server answers 401 if its webhook is away. This relay makes a login wait for the authenticator instead. */
import { once } from 'node:events';
import type { IncomingMessage, RequestListener } from 'node:http';
import { Agent, request } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe } from '../../aws/errors';

/** The API server gives its webhook 30 seconds. */
const PATIENCE_MS = 25_000;
const PAUSE_MS = 100;
const JSON_TYPE = { 'content-type': 'application/json' };

export interface Reply {
  readonly status: number;
  readonly body: Buffer;
}

/** Sends a TokenReview to the authenticator. It throws if there is no reply before `signal` aborts. */
export type Forward = (review: Buffer, signal?: AbortSignal) => Promise<Reply>;

/** Sends each review again until the authenticator answers. That is safe, since a review changes nothing. */
export function patientForwarder(port: number, authority: Buffer): Forward {
  const agent = new Agent({ keepAlive: true, ca: authority });
  const target = { agent, host: '127.0.0.1', port, path: '/authenticate', method: 'POST', headers: JSON_TYPE };

  return async (review, signal = AbortSignal.timeout(PATIENCE_MS)) => {
    for (;;) {
      try {
        // An error after the response has begun also fails the reading of its body.
        const sent = request({ ...target, signal }).on('error', () => undefined);
        const [response] = (await once(sent.end(review), 'response')) as [IncomingMessage];
        return { status: response.statusCode ?? 502, body: await buffer(response) };
      } catch (cause) {
        await sleep(PAUSE_MS);
        if (signal.aborted) throw new Error('the authenticator does not answer', { cause });
      }
    }
  };
}

export function relayTo(forward: Forward): RequestListener {
  return (incoming, outgoing) => {
    buffer(incoming)
      .then((review) => forward(review))
      .then(
        ({ status, body }) => outgoing.writeHead(status, JSON_TYPE).end(body),
        (error: unknown) => outgoing.writeHead(502).end(describe(error)),
      );
  };
}
