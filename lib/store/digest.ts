import { createHash } from 'node:crypto';
import { readLargeFile } from './large-files';

export function sha256(data: string | Uint8Array): string {
  return createHash('sha256').update(data).digest('hex');
}

export async function sha256OfFile(path: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of readLargeFile(path)) hash.update(chunk as Buffer);
  return hash.digest('hex');
}
