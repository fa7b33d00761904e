/**
 * Fetches the real programs, then runs each file of boot tests in namespaces of its own, with no way out.
 * Arguments choose the files, and `--name=value` ones go to jest. `--fetch` only fetches.
 */
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import pLimit from 'p-limit';
import { run } from '../lib/rehearsal/processes';
import { INTERRUPTED, runSealed } from '../lib/rehearsal/seal';
import { installTools } from '../lib/rehearsal/tools';
import { prepareHost } from './host';
import { moto, olderSystem } from './programs';
import { releasedBundles } from './release';

const JEST = [process.execPath, require.resolve('jest/bin/jest'), '--config=test/boot/jest.config.js'];
/** Much of a short test is waiting. A long one counts failed requests, and needs the processors to itself. */
const LANES = process.env.LONG ? 1 : 2;
/** The one short test that counts failed requests and elections. */
const ALONE = /\/rollout\.test\.ts$/;

const cacheOf = (file: string) => resolve('node_modules/.cache/boot-tests', relative('test/boot', file));
const resultOf = (file: string) => join(cacheOf(file), 'result.json');

function failuresOf(file: string): string {
  if (!existsSync(resultOf(file))) return '';
  const { testResults } = JSON.parse(readFileSync(resultOf(file), 'utf8')) as { testResults: { message: string }[] };
  return testResults.map(({ message }) => message).join('\n');
}

async function main(args: string[]): Promise<number> {
  await prepareHost();
  await Promise.all([installTools().then(moto), olderSystem()]);
  if (args.includes('--fetch')) return releasedBundles().then(() => 0);

  const options = args.filter((arg) => arg.startsWith('-'));
  const files = (await run([...JEST, '--listTests', ...args])).split('\n').filter(Boolean);
  if (files.length === 0) throw new Error('No file of boot tests matches.');
  // The other files also run where there is no history to build the release from.
  if (files.some((file) => basename(file).startsWith('upgrade'))) await releasedBundles();

  const codes = new Map<string, number>();
  const inLane = pLimit(LANES);
  const runFile = async (file: string) => {
    // Jest names a draft in its cache after its process ID, which is the same in every namespace.
    const own = [`--cacheDirectory=${cacheOf(file)}`, '--json', `--outputFile=${resultOf(file)}`];
    rmSync(resultOf(file), { force: true });
    if (![...codes.values()].includes(INTERRUPTED))
      codes.set(file, await runSealed([...JEST, ...own, ...options, '--runTestsByPath', file]));
  };
  await Promise.all(files.filter((file) => !ALONE.test(file)).map((file) => inLane(runFile, file)));
  for (const file of files.filter((one) => ALONE.test(one))) await runFile(file);

  const failed = files.filter((file) => codes.get(file) !== 0);
  // Again, because they are by now far up in the output.
  for (const file of failed) console.error(failuresOf(file));
  console.error([`${files.length - failed.length} of ${files.length} files passed.`, ...failed].join('\n  failed: '));
  return failed.length > 0 ? 1 : 0;
}

main(process.argv.slice(2)).then(
  (code) => process.exit(code),
  (error: unknown) => {
    console.error((error as Error).message);
    process.exit(1);
  },
);
