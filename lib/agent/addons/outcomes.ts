import { describe } from '../../aws/errors';
import { HttpError } from '../http';

/** Something that an add-on needs is not there yet, or has not gone yet. */
export class NotYet extends Error {}

/** The add-on cannot be applied before a pod runs. */
export class NeedsPod extends NotYet {}

/** These errors are recognized by their words, since Helm passes the API's errors on as text. */
const POD_IS_MISSING = /failed calling webhook|the server is currently unable to handle the request/;
const OBJECT_IS_MISSING =
  /no matches for kind|could not find the requested resource|(namespaces?|serviceaccount) "[^"]+" not found|no (PriorityClass|RuntimeClass)|RuntimeClass "[^"]+" not found|being terminated|definition is terminating/;
const API_IS_AWAY = /etcdserver: |connection refused|connection reset|cluster unreachable|TLS handshake timeout/;

/** What a later attempt waits for, or undefined if it would fail as this one did. */
export function awaited(error: unknown): 'pod' | 'object' | 'service' | undefined {
  const text = reasonOf(error);
  if (error instanceof NeedsPod || POD_IS_MISSING.test(text)) return 'pod';
  if (error instanceof NotYet || OBJECT_IS_MISSING.test(text)) return 'object';
  return API_IS_AWAY.test(text) || !isRefusal(error) ? 'service' : undefined;
}

/** An error's message, with its causes and with the API server's whole answer. */
export function reasonOf(error: unknown): string {
  if (error instanceof HttpError) return error.reason;
  return error instanceof Error && error.cause ? `${error.message}: ${reasonOf(error.cause)}` : describe(error);
}

/** Helm's own verdict on a chart. */
export class HelmError extends Error {}

function isRefusal(error: unknown): boolean {
  // A server-side apply answers 500 for a field that the kind does not have.
  if (error instanceof HttpError) return error.status <= 500 && ![401, 409, 429].includes(error.status);
  return error instanceof HelmError || (error instanceof Error && isRefusal(error.cause));
}
