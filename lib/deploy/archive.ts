import { open } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { type Duplex, Readable, type Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { extract } from 'tar-stream';
import { XzReadableStream } from 'xz-decompress';
import { readLargeFile, writeLargeFile } from '../store/large-files';

/** Writes the named files of a tar, tar.gz or tar.xz to a folder. They are found by file name, at any depth. */
export async function extractMembers(archive: string, names: readonly string[], folder: string): Promise<void> {
  const missing = new Set(names);
  const entries = extract();
  const copy = async () => {
    for await (const entry of entries) {
      const name = posix.basename(entry.header.name);
      if (entry.header.type === 'file' && missing.delete(name))
        await pipeline(entry, writeLargeFile(join(folder, name)));
      else entry.resume();
    }
  };
  await Promise.all([pipeline(await decompress(archive), entries as unknown as Writable), copy()]);
  if (missing.size > 0) throw new Error(`The archive has no ${[...missing].join(', ')}`);
}

async function decompress(archive: string): Promise<Readable> {
  const handle = await open(archive);
  const { buffer } = await handle.read(Buffer.alloc(2), 0, 2, 0).finally(() => handle.close());
  const source = readLargeFile(archive);
  switch (buffer.toString('hex')) {
    case '1f8b':
      return source.compose<Duplex>(createGunzip({ chunkSize: 2 ** 20 }));
    case 'fd37':
      return Readable.fromWeb(new XzReadableStream(Readable.toWeb(source) as ReadableStream<Uint8Array>));
    default:
      return source;
  }
}
