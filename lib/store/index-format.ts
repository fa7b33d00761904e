/** The two line-based formats that the seeder reads. A path comes last on its line, so it may hold spaces. */
import { sha256 } from './digest';

export interface Placement {
  readonly path: string;
  /** Four octal digits. */
  readonly mode: string;
  readonly uid: number;
  readonly gid: number;
}

export interface StoredObject {
  readonly key: string;
  readonly sha256: string;
}

export interface LiveFile extends Placement {
  readonly bytes: Buffer;
}

export interface Revision {
  readonly files: readonly (Placement & StoredObject)[];
  /** The keys of the live sets that lie beside the revision. */
  readonly liveSets: readonly string[];
  /** The units to start once everything is installed. */
  readonly units: readonly string[];
}

/** A revision's index. Its SHA-256 is the revision's digest. */
export function formatRevision(revision: Revision): string {
  return lines([
    ...byPath(revision.files).map((file) => entry('file', file.sha256, file.key, file)),
    ...revision.liveSets.toSorted().map((key) => `live ${key}`),
    ...revision.units.toSorted().map((unit) => `start ${unit}`),
  ]);
}

/** The files of a revision's index, by path. */
export function parseRevision(index: string): Map<string, StoredObject> {
  const rows = [...index.matchAll(/^file (\S+) \S+ \S+ (\S+) (.*)$/gm)];
  return new Map(rows.map(([, sha256 = '', key = '', path = '']) => [path, { sha256, key }]));
}

/** The keys of the live sets that a revision's index names. */
export function liveSetsOf(index: string): string[] {
  return index.match(/(?<=^live ).*$/gm) ?? [];
}

/** The units that a revision's index starts. */
export function unitsOf(index: string): string[] {
  return index.match(/(?<=^start ).*$/gm) ?? [];
}

/** A live set holds its files inline, under a checksum of its own, so that one PUT replaces them together. */
export function formatLiveSet(files: readonly LiveFile[]): string {
  const body = lines(
    // The prefix keeps an empty file from leaving a column out.
    byPath(files).map((file) => entry('inline', sha256(file.bytes), `base64:${file.bytes.toString('base64')}`, file)),
  );
  return `checksum ${sha256(body)}\n${body}`;
}

export function parseLiveSet(set: string): LiveFile[] {
  const body = set.slice(set.indexOf('\n') + 1);
  if (!set.startsWith(`checksum ${sha256(body)}\n`)) throw new Error('A live set does not match its checksum');
  return [...body.matchAll(/^inline \S+ (\S+) (\d+):(\d+) base64:(\S*) (.*)$/gm)].map(
    ([, mode = '', uid, gid, data = '', path = '']) => ({
      path,
      mode,
      uid: Number(uid),
      gid: Number(gid),
      bytes: Buffer.from(data, 'base64'),
    }),
  );
}

function entry(type: string, hash: string, source: string, { mode, uid, gid, path }: Placement): string {
  return `${type} ${hash} ${mode} ${uid}:${gid} ${source} ${path}`;
}

function byPath<T extends Placement>(files: readonly T[]): T[] {
  return files.toSorted((a, b) => (a.path < b.path ? -1 : 1));
}

function lines(rows: string[]): string {
  return rows.map((row) => `${row}\n`).join('');
}
