import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Failure } from '../failure';

/** Writes files below a folder, by their relative paths. If one of them exists already, it writes none. */
export function writeNewFiles(folder: string, files: Readonly<Record<string, string | Buffer>>): void {
  const existing = Object.keys(files).filter((name) => existsSync(join(folder, name)));
  if (existing.length > 0)
    throw new Failure(`${folder} already has ${existing.join(', ')}. Nothing was written; choose another folder.`);

  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}
