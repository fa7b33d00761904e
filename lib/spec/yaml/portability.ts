/** Finds valid YAML 1.2 that libyaml cannot read. It matters where a program gets the user's own text. */
import { isQuoted, type Token } from './tokens';

const UNPRINTABLE = /[^\t\n\r -~\x85\xa0-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u;

/** The first such construct: what it is, and what to write instead. */
export function findUnportable(tokens: readonly Token[]): { cause: string; offset: number } | undefined {
  /** The last token that is neither blank nor a comment after a block's header. */
  let written: Token | undefined;
  for (const [index, token] of tokens.entries()) {
    const isTab = isStrayTab(token, tokens[index - 1], written);
    const cause = isTab ? 'a tab among its indentation. Use spaces' : causeIn(token);
    if (cause) return { cause, offset: token.offset };
    const isAside = token.type === 'comment' && written?.type === 'block-scalar-header';
    if (token.type !== 'space' && token.type !== 'newline' && !isAside) written = token;
  }
  return undefined;
}

function causeIn(token: Token): string | undefined {
  const { type, source, depth } = token;
  if (UNPRINTABLE.test(source)) return 'a control character. Remove it';
  if (!isQuoted(token) && /[\x85\u2028\u2029][^\n]/.test(source)) return 'a Unicode line separator. Remove it';

  switch (type) {
    case 'scalar':
      return depth > 0 && /^:|.\?/s.test(source)
        ? 'a value in brackets that starts with : or holds a ?. Quote it'
        : undefined;
    case 'double-quoted-scalar':
      return /\\(\/|u[dD][89a-fA-F])/.test(source.replaceAll('\\\\', ''))
        ? 'an escape that only JSON has. Write the character itself'
        : undefined;
    case 'anchor':
      return /^&[\w-]+$/.test(source) ? undefined : 'an anchor with an unusual name. Use letters, digits, - and _';
    case 'directive-line':
      return /^%YAML\s+(?!\s|1\.1\b)/.test(source) ? 'a %YAML directive for another version. Remove it' : undefined;
    default:
      return undefined;
  }
}

function isStrayTab({ type, source, depth }: Token, previous?: Token, written?: Token): boolean {
  // Unless a block's header gives the indentation, libyaml looks for it in the first line.
  if (type === 'block-scalar') return /^[ \n]*\t/.test(source) && !/\d/.test(written?.source ?? '');
  if (type !== 'space' || depth > 0 || !source.includes('\t')) return false;
  // A scalar without quotes takes in the blank lines after it, if they start with spaces.
  if (previous?.type === 'space') return written?.type !== 'scalar';
  return ['newline', 'block-scalar', 'seq-item-ind', 'explicit-key-ind'].includes(previous?.type ?? 'newline');
}
