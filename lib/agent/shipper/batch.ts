/** The limits of one call of PutLogEvents. */
import type { Entry } from './reader';

const MOST_BYTES = 1_048_576;
const BYTES_PER_EVENT = 26;
const MOST_EVENTS = 10_000;
const LONGEST_SPAN_MS = 86_400_000;

export const LONGEST_MESSAGE = MOST_BYTES - BYTES_PER_EVENT;

export class Batch {
  readonly entries: Entry[] = [];
  private bytes = 0;
  private earliest = Infinity;
  private latest = -Infinity;

  /** Adds an entry, and tells whether the batch had room for it. */
  add(entry: Entry): boolean {
    const bytes = this.bytes + Buffer.byteLength(entry.message) + BYTES_PER_EVENT;
    const [earliest, latest] = [Math.min(this.earliest, entry.timestamp), Math.max(this.latest, entry.timestamp)];
    if (bytes > MOST_BYTES || this.entries.length === MOST_EVENTS || latest - earliest >= LONGEST_SPAN_MS) return false;
    [this.bytes, this.earliest, this.latest] = [bytes, earliest, latest];
    this.entries.push(entry);
    return true;
  }

  /** CloudWatch refuses a whole batch for one event that is empty or out of order. */
  get events(): Pick<Entry, 'timestamp' | 'message'>[] {
    return this.entries
      .flatMap(({ timestamp, message }) => (message ? { timestamp, message } : []))
      .sort((a, b) => a.timestamp - b.timestamp);
  }
}

/** An entry that is too long for one event becomes several, of which the last moves the cursor. */
export function piecesOf(entry: Entry): Entry[] {
  if (Buffer.byteLength(entry.message) <= LONGEST_MESSAGE) return [entry];
  const bytes = Buffer.from(entry.message);
  const cut = characterAt(bytes, LONGEST_MESSAGE);
  return [
    { timestamp: entry.timestamp, message: bytes.toString('utf8', 0, cut) },
    ...piecesOf({ ...entry, message: bytes.toString('utf8', cut) }),
  ];
}

/** Where the UTF-8 character that covers an index begins. */
export function characterAt(bytes: Buffer, index: number): number {
  const continues = (at: number) => bytes.readUInt8(at) >> 6 === 0b10;
  return [index, index - 1, index - 2, index - 3].find((at) => !continues(at)) ?? index;
}
