import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { withAddonListing } from '../plan/addons/listing';
import { isSecret, preview } from '../protocol/content';
import { selectStrings } from '../spec/data';
import { Failure } from './failure';
import { loadNodes, type NodeChoice } from './nodes';

export interface RenderOptions extends NodeChoice {
  readonly out: string;
}

const INDEX = 'seed.json';

export async function render(file: string, { out, ...choice }: RenderOptions): Promise<void> {
  const files = withAddonListing(await loadNodes(file, choice)).toSorted((a, b) => (a.path < b.path ? -1 : 1));
  if (files.some(({ path }) => path === `/${INDEX}`))
    throw new Failure(`/${INDEX} cannot be rendered: the index has that name.`);
  clearEarlierRender(out);

  for (const { path, content, mode } of files) {
    mkdirSync(dirname(join(out, path)), { recursive: true });
    // Its owner can always read and replace it here. The index has the true mode.
    writeFileSync(join(out, path), preview(content), { mode: (parseInt(mode, 8) & 0o777) | 0o600 });
  }
  const index = files.map(({ path, mode, uid, gid, content }) => ({ path, mode, uid, gid, secret: isSecret(content) }));
  writeFileSync(join(out, INDEX), `${JSON.stringify({ files: index }, null, 2)}\n`);
  console.log(`Wrote ${files.length} files to ${out}.`);
}

/** Removes what an earlier render listed, and nothing else. */
function clearEarlierRender(out: string): void {
  if (!existsSync(out) || readdirSync(out).length === 0) return;
  const paths = listedIn(join(out, INDEX));
  if (paths.length === 0) throw new Failure(`${out} is not empty, and render did not write it. Choose another folder.`);
  for (const path of paths) rmSync(join(out, posix.resolve('/', path)), { force: true });
}

function listedIn(index: string): string[] {
  try {
    return selectStrings(JSON.parse(readFileSync(index, 'utf8')), 'files.*.path');
  } catch {
    return [];
  }
}
