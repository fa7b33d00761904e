import type { Judge } from './judge';

/** A static token file, which is CSV. */
export function judgeTokens(judge: Judge, text: string): void {
  const short = text.split('\n').findIndex((row) => row !== '' && row.split(',').length < 3);
  if (short >= 0) judge.invalid(`has too few columns in line ${short + 1}. Write token,user,uid`);
}
