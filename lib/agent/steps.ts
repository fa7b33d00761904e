/**
 * A boot's steps run in several processes. Each step leaves its state in a file, so that one process can report on all
 * of them.
 */
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { RUN_FOLDER } from './node';

/** In the order in which they depend on each other. */
const STEPS = [
  'volume',
  'member',
  'images',
  'etcd',
  'units',
  'api-server',
  'objects',
  'login',
  'controllers',
  'node',
  'target',
  'launch',
  'signal',
  'drain',
  'release',
] as const;
const FOLDER = `${RUN_FOLDER}/steps`;

export type Step = (typeof STEPS)[number];

interface Progress {
  readonly name: Step;
  /** In milliseconds since 1970. */
  readonly began: number;
  readonly ended?: number;
  /** Why its last attempt failed. */
  readonly reason: string;
}

/** Tries until it works: quickly at first, since most waits are short, and then gently. */
export async function step(name: Step, attempt: () => Promise<unknown>): Promise<void> {
  let progress = save({ name, began: Date.now(), reason: 'it has not finished' });
  for (;;) {
    try {
      await attempt();
      break;
    } catch (error) {
      const reason = (error as Error).message || String(error);
      if (reason !== progress.reason) console.log(`kubeseed: step ${name} is waiting: ${reason}`);
      progress = save({ ...progress, reason });
      await sleep(Math.min(5000, 100 + (Date.now() - progress.began) / 20));
    }
  }
  save({ ...progress, ended: Date.now() });
  console.log(`kubeseed: step ${name} is done`);
}

/** The steps that have begun, in their order. The first one that has not ended is what holds the later ones up. */
export function stepsSoFar(): Progress[] {
  const files = STEPS.map((name) => `${FOLDER}/${name}`).filter(existsSync);
  return files.map((file) => JSON.parse(readFileSync(file, 'utf8')) as Progress);
}

function save(progress: Progress): Progress {
  const file = `${FOLDER}/${progress.name}`;
  mkdirSync(FOLDER, { recursive: true });
  // The file is replaced by a rename, because another process may be reading or writing it.
  const draft = `${file}.${process.pid}`;
  writeFileSync(draft, JSON.stringify(progress));
  renameSync(draft, file);
  return progress;
}
