import { buildSync } from 'esbuild';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../lib/rehearsal/processes';
import { packagePath } from '../lib/spec/assets';
import { yardsticks } from '../scripts/programs';
import { costOf, medians, type Row } from './measure';
import { clusterFile, smallFiles } from './projects';

const ROUNDS = 7;
const PLAIN_APP = 'bench/plain-app.ts';

export async function benchSynth(folder: string): Promise<Row[]> {
  const time = join(await yardsticks(), 'time');
  const synth =
    (...args: string[]) =>
    () => {
      const output = `--output=${mkdtempSync(join(folder, 'cdk.out-'))}`;
      return costOf(time, ['node_modules/.bin/cdk', 'synth', '--quiet', '--no-notices', output, ...args], run);
    };
  const withFiles = (count: number) => synth(`--context=config=${clusterFile(folder, { files: smallFiles(count) })}`);

  const withGroups = (count: number) => {
    const workers = Array.from({ length: count }, (_, n) => ({ name: `group-${n}`, min: 1, max: 5 }));
    return synth(`--context=config=${clusterFile(folder, { workers })}`);
  };
  // Beside the packages that it loads.
  const built = packagePath('node_modules', '.cache', 'plain-app.js');
  buildSync({ entryPoints: [PLAIN_APP], outfile: built, format: 'cjs' });

  const { plain, plainBuilt, sample, hundred, thousand, five, fifty } = await medians(ROUNDS, {
    plain: synth(`--app=npx tsx ${PLAIN_APP}`),
    plainBuilt: synth(`--app=node ${built}`),
    sample: synth(),
    hundred: withFiles(100),
    thousand: withFiles(1000),
    five: withGroups(5),
    fifty: withGroups(50),
  });
  return [
    ['cdk synth of the sample / of a plain app', sample.ms, plain.ms, 1.15],
    ['the same / of a plain app that is built beforehand too', sample.ms, plainBuilt.ms],
    ['cdk synth of 1,000 files / of 100', thousand.ms, hundred.ms, 10],
    ['the same, in MiB', thousand.MiB, hundred.MiB, 10],
    ['cdk synth of 50 worker groups / of 5', fifty.ms, five.ms, 5],
    ['the same, in MiB', fifty.MiB, five.MiB, 5],
  ];
}
