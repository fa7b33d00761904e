/** The release that a cluster has to be able to upgrade from, and whose API has to be kept. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../lib/rehearsal/processes';
import { cached } from '../lib/rehearsal/tools/cache';
import { packagePath } from '../lib/spec/assets';

const COMMIT = '2637340e409dc0523558ffb6b136c5d03d2877c8';

/** The folder of the release's bundles. The first call needs git and a package registry, so it is made outside the seal. */
export async function releasedBundles(): Promise<string> {
  const folder = await cached('release', COMMIT, async (draft) => {
    await checkOut(draft);
    // The install's own script would also run tsc, whose output the bundles do not use.
    await run(['npm', 'ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: draft });
    await run(['npm', 'run', 'bundle'], { cwd: draft });
  });
  return join(folder, 'dist', 'bundles');
}

async function checkOut(folder: string): Promise<void> {
  const git = (...args: string[]) => run(['git', '-C', packagePath(), ...args]);
  await git('cat-file', '-e', `${COMMIT}^{commit}`).catch((cause: unknown) => {
    throw new Error(
      `This test builds the release, commit ${COMMIT.slice(0, 7)}, which git does not find in this checkout. ` +
        'It needs a clone with its history. In a shallow one, run: git fetch --unshallow',
      { cause },
    );
  });
  const archive = join(folder, 'release.tar');
  await git('archive', `--output=${archive}`, COMMIT);
  await run(['tar', '--extract', `--file=${archive}`, `--directory=${folder}`]);
  rmSync(archive);
}
