import { CST, Lexer } from 'yaml';

export interface Token {
  readonly type: CST.TokenType | 'block-scalar' | null;
  readonly source: string;
  readonly offset: number;
  /** How many brackets are open after it. */
  readonly depth: number;
}

/** The tokens of a text. Their sources add up to it. */
export function* tokensOf(text: string): Generator<Token> {
  let [offset, depth] = [0, 0];
  let announced: Token['type'] = null;
  let inBlockHeader = false;

  for (const lexeme of new Lexer().lex(text)) {
    const type: Token['type'] = announced ?? CST.tokenType(lexeme);
    if (!announced && type === 'doc-mode') continue;
    // The lexer sends a marker ahead of a scalar that has no quotes.
    announced = !announced && type === 'scalar' ? (inBlockHeader ? 'block-scalar' : 'scalar') : null;
    if (announced) continue;

    if (type === 'block-scalar-header' || type === 'block-scalar') inBlockHeader = type === 'block-scalar-header';
    if (type === 'flow-map-start' || type === 'flow-seq-start') depth++;
    if (type === 'flow-map-end' || type === 'flow-seq-end') depth = Math.max(depth - 1, 0);
    if (type === 'flow-error-end') depth = 0;
    const source = type === 'flow-error-end' ? '' : lexeme;
    yield { type, source, offset, depth };
    offset += source.length;
  }
}

export function isQuoted({ type }: Token): boolean {
  return type === 'single-quoted-scalar' || type === 'double-quoted-scalar';
}
