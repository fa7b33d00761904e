import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { sha256 } from '../../store/digest';

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'cdk-kubeseed');

/** A folder that is built once for each recipe. It appears whole or not at all. */
export async function cached(
  name: string,
  recipe: unknown,
  build: (folder: string) => Promise<unknown>,
): Promise<string> {
  const folder = join(CACHE, `${name}-${sha256(JSON.stringify(recipe)).slice(0, 12)}`);
  if (existsSync(folder)) return folder;

  console.error(`Building ${name} in ${CACHE}`);
  const draft = `${folder}.draft`;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft, { recursive: true });
  await build(draft);
  renameSync(draft, folder);
  return folder;
}
