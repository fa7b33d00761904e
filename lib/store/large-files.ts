/** Streams for programs, images and snapshots. In Node's usual pieces of 64 KiB, the calls cost more than the copying. */
import { createReadStream, createWriteStream, type ReadStream, type WriteStream } from 'node:fs';

const IN_LARGE_PIECES = { highWaterMark: 2 ** 20 };

export function readLargeFile(path: string): ReadStream {
  return createReadStream(path, IN_LARGE_PIECES);
}

export function writeLargeFile(path: string): WriteStream {
  return createWriteStream(path, IN_LARGE_PIECES);
}
