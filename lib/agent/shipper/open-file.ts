import { createHash } from 'node:crypto';
import { closeSync, fdatasyncSync, fstatSync, openSync, readSync } from 'node:fs';
import { pipeline } from 'node:stream';
import { constants, createGunzip, gunzipSync } from 'node:zlib';

const CHUNK_BYTES = 65_536;
const FIRST_LOOK_BYTES = 4096;
const LONGEST_FIRST_LINE = 4 << 20;

/** A log's file, plain or compressed. It can be read even after it has been deleted. */
export class OpenFile {
  private readonly fd: number;
  private readonly isCompressed: boolean;
  private users = 1;

  constructor(readonly path: string) {
    this.fd = openSync(path, 'r');
    this.isCompressed = path.endsWith('.gz');
  }

  /** The file stays open until a reading that is under way has ended too. */
  close(): void {
    if (--this.users === 0) closeSync(this.fd);
  }

  /** The size of the text, also if the file is compressed. */
  get size(): number {
    const { size } = fstatSync(this.fd);
    return this.isCompressed ? this.bytesAt(size - 4, 4).readUInt32LE() : size;
  }

  /**
   * A file is known by its first line, which has a time in it. Its name changes with a rotation and its inode with
   * compression, and both are used again. Undefined until that line is whole.
   */
  identify(): { id: string; firstLine: string } | undefined {
    for (let length = FIRST_LOOK_BYTES; ; length *= 4) {
      const raw = this.bytesAt(0, length);
      const head = (this.isCompressed ? startOf(raw) : raw).subarray(0, LONGEST_FIRST_LINE);
      const end = head.length === LONGEST_FIRST_LINE && !head.includes('\n') ? head.length : head.indexOf('\n');
      if (end >= 0) {
        const line = head.subarray(0, end);
        return { id: createHash('sha256').update(line).digest('hex'), firstLine: line.toString() };
      }
      if (raw.length < length || length >= LONGEST_FIRST_LINE) return undefined;
    }
  }

  /** Makes what has been written so far outlast a power cut. */
  sync(): void {
    fdatasyncSync(this.fd);
  }

  /** The text from one offset to another. A compressed file is read to its end. */
  async *read(start: number, end: number): AsyncGenerator<Buffer> {
    this.users++;
    try {
      yield* this.isCompressed ? this.unpacked(start) : this.chunks(start, end);
    } finally {
      this.close();
    }
  }

  private async *unpacked(start: number): AsyncGenerator<Buffer> {
    let offset = 0;
    // An error also ends the iteration below.
    const text = pipeline(this.chunks(0, Infinity), createGunzip(), () => undefined) as AsyncIterable<Buffer>;
    for await (const chunk of text) {
      yield chunk.subarray(Math.max(0, start - offset));
      offset += chunk.length;
    }
  }

  private *chunks(start: number, end: number): Generator<Buffer> {
    for (let offset = start; offset < end && this.users > 0;) {
      const chunk = this.bytesAt(offset, Math.min(CHUNK_BYTES, end - offset));
      if (chunk.length === 0) return;
      offset += chunk.length;
      yield chunk;
    }
  }

  private bytesAt(offset: number, length: number): Buffer {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.subarray(0, readSync(this.fd, buffer, 0, length, offset));
  }
}

/** Decompresses as much as the start of a compressed file allows. It gives nothing for a corrupt one. */
function startOf(compressed: Buffer): Buffer {
  try {
    return gunzipSync(compressed, { finishFlush: constants.Z_SYNC_FLUSH });
  } catch {
    return Buffer.alloc(0);
  }
}
