/** Loads the image archives that came with the seed into containerd, so that kubelet pulls nothing for a static pod. */
import pLimit from 'p-limit';
import type { AgentConfig } from '../protocol/agent-config';
import { PATHS } from '../protocol/conventions';
import { readConfig, run } from './node';
import { step, stepsSoFar } from './steps';

type Images = Pick<AgentConfig, 'images'>;

/** An import keeps one processor busy, and a small master has two. */
const AT_ONCE = 2;

const ctr = (...args: string[]) => run(PATHS.ctr, '--namespace=k8s.io', 'images', ...args);

/** The boot's `images` step. It tries until containerd holds every image. */
export async function ensureImages(config: Images): Promise<void> {
  // A second run that has nothing to do keeps the first one's times in the boot's record.
  const hasRun = stepsSoFar().some(({ name, ended }) => name === 'images' && ended);
  if (hasRun && (await missingImages(config).catch(() => config.images)).length === 0) return;
  // A rollout may bring other images while this step is still failing, so each attempt reads the list again.
  await step('images', () => importImages(readConfig()));
}

export async function importImages(config: Images): Promise<void> {
  const limit = pLimit(AT_ONCE);
  const imports = (await missingImages(config)).map(({ archive }) =>
    limit(() => ctr('import', '--local', archive)).catch((error: unknown) => {
      throw new Error(`${archive}: ${(error as Error).message}`);
    }),
  );
  // All have to end before a failure is reported, or the next attempt would run beside them.
  await Promise.allSettled(imports);
  await Promise.all(imports);
}

async function missingImages({ images }: Images): Promise<Images['images']> {
  const rows = (await ctr('list')).split('\n').map((row) => row.split(/\s+/));
  const held = new Set(rows.map(([name, , digest]) => `${name} ${digest}`));
  return images.filter(({ image }) => !held.has(image));
}
