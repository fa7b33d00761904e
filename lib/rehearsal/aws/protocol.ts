/** What the mocked services have in common. */
import type { IncomingMessage, ServerResponse } from 'node:http';

export class AwsError extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly status = 400,
  ) {
    super(message);
  }
}

/** Who signed a request. */
export interface Caller {
  readonly roleArn: string;
  readonly sessionName: string;
}

export interface Call {
  readonly caller: Caller;
  readonly parameters: Readonly<Record<string, string | undefined>>;
}

/** A service's operations, by action. Each gives back the fields of its result. */
export type Operations = Partial<Record<string, (call: Call) => object | Promise<object>>>;

export interface Exchange {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  readonly url: URL;
}

/** A list becomes repeated elements of its key's name. */
export function toXml(fields: object): string {
  return Object.entries(fields)
    .flatMap(([name, value]: [string, unknown]) =>
      [value ?? []]
        .flat()
        .map((item: unknown) => `<${name}>${isScalar(item) ? escape(String(item)) : toXml(item as object)}</${name}>`),
    )
    .join('');
}

function isScalar(value: unknown): value is string | number | boolean {
  return typeof value !== 'object';
}

function escape(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** The values of the numbered parameters that match a pattern, such as `Targets.member.N.Id`. */
export function listed({ parameters }: Call, pattern: string): string[] {
  const values: string[] = [];
  for (let value; (value = parameters[pattern.replace(/\bN\b/, String(values.length + 1))]) !== undefined;)
    values.push(value);
  return values;
}
