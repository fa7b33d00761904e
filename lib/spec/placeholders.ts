/**
 * Stand-ins, inside strings, for what is only known at deploy. The deploy handler fills them in.
 *
 * Users' text shares those strings, so a placeholder carries a seal that only `placeholder()` can compute. Text without
 * the right seal is text, however it looks. A seal differs from run to run and must not leave the process: `shown()`
 * takes it off for people, and `toWritten()` for a file.
 */
import { createHmac, randomBytes } from 'node:crypto';

export type PlaceholderKind =
  /** A property of the custom resource: an address, an ARN, or a CDK token of the user's. */
  | 'value'
  /** The same, for an IAM ARN whose path has to be dropped. */
  | 'iam-arn'
  /** The same, as a number. It is the whole of its string. */
  | 'number'
  /** The certificates of all generations that are trusted. */
  | 'authority-certificate'
  | 'authority-certificate-base64'
  /** The certificate and the key of the generation that signs. */
  | 'authority-signer'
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

const SECRET_KINDS: PlaceholderKind[] = ['authority-key', 'leaf-key', 'signing-key', 'secret', 'token-secret'];

const SEALING_KEY = randomBytes(32);
const SEALED = /<kubeseed:([a-z0-9-]+):([^<>\s]+):[0-9a-f]{32}>/g;

const OPENING = '<kubeseed:';
const WRITTEN = /<kubeseed:([a-z0-9-]+):([^<>\s]+)>/g;
/** In a file, this stands for an opening that is only text. */
const QUOTED_OPENING = '<kubeseed:text:opening>';

export function placeholder(kind: PlaceholderKind, name: string): string {
  if (!/^[^<>\s]+$/.test(name)) throw new Error(`A placeholder cannot be named ${JSON.stringify(name)}`);
  // The seal covers the kind and the name, so no piece of one placeholder can be joined up into another.
  const seal = createHmac('sha256', SEALING_KEY).update(`${kind}:${name}`).digest('hex').slice(0, 32);
  return `${OPENING}${kind}:${name}:${seal}>`;
}

export function placeholdersIn(text: string): Placeholder[] {
  return piecesOf(text).filter((piece) => typeof piece !== 'string');
}

export function isDeployTime(text: string): boolean {
  return placeholdersIn(text).length > 0;
}

export function standsForSecret({ kind }: Placeholder): boolean {
  return SECRET_KINDS.includes(kind);
}

export function fill(text: string, lookUp: (found: Placeholder) => string): string {
  return piecesOf(text)
    .map((piece) => (typeof piece === 'string' ? piece : lookUp(piece)))
    .join('');
}

/** How a placeholder is spelled outside the process. */
export function spell({ kind, name }: Placeholder): string {
  return `${OPENING}${kind}:${name}>`;
}

/** Text for people to read. */
export function shown(text: string): string {
  return fill(text, spell);
}

/** Text to sort by or to hash. It has no seal, and no number of a CDK token, which moves when another is added. */
export function blanked(text: string): string {
  return fill(text, () => '_');
}

/** Text for a file, in which every opening that is not a placeholder's is quoted. `fromWritten()` undoes it. */
export function toWritten(text: string): string {
  return piecesOf(text)
    .map((piece) => (typeof piece === 'string' ? piece.replaceAll(OPENING, QUOTED_OPENING) : spell(piece)))
    .join('');
}

/** Only for what `toWritten()` gave: it seals whatever is spelled like a placeholder. */
export function fromWritten(written: string): string {
  return written.replace(WRITTEN, (whole, kind: PlaceholderKind, name: string) =>
    whole === QUOTED_OPENING ? OPENING : placeholder(kind, name),
  );
}

/** A copy of plain data with every string value changed. */
export function mapStrings<T>(data: T, change: (text: string) => string): T {
  return JSON.parse(JSON.stringify(data), (_, value: unknown) =>
    typeof value === 'string' ? change(value) : value,
  ) as T;
}

/** The placeholders of a string, and the plain text around them. */
function piecesOf(text: string): (string | Placeholder)[] {
  const pieces: (string | Placeholder)[] = [];
  let start = 0;
  for (const { 0: whole, 1: kind, 2: name, index } of text.matchAll(SEALED)) {
    const found = { kind, name } as Placeholder;
    if (whole !== placeholder(found.kind, found.name)) continue;
    pieces.push(text.slice(start, index), found);
    start = index + whole.length;
  }
  return [...pieces, text.slice(start)];
}
