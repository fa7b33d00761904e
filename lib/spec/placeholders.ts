/** Stand-ins, inside strings, for what is only known at deploy. The deploy handler fills them in. */

export type PlaceholderKind =
  /** A property of the custom resource: an address, an ARN, or a CDK token of the user's. */
  | 'value'
  /** The same, for an IAM ARN whose path has to be dropped. */
  | 'iam-arn'
  | 'authority-certificate'
  | 'authority-certificate-base64'
  | 'authority-key'
  | 'leaf-certificate'
  | 'leaf-key'
  | 'signing-key'
  | 'signing-public-key'
  /** 32 random bytes, in base64. */
  | 'secret'
  /** The secret half of a bootstrap token. */
  | 'token-secret'
  /** The name and digest of the image in the archive at a path. */
  | 'image';

export interface Placeholder {
  readonly kind: PlaceholderKind;
  readonly name: string;
}

export const PLACEHOLDER_PREFIX = '<kubeseed:';
const PATTERN = /<kubeseed:([a-z0-9-]+):([^<>\s]+)>/g;

export function placeholder(kind: PlaceholderKind, name: string): string {
  return `${PLACEHOLDER_PREFIX}${kind}:${name}>`;
}

export function placeholdersIn(text: string): Placeholder[] {
  return [...text.matchAll(PATTERN)].map(([, kind, name]) => ({ kind, name }) as Placeholder);
}

export function isDeployTime(text: string): boolean {
  return placeholdersIn(text).length > 0;
}

/** One pass, so that a value is never read as a placeholder itself. */
export function fill(text: string, lookUp: (found: Placeholder) => string): string {
  return text.replace(PATTERN, (_, kind: PlaceholderKind, name: string) => lookUp({ kind, name }));
}

/** A copy of plain data with every string value changed. */
export function mapStrings<T>(data: T, change: (text: string) => string): T {
  return JSON.parse(JSON.stringify(data), (_, value: unknown) =>
    typeof value === 'string' ? change(value) : value,
  ) as T;
}
