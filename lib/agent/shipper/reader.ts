/** A line of a log, on its way to CloudWatch. */
export interface Entry {
  /** In milliseconds since 1970. */
  readonly timestamp: number;
  /** An entry with an empty message is not sent, and only moves the cursor. */
  readonly message: string;
  /** Moves its reader's cursor past it. */
  readonly onSent?: () => void;
}

/** Reads one log. It is made from the cursor that an earlier reader of that log left. */
export interface Reader {
  /** Plain data, which says what CloudWatch has accepted. */
  readonly cursor: unknown;
  /** How long to wait once the log has been read to its end. */
  readonly pauseMs: number;
  /** What the log holds now and has not given yet. */
  unread(): AsyncIterable<Entry>;
  /** Keeps track of the log while an outage holds the reading up. */
  survey?(): void;
  close?(): void;
}

/** An entry that marks where lines are missing from the log. The reason goes to the node's journal too. */
export function gap(reason: string, onSent?: () => void): Entry {
  const message = `kubeseed: LOG GAP: ${reason}`;
  console.log(message);
  return { timestamp: Date.now(), message, onSent };
}
