import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { sha256 } from '../../store/digest';

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'cdk-kubeseed');

/** A folder that is built once for each recipe. It appears whole or not at all, also when two processes build it. */
export async function cached(
  name: string,
  recipe: unknown,
  build: (folder: string) => Promise<unknown>,
): Promise<string> {
  const folder = join(CACHE, `${name}-${sha256(JSON.stringify(recipe)).slice(0, 12)}`);
  if (existsSync(folder)) return folder;

  console.error(`Building ${name} in ${CACHE}`);
  mkdirSync(CACHE, { recursive: true });
  removeAbandonedDrafts();
  const draft = `${folder}.${process.pid}.draft`;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft);
  await build(draft);
  if (existsSync(folder)) rmSync(draft, { recursive: true });
  else renameSync(draft, folder);
  return folder;
}

function removeAbandonedDrafts(): void {
  for (const name of readdirSync(CACHE)) {
    const [, pid] = /\.(\d+)\.draft$/.exec(name) ?? [];
    if (pid && !isRunning(Number(pid))) rmSync(join(CACHE, name), { recursive: true, force: true });
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
