import { describe } from '../../aws/errors';
import { LONGEST_MESSAGE } from './batch';
import type { Layout, ParsedLine } from './layouts';
import { type Line, linesOf } from './lines';
import { OpenFile } from './open-file';
import { type Entry, gap, type Reader } from './reader';

/**
 * How many deleted files are kept open until they are read. kubelet deletes a container's log within moments of its
 * last line.
 */
const MOST_HELD = 4;

interface Progress {
  path: string;
  /** The time of its first line. */
  readonly began: number;
  /** The file's size when it was last seen, and how much of it CloudWatch has, both in bytes. */
  size: number;
  sent: number;
}

interface Tracked extends Progress {
  read: number;
  open?: OpenFile;
  isDeleted?: boolean;
  /** It was live when an earlier process last saw it, so it may have grown. */
  isSizeStale?: boolean;
}

/** By the files' identities. */
export type FilesCursor = Record<string, Progress>;

/** Reads a log that is rotated, from its oldest file to its newest. It makes no copy: the log's own files are the queue. */
export class FilesReader implements Reader {
  readonly pauseMs = 1000;
  private readonly files = new Map<string, Tracked>();
  private reading?: Tracked;

  constructor(
    private readonly layout: Layout,
    cursor: FilesCursor = {},
  ) {
    for (const [id, file] of Object.entries(cursor))
      this.files.set(id, { ...file, read: file.sent, isSizeStale: layout.isLasting && layout.isLive(file.path) });
  }

  get cursor(): FilesCursor {
    const files = [...this.files].filter(([, file]) => !isOver(file));
    return Object.fromEntries(files.map(([id, { path, began, size, sent }]) => [id, { path, began, size, sent }]));
  }

  async *unread(): AsyncGenerator<Entry> {
    this.survey();
    for (const file of [...this.files.values()].sort((a, b) => a.began - b.began)) {
      if (file.read >= file.size && !file.isSizeStale) continue;
      try {
        this.reading = file;
        yield* file.open ? this.entriesOf(file, file.open) : [skip(file, 'was deleted')];
      } catch (error) {
        if (!(error as NodeJS.ErrnoException).code?.startsWith('Z_')) throw error;
        yield skip(file, `turned out corrupt (${describe(error)})`);
      } finally {
        this.reading = undefined;
      }
    }
  }

  survey(): void {
    // The live file comes last, so that it counts and not a copy of it.
    const rank = ({ path }: OpenFile) => Number(this.layout.isLive(path));
    const opened = openAll(this.layout).sort((a, b) => rank(a) - rank(b));
    const present = new Set(opened.flatMap((open) => this.track(open) ?? []));
    let held = 0;
    for (const [id, file] of this.files) {
      if (present.has(file)) continue;
      file.isDeleted = true;
      const isIntact = file.open?.identify()?.id === id;
      if (file.open && isIntact) file.size = Math.max(file.size, file.open.size);

      const isWanted = file === this.reading || (this.layout.isLive(file.path) && held < MOST_HELD);
      if (isIntact && isWanted && file.read < file.size) held++;
      else replaceOpen(file, undefined);
      if (isOver(file)) this.files.delete(id);
    }
  }

  close(): void {
    for (const file of this.files.values()) replaceOpen(file, undefined);
  }

  private track(open: OpenFile): Tracked | undefined {
    const { id, firstLine = '' } = open.identify() ?? {};
    if (!id) {
      open.close();
      return undefined;
    }
    const { path, size } = open;
    const began = this.layout.parse(firstLine).timestamp || Date.now();
    const file = this.files.get(id) ?? { path, began, size, sent: 0, read: 0 };
    // The file has been truncated, so what it holds now is new.
    if (size < file.read && this.layout.isLive(path)) file.read = file.sent = 0;
    this.files.set(id, Object.assign(file, { path, size, isDeleted: false, isSizeStale: false }));
    replaceOpen(file, open);
    return file;
  }

  private async *entriesOf(file: Tracked, open: OpenFile): AsyncGenerator<Entry> {
    const isLive = this.layout.isLive(file.path) && !file.isDeleted;
    // The file is flushed to disk first. Otherwise a power cut could leave the cursor beyond the file's end, where the
    // next boot's lines then go.
    if (isLive && this.layout.isLasting) open.sync();
    const lines = linesOf(open.read(file.read, file.size), file.read, !isLive);
    let latest = file.began;
    for await (const { timestamp, message, end } of this.joined(lines, !isLive)) {
      latest = timestamp || latest;
      file.read = end;
      yield { timestamp: latest, message, onSent: () => (file.sent = end) };
    }
  }

  /** Puts together the lines that the container runtime has split. */
  private async *joined(
    lines: AsyncIterable<Line>,
    hasFinished: boolean,
  ): AsyncGenerator<ParsedLine & { end: number }> {
    let begun: (ParsedLine & { end: number }) | undefined;
    for await (const { text, end } of lines) {
      const line = this.layout.parse(text);
      if (begun && (begun.output !== line.output || begun.message.length > LONGEST_MESSAGE)) {
        yield begun;
        begun = undefined;
      }
      const whole = { ...(begun ?? line), message: (begun?.message ?? '') + line.message, end };
      begun = line.isPartial ? whole : undefined;
      if (!begun) yield whole;
    }
    if (begun && hasFinished) yield begun;
  }
}

/** Opens all of a log's files, and starts again if a rotation comes in between. */
function openAll(layout: Layout): OpenFile[] {
  for (;;) {
    const paths = layout.list();
    const opened: OpenFile[] = [];
    try {
      // While a file is there both plain and compressed, the compressed one is still being written.
      for (const path of paths)
        if (!(path.endsWith('.gz') && paths.includes(path.slice(0, -3)))) opened.push(new OpenFile(path));
      if (layout.list().join() === paths.join()) return opened.splice(0);
    } catch (error) {
      if (layout.list().join() === paths.join()) throw error;
    } finally {
      for (const open of opened) open.close();
    }
  }
}

function isOver({ isDeleted = false, isSizeStale, sent, size }: Tracked): boolean {
  return isDeleted && !isSizeStale && sent >= size;
}

function replaceOpen(file: Tracked, open: OpenFile | undefined): void {
  file.open?.close();
  file.open = open;
}

function skip(file: Tracked, fate: string): Entry {
  const { path, read, size } = file;
  Object.assign(file, { read: size, isSizeStale: false });
  const loss = size > read ? `At least ${size - read} bytes are missing` : 'Lines may be missing';
  return gap(`${path} ${fate} before it was read to its end. ${loss}.`, () => (file.sent = size));
}
