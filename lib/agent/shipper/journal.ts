import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { lastLine } from '../node';
import { linesOf } from './lines';
import { type Entry, gap, type Reader } from './reader';

const OUTPUT = ['--output=json', '--all', '--output-fields=MESSAGE,SYSLOG_IDENTIFIER,_COMM,_PID,_SYSTEMD_UNIT'];

interface Fields {
  readonly __CURSOR?: string;
  readonly __REALTIME_TIMESTAMP?: string;
  /** A list of bytes where it is not printable, and a list of values where a program has given several. */
  readonly MESSAGE?: string | unknown[] | null;
  readonly SYSLOG_IDENTIFIER?: string;
  readonly _COMM?: string;
  readonly _PID?: string;
  readonly _SYSTEMD_UNIT?: string;
}

export interface JournalSelection {
  /** Only this unit's own output, as it printed it. Otherwise each line starts with the name of its program. */
  readonly unit?: string;
  readonly exceptUnit?: string;
}

/** Reads systemd's journal, from the start of the boot in which it first ran. */
export class JournalReader implements Reader {
  /** The pause is long, because each reading starts a process. */
  readonly pauseMs = 3000;
  private read?: string;

  constructor(
    private readonly selection: JournalSelection,
    public cursor: string | undefined,
  ) {
    this.read = cursor;
  }

  async *unread(): AsyncGenerator<Entry> {
    const { unit } = this.selection;
    // journalctl starts at the last entry that was read, and not after it. That shows whether journald has dropped the
    // entry since.
    let expected = this.read;
    const start = expected ? `--cursor=${expected}` : '--boot';
    for await (const fields of journalctl(start, ...(unit ? [`_SYSTEMD_UNIT=${unit}`] : []))) {
      const { __CURSOR: cursor = this.read, __REALTIME_TIMESTAMP: microseconds } = fields;
      const [isRepeat, isAfterGap] = [expected && cursor === expected, expected && cursor !== expected];
      expected = undefined;
      if (isRepeat) continue;
      if (isAfterGap) yield gap('The journal no longer has the last line that was read. Lines may be missing.');
      this.read = cursor;
      const timestamp = Math.floor(Number(microseconds) / 1000) || Date.now();
      yield { timestamp, message: this.messageOf(fields), onSent: () => (this.cursor = cursor) };
    }
  }

  private messageOf({ MESSAGE, SYSLOG_IDENTIFIER, _COMM, _PID, _SYSTEMD_UNIT }: Fields): string {
    const { unit, exceptUnit } = this.selection;
    if (exceptUnit && _SYSTEMD_UNIT === exceptUnit) return '';
    const program = SYSLOG_IDENTIFIER ?? _COMM;
    return unit || !program ? textOf(MESSAGE) : `${program}${_PID ? `[${_PID}]` : ''}: ${textOf(MESSAGE)}`;
  }
}

function textOf(value: unknown): string {
  if (!Array.isArray(value)) return typeof value === 'string' ? value : '';
  return typeof value[0] === 'number' ? Buffer.from(value).toString() : value.map(textOf).join('\n');
}

/** The pipe holds journalctl back while its entries are not taken. */
async function* journalctl(...args: string[]): AsyncGenerator<Fields> {
  const child = spawn('journalctl', [...OUTPUT, '--quiet', ...args], { stdio: ['ignore', 'pipe', 'pipe'] });
  await once(child, 'spawn');
  const [complaint, closed] = [text(child.stderr), once(child, 'close')];
  try {
    for await (const line of linesOf(child.stdout)) yield fieldsOf(line.text);
    await closed;
    if (child.exitCode !== 0) throw new Error(`journalctl: ${lastLine(await complaint)}`);
  } finally {
    child.kill();
  }
}

/** An entry that is too long for one event comes in parts, which are sent as they are. */
function fieldsOf(line: string): Fields {
  try {
    return line.startsWith('{') ? (JSON.parse(line) as Fields) : { MESSAGE: line };
  } catch {
    return { MESSAGE: line };
  }
}
