import type { Judge } from './judge';

/** A static token file, which is CSV. */
export function judgeTokens(judge: Judge, text: string): void {
  const short = tokenRows(text).find(({ columns }) => columns.length < 3);
  if (short) judge.invalid(`has too few columns in line ${short.line}. Write token,user,uid`);
}

/** The columns are the token, the user, the user's ID and the groups. */
export function tokenRows(text: string): { line: number; columns: string[] }[] {
  return text.split(/\r?\n/).flatMap((row, index) => {
    const cells = [...`${row},`.matchAll(/"((?:[^"]|"")*)",|([^,]*),/gy)];
    return row ? { line: index + 1, columns: cells.map(([, quoted, plain]) => quoted ?? plain ?? '') } : [];
  });
}
