import { characterAt, LONGEST_MESSAGE } from './batch';

export interface Line {
  /** Without its newline. What is not UTF-8 has become U+FFFD. */
  readonly text: string;
  /** The offset after it. */
  readonly end: number;
}

/**
 * Splits bytes that begin at `offset`. A line that is too long for an event comes in parts, which bounds the memory.
 * A last line without a newline is given only if its writer `hasFinished`.
 */
export async function* linesOf(chunks: AsyncIterable<Buffer>, offset = 0, hasFinished = true): AsyncGenerator<Line> {
  let rest = Buffer.alloc(0);
  const take = (length: number, newline: 0 | 1): Line => {
    const text = rest.toString('utf8', 0, length);
    rest = rest.subarray(length + newline);
    return { text, end: (offset += length + newline) };
  };
  for await (const chunk of chunks) {
    rest = Buffer.concat([rest, chunk]);
    for (;;) {
      const length = rest.subarray(0, LONGEST_MESSAGE + 1).indexOf('\n');
      if (length >= 0) yield take(length, 1);
      else if (rest.length > LONGEST_MESSAGE) yield take(characterAt(rest, LONGEST_MESSAGE), 0);
      else break;
    }
  }
  if (hasFinished && rest.length > 0) yield take(rest.length, 0);
}
