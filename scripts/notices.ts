/** The licence notices of the packages whose code esbuild has copied into our bundles. */
import type { Metafile } from 'esbuild';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const HEADING = `The files in dist/bundles contain code of the packages below, each under its own licence.
The packages in node_modules carry their licences themselves.`;
const RULE = `\n\n${'='.repeat(80)}\n\n`;

interface Manifest {
  readonly name: string;
  readonly version: string;
  readonly license?: string;
  readonly author?: string | { readonly name: string };
}

/** `others` are the folders of packages whose code a build has copied in another way. */
export function noticesOf(builds: readonly Metafile[], others: readonly string[]): string {
  const copied = builds
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.entries(inputs))
    .flatMap(([file, { bytesInOutput }]) => (bytesInOutput > 0 ? (packageOf(file) ?? []) : []));
  const notices = new Set([...new Set([...copied, ...others])].map(noticeOf));
  return `${[HEADING, ...[...notices].sort()].join(RULE)}\n`;
}

function packageOf(file: string): string | undefined {
  return /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0];
}

function noticeOf(folder: string): string {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as Manifest;
  if (!license) throw new Error(`${name} states no licence, so its code cannot be bundled.`);
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice|copy(ing|right))/i.test(file))
    .map((file) => readFileSync(join(folder, file), 'utf8').trim());
  const by = typeof author === 'object' ? author.name : author;
  const fallback = `The package has no licence file. Its package.json names ${license}${by ? ` and the author ${by}` : ''}.`;
  return [`${name} ${version} (${license})`, ...(texts.length > 0 ? texts : [fallback])].join('\n\n');
}
