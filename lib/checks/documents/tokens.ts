import type { Judge } from './judge';

export interface TokenRow {
  readonly line: number;
  /** The token, the user, the user's ID and the groups. */
  readonly columns: string[];
  /** Go's CSV reader stops here, at a quote that does not enclose a whole column. */
  readonly hasStrayQuote: boolean;
}

/** A static token file, which is CSV. */
export function judgeTokens(judge: Judge, text: string): void {
  if (/^.{0,3}\0/s.test(text)) return judge.invalid('is saved as UTF-16, which Go does not read. Save it as UTF-8');
  const rows = tokenRows(text);
  const broken = rows.find(({ columns, hasStrayQuote }) => hasStrayQuote || columns.length < 3);
  if (broken?.hasStrayQuote)
    return judge.invalid(`has a stray quote in line ${broken.line}. Quote a whole column, with no blank before it`);
  if (broken) return judge.invalid(`has too few columns in line ${broken.line}. Write token,user,uid`);

  // The file that we write is judged by its options.
  if (judge.file.origin.key.length === 0) return;
  const lastLines = new Map(rows.map(({ line, columns }) => [columns[0], line]));
  for (const { line, columns } of rows) {
    const [token = ''] = columns;
    const warn = (what: string, wayOut: string) =>
      judge.report('input-ignored', `has ${what} in line ${line}, ${wayOut}`);
    if (token.startsWith('\ufeff')) warn('a BOM', 'which becomes part of the token. Save the file without one');
    else if (!/^\S+$/.test(token)) warn('a token that is empty or has a blank', 'which nobody can present. Correct it');
    else if (lastLines.get(token) !== line) warn('a token', 'which a later line takes for its own user. Keep one');
    if (columns.slice(4).some(Boolean)) warn('over four columns', 'and the rest is not read. Quote the groups: "a,b"');
  }
}

/** The rows as Go's encoding/csv reads them, up to the first that it rejects. */
export function tokenRows(text: string): TokenRow[] {
  const rows: TokenRow[] = [];
  let [line, start, columns] = [1, 1, [] as string[]];
  const lines = `${text}\n`.replaceAll('\r\n', '\n');
  for (const [whole, quoted, plain = '', end] of lines.matchAll(/(?:"([^"]*(?:""[^"]*)*)"|([^",\n]*))([^])/gy)) {
    if (whole !== '\n' || columns.length > 0) columns.push(quoted?.replaceAll('""', '"') ?? plain);
    line += whole.split('\n').length - 1;
    if (end === ',') continue;
    if (columns.length > 0) rows.push({ line: start, columns, hasStrayQuote: end !== '\n' });
    if (end !== '\n') break;
    [start, columns] = [line, []];
  }
  return rows;
}
