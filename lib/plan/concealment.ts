/**
 * Makes values safe to show and to keep. What could be secret is replaced by a digest, so that values can still be
 * compared.
 */
import { posix } from 'node:path';
import { isMapping } from '../spec/data';
import type { Key } from '../spec/findings';
import { blanked, placeholder, placeholdersIn } from '../spec/placeholders';
import { sha256 } from '../store/digest';

/** This character separates what may be shown from the digest. */
const VEIL = '\0';

const SECRET_NAME = /(secrets?|passw(or)?d|passphrase|tokens?|credentials?|(api|access|private)[-_]?key)$/i;
const LOCAL_FILE = /^(source|chart|manifests|staticPods|(?!logFile)\w+Files?)$/;

/** Conceals every string in some options. `key` is where they stand. */
export function concealOptions(value: unknown, key: Key = []): unknown {
  if (Array.isArray(value)) return value.map((item) => concealOptions(item, key));
  if (isMapping(value)) {
    const entries = Object.entries(value).filter(([, inner]) => inner !== undefined);
    return Object.fromEntries(entries.map(([name, inner]) => [name, concealOptions(inner, [...key, name])]));
  }
  // A chart's password may be all digits.
  if (typeof value === 'number' && key.includes('values') && SECRET_NAME.test(String(key.at(-1))))
    return hidden(String(value));
  if (typeof value !== 'string') return value;

  const name = String(key.at(-1));
  if (name === 'content' || key.at(-2) === 'env' || key.includes('values')) return hidden(value);
  // Only a local file's name is kept, since the folder in which a project is checked out is no change.
  if (LOCAL_FILE.test(name) && key.at(-2) !== 'flags' && /^([a-z]:)?[\\/]/i.test(value))
    return `.../${posix.basename(value.replaceAll('\\', '/'))}`;
  return conceal(name, value);
}

/** The value of an option or a flag of that name. */
export function conceal(name: string, value: string): string {
  const isSwitch = value === 'true' || value === 'false';
  if ((SECRET_NAME.test(name) && !isSwitch) || value.includes('\n')) return hidden(value);
  const masked = withoutPasswords(value);
  return masked === value ? value : hidden(value, masked);
}

/** The placeholders stay, since what they stand for is compared too. */
export function hidden(value: string, standIn = '(hidden)'): string {
  const placeholders = placeholdersIn(value).map(({ kind, name }) => placeholder(kind, name));
  return [standIn, VEIL, sha256(blanked(value)), ...placeholders].join('');
}

export function visiblePart(concealed: string): string {
  return concealed.replace(/\0.*/s, '');
}

/** Masks the user and password of an address, and a URL's query, which may be a signature or a token. */
export function withoutPasswords(text: string): string {
  // A password may hold a space.
  return /^[a-z][\w+.-]*:\/\//i.test(text) ? maskedUrl(text) : text.replace(/\S+/g, maskedWord);
}

function maskedWord(word: string): string {
  if (word.includes('://')) return maskedUrl(word);
  // Only its port tells `user:password@host:80` from a name such as `oidc:me@example.com`.
  return word.replace(/^[^:]*:.*(?=@(?!sha256:)[\w.-]+:\d)/, '***');
}

function maskedUrl(url: string): string {
  const start = url.indexOf('://') + 3;
  const [scheme, rest] = [url.slice(0, start), url.slice(start)];
  // Either the password has a question mark, or the query has an at sign.
  if (rest.includes('?') && rest.indexOf('?') < rest.lastIndexOf('@')) return `${scheme}***`;
  return scheme + rest.replace(/^.*@/s, '***@').replace(/\?.+/s, '?***');
}
