/** A boot's steps run in several processes. Each leaves its state in a file, so that one of them can tell the story. */
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { RUN_FOLDER } from './node';

/** In the order in which they depend on each other. */
const STEPS = [
  'volume',
  'member',
  'images',
  'etcd',
  'api-server',
  'objects',
  'login',
  'controllers',
  'node',
  'target',
  'signal',
  'drain',
  'release',
] as const;
const FOLDER = `${RUN_FOLDER}/steps`;

export type Step = (typeof STEPS)[number];

/** Tries until it works: quickly at first, since most waits are short, and then gently. */
export async function step(name: Step, attempt: () => Promise<unknown>): Promise<void> {
  const file = `${FOLDER}/${name}`;
  const started = Date.now();
  let last = 'it has not finished';
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(file, last);

  for (;;) {
    try {
      await attempt();
      break;
    } catch (error) {
      const reason = (error as Error).message || String(error);
      if (reason !== last) console.log(`kubeseed: step ${name} is waiting: ${reason}`);
      writeFileSync(file, (last = reason));
      await sleep(Math.min(5000, 100 + (Date.now() - started) / 20));
    }
  }
  rmSync(file, { force: true });
  console.log(`kubeseed: step ${name} is done`);
}

/** The earliest step that is still being tried, which is what holds the later ones up. */
export function blockingStep(): { name: Step; reason: string } | undefined {
  const name = STEPS.find((one) => existsSync(`${FOLDER}/${one}`));
  return name && { name, reason: readFileSync(`${FOLDER}/${name}`, 'utf8') };
}
