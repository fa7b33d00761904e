import { posix } from 'node:path';
import { blanked } from '../spec/placeholders';
import type { PlannedFile } from './model';
import { type Need } from './needs';
import { isWithin } from '../protocol/conventions';
import { isKeySet } from '../protocol/key-files';

export interface Mount {
  readonly path: string;
  /** The hostPath type. Empty for a path of the user's image, of which we do not know the kind. */
  readonly type: 'File' | 'Directory' | 'DirectoryOrCreate' | '';
  readonly writable?: boolean;
}

export function mountFor({ path, use }: Pick<Need, 'path' | 'use'>, file?: PlannedFile): Mount {
  switch (use) {
    case 'file':
      // A live file is mounted through its folder: it is replaced by renaming, and a mount of the file itself would
      // keep showing the old one. A key is the exception. Its readers are restarted for a new one, and should not see
      // the keys beside it.
      return file?.live && !isKeySet(file.live)
        ? { path: posix.dirname(path), type: 'Directory' }
        : { path, type: 'File' };
    case 'folder':
      return { path, type: 'Directory' };
    case 'workspace':
      return { path, type: 'DirectoryOrCreate', writable: true };
    case 'output':
    case 'socket':
      // A log is rotated and a socket is recreated, so both are mounted through their folder.
      return { path: posix.dirname(path), type: 'DirectoryOrCreate', writable: true };
  }
}

/** Sorted, without the mounts that another one already covers. */
export function fewestMounts(wanted: readonly Mount[]): Mount[] {
  const sorted = wanted
    .map((mount) => ({ ...mount, path: mount.path.replace(/(.)\/$/, '$1') }))
    .sort((a, b) => {
      const [first, second] = [blanked(a.path), blanked(b.path)];
      return first === second ? Number(!!b.writable) - Number(!!a.writable) : first < second ? -1 : 1;
    });
  const kept: Mount[] = [];
  for (const mount of sorted) {
    if (!kept.some((outer) => isWithin(mount.path, outer.path) && (outer.writable ?? !mount.writable)))
      kept.push(mount);
  }
  return kept;
}
