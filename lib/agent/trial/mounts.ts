import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { run } from '../node';

/** Mounts a new file system, of a type that needs no device. */
export async function mountNew(type: string, path: string, options: string): Promise<void> {
  mkdirSync(path, { recursive: true });
  await mount('--types', type, '--options', options, type, path);
}

/** Shows a file or a folder at a second path, without what is mounted below it. */
export async function bind(source: string, path: string, access: 'ro' | 'rw'): Promise<void> {
  const isFolder = statSync(source).isDirectory();
  mkdirSync(isFolder ? path : dirname(path), { recursive: true });
  if (!existsSync(path)) writeFileSync(path, '');
  await mount('--bind', '--options', access, source, path);
}

export function mount(...args: string[]): Promise<string> {
  // Otherwise it may keep notes in the node's /run/mount.
  return run('mount', '--no-mtab', ...args);
}
