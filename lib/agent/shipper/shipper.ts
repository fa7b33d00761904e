import { setTimeout as sleep } from 'node:timers/promises';
import { describe } from '../../aws/errors';
import { Batch, piecesOf } from './batch';
import type { CursorFile } from './cursor-file';
import type { LogStream } from './log-stream';
import type { Reader } from './reader';

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 10_000;

export interface Signals {
  /** Asks it to send what the log holds, and then end. */
  readonly flush: AbortSignal;
  /** Ends it at once. What was not sent is left for the next shipper. */
  readonly giveUp: AbortSignal;
}

/** Sends one log, at least once: the cursor on disk moves only after CloudWatch has accepted a batch. */
export class Shipper {
  private batch = new Batch();
  private lastFailure = '';

  constructor(
    private readonly type: string,
    private readonly reader: Reader,
    private readonly stream: LogStream,
    private readonly cursorFile: CursorFile,
    private readonly signals: Signals,
  ) {}

  /** Ships the log until it is asked to end, and tells whether everything was sent. */
  async run(): Promise<boolean> {
    try {
      while (!this.signals.flush.aborted) {
        await this.persist(() => this.catchUp());
        await this.pause(this.reader.pauseMs);
      }
      await this.persist(() => this.catchUp());
      return true;
    } catch (error) {
      console.log(
        `kubeseed: the ${this.type} log has lines that were not sent: ${this.lastFailure || describe(error)}`,
      );
      return false;
    } finally {
      this.reader.close?.();
    }
  }

  private async catchUp(): Promise<void> {
    for await (const entry of this.reader.unread())
      for (const piece of piecesOf(entry)) while (!this.batch.add(piece)) await this.send();
    if (this.batch.entries.length > 0) await this.send();
  }

  /** Nothing more is read until the batch has gone, which bounds the memory in an outage. */
  private async send(): Promise<void> {
    await this.persist(() => this.stream.put(this.batch, this.signals.giveUp));
    for (const { onSent } of this.batch.entries) onSent?.();
    this.batch = new Batch();
    this.cursorFile.save(this.reader.cursor);
  }

  /** Tries until it works, ever less often. A failure is logged once, however often it repeats. */
  private async persist(attempt: () => Promise<void>): Promise<void> {
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      this.signals.giveUp.throwIfAborted();
      try {
        if (pause > FIRST_PAUSE_MS) this.reader.survey?.();
        await attempt();
        break;
      } catch (error) {
        this.signals.giveUp.throwIfAborted();
        const failure = describe(error);
        if (failure !== this.lastFailure) console.log(`kubeseed: cannot send the ${this.type} log yet: ${failure}`);
        this.lastFailure = failure;
      }
      // The pause is random, so that nodes that were throttled together do not all come back together.
      await this.pause((pause * (1 + Math.random())) / 2);
    }
    if (this.lastFailure) console.log(`kubeseed: the ${this.type} log is being sent again`);
    this.lastFailure = '';
  }

  /** A flush has little time, so it ends a pause and shortens those that follow. */
  private async pause(ms: number): Promise<void> {
    const { flush } = this.signals;
    await (flush.aborted ? sleep(FIRST_PAUSE_MS) : sleep(ms, undefined, { signal: flush }).catch(() => undefined));
  }
}
