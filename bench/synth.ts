import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../lib/rehearsal/processes';
import { yardsticks } from '../scripts/programs';
import { costOf, medians, type Row } from './measure';
import { clusterFile, smallFiles } from './projects';

const ROUNDS = 7;

export async function benchSynth(folder: string): Promise<Row[]> {
  const time = join(await yardsticks(), 'time');
  const synth =
    (...args: string[]) =>
    () => {
      const output = `--output=${mkdtempSync(join(folder, 'cdk.out-'))}`;
      return costOf(time, ['node_modules/.bin/cdk', 'synth', '--quiet', '--no-notices', output, ...args], run);
    };
  const withFiles = (count: number) => synth(`--context=config=${clusterFile(folder, { files: smallFiles(count) })}`);

  const { plain, sample, hundred, thousand } = await medians(ROUNDS, {
    plain: synth('--app=npx tsx bench/plain-app.ts'),
    sample: synth(),
    hundred: withFiles(100),
    thousand: withFiles(1000),
  });
  return [
    ['cdk synth of the sample / of a plain app', sample.ms, plain.ms, 1.3],
    ['cdk synth of 1,000 files / of 100', thousand.ms, hundred.ms, 10],
    ['the same, in MiB', thousand.MiB, hundred.MiB, 10],
  ];
}
