import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Writes a table of a release, such as `etcd 3.5`. Each of its entries' entries has a line, for readable diffs. */
export function writeTable(release: string, name: string, table: object): void {
  const folder = join('assets', 'releases', release.toLowerCase().replace(' ', '-'));
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${name}.json`), `${format(table, [])}\n`);
}

function format(value: unknown, path: string[]): string {
  const levels = path[0] === 'programs' ? 4 : 2;
  if (typeof value !== 'object' || value === null || path.length >= levels) return JSON.stringify(value);
  const isList = Array.isArray(value);
  const indent = ' '.repeat(path.length);
  const lines = Object.entries(value).map(
    ([key, one]) => `\n${indent} ${isList ? '' : `${JSON.stringify(key)}: `}${format(one, [...path, key])}`,
  );
  return `${isList ? '[' : '{'}${lines.join(',')}\n${indent}${isList ? ']' : '}'}`;
}
