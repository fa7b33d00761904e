import { readFileSync } from 'node:fs';
import { request, type RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import type { ClientFiles } from '../protocol/agent-config';

export class HttpError extends Error {
  constructor(
    url: string,
    readonly status: number,
    /** The server's own message, at its full length. */
    readonly reason: string,
  ) {
    super(`${url} answered ${status}: ${reason.slice(0, 200)}`);
  }
}

/** A handler for `catch` that lets one status pass. */
export function unless(status: number) {
  return (error: unknown): undefined => {
    if (!(error instanceof HttpError && error.status === status)) throw error;
  };
}

export function mutualTls({ authority, certificate, key }: ClientFiles): RequestOptions {
  return { ca: readFileSync(authority), cert: readFileSync(certificate), key: readFileSync(key) };
}

/** One HTTPS request on a connection of its own, never through a proxy. Anything but success throws. */
export function call(url: string, options: RequestOptions, body?: object | string): Promise<string> {
  const headers = { 'content-type': 'application/json', ...(options.headers as object) };
  return new Promise((resolve, reject) => {
    const settings = { agent: false, signal: AbortSignal.timeout(10_000), ...options, headers };
    request(url, settings, (response) => {
      text(response).then((answer) => {
        const status = response.statusCode ?? 0;
        if (status < 300) resolve(answer);
        else reject(new HttpError(url, status, summary(answer)));
      }, reject);
    })
      .on('error', reject)
      .end(typeof body === 'object' ? JSON.stringify(body) : body);
  });
}

/** The message of a Kubernetes Status, or the first check that a health endpoint marks as failed. */
function summary(answer: string): string {
  const [, message, check] = /"message": ?"((?:[^"\\]|\\.)*)"|^\[-\](.*)$/m.exec(answer) ?? [];
  return message === undefined ? (check ?? answer.trim()) : (JSON.parse(`"${message}"`) as string);
}
