/**
 * Our parser reads the syntax of YAML 1.2, and Kubernetes that of libyaml. This file rewrites what only libyaml and
 * kubectl take, so that it means the same to ours.
 */
import { isQuoted, type Token, tokensOf } from './tokens';

/** It keeps a value that starts far to the right from multiplying the size of the text. */
const MOST_INDENT = 80;

const endsItem = (token?: Token) => token !== undefined && /^[,\]}]$/.test(token.source);

/** One JSON object, or several in a row. */
export function isJson(text: string): boolean {
  try {
    return /^\s*\{/.test(text) && Boolean(JSON.parse(`[${text.replace(/\}\s*(?=\{)/g, '},')}]`));
  } catch {
    return false;
  }
}

export function fromJson(text: string): string {
  const sources = Array.from(tokensOf(text), ({ type, source, offset, depth }) => {
    if (type !== 'flow-map-start' || depth > 1) return source;
    return offset === 0 || text[offset - 1] === '\n' ? '--- {' : '\n--- {';
  });
  return sources.join('');
}

/** kubectl cuts a file at each line that starts with `---`, so a comment may follow at once, and a BOM after it. */
export function withPlainSeparators(text: string): string {
  return text.replace(/^---#/gm, '--- #').replace(/^(---.*\n)\ufeff/gm, '$1');
}

export function fromLibyaml(text: string): string {
  const tokens = [...tokensOf(text)].filter(({ source }) => source !== '');
  const isColonOfScalar = (index: number) =>
    tokens[index - 1]?.type === 'scalar' &&
    !/^[?|>]/.test(tokens[index - 1]?.source ?? '') &&
    tokens[index]?.source === ':' &&
    endsItem(tokens[index + 1]);

  const sources = tokens.map((token, index) => {
    const { type, source, depth } = token;
    if (isQuoted(token)) return requoted(source);
    if (type === 'comment') return /^\s*$/.test(tokens[index - 1]?.source ?? '') ? source : ` ${source}`;
    if (type === 'alias') return source.replace(/:$/, ' :');
    if (depth === 0) return source;

    // In brackets, [-] and [a:] hold text, and [?a] a key.
    if (type === 'seq-item-ind' && endsItem(tokens[index + 1])) return '"-"';
    if (isColonOfScalar(index + 1)) return `'${source.replaceAll("'", "''")}:'`;
    if (isColonOfScalar(index)) return '';
    return type === 'scalar' ? source.replace(/^\?/, '? ') : source;
  });
  return sources.join('');
}

/** libyaml has the escape `\'`, and three more line breaks, around which blanks fold away. */
function requoted(source: string): string {
  const text = source.startsWith('"') ? source.replace(/\\./g, (escape) => (escape === "\\'" ? "'" : escape)) : source;
  return text.replace(/(?<![ \t])[ \t]*([\u2028\u2029])[ \t]*/g, '$1').replaceAll('\x85', '\n');
}

/** libyaml does not mind how the lines inside brackets and quotes are indented. This indents them far enough. */
export function reindented(text: string): string {
  let done = '';
  for (let rest = text; ;) {
    const start = startOfBrokenValue(rest);
    const length = start === undefined ? undefined : lengthOfValue(rest.slice(start));
    if (start === undefined || length === undefined) return done + rest;
    const column = start - rest.lastIndexOf('\n', start);
    const indent = ' '.repeat(Math.min(column, MOST_INDENT));
    done += rest.slice(0, start) + rest.slice(start, start + length).replace(/\n(?=.)/g, `\n${indent}`);
    rest = rest.slice(start + length);
  }
}

function startOfBrokenValue(text: string): number | undefined {
  let [start, outer] = [0, 0];
  for (const token of tokensOf(text)) {
    if (outer === 0) start = token.offset;
    if (token.type === 'flow-error-end' || (isQuoted(token) && !isClosed(token))) return start;
    outer = token.depth;
  }
  return undefined;
}

/** At the start of a text, a value needs no indentation. */
function lengthOfValue(text: string): number | undefined {
  for (const token of tokensOf(text)) {
    if (token.type === 'flow-error-end' || (isQuoted(token) && !isClosed(token))) break;
    if (token.depth === 0) return token.offset + token.source.length;
  }
  return undefined;
}

function isClosed({ source }: Token): boolean {
  const inner = source.slice(1).replace(source.startsWith('"') ? /\\[^]/g : /''/g, '');
  return inner.endsWith(source.charAt(0));
}
