/** Two medians, in milliseconds unless `what` says otherwise. A ratio without a target is only reported. */
export type Row = [what: string, measured: number, against: number, target?: number];

type Figures = Record<string, number>;

/** The median of each figure of each subject. The subjects take turns, so that a noisy moment hits them alike. */
export async function medians<Subjects extends Record<string, () => Promise<Figures>>>(
  rounds: number,
  subjects: Subjects,
) {
  const runs = Object.entries(subjects).map(([name, sample]) => ({ name, sample, taken: [] as Figures[] }));
  for (let round = 0; round < rounds; round++) for (const { sample, taken } of runs) taken.push(await sample());

  const median = (taken: Figures[], figure: string) =>
    taken.map((one) => one[figure] ?? NaN).sort((a, b) => a - b)[rounds >> 1];
  const results = runs.map(({ name, taken }) => [
    name,
    Object.fromEntries(Object.keys(taken[0] ?? {}).map((figure) => [figure, median(taken, figure)])),
  ]);
  return Object.fromEntries(results) as { [Name in keyof Subjects]: Awaited<ReturnType<Subjects[Name]>> };
}

/** A command's wall time and the peak memory of its largest process, by GNU time. `run` gives back standard output. */
export async function costOf(time: string, command: string[], run: (command: string[]) => Promise<string>) {
  const output = await run(['sh', '-c', '"$@" 2>&1', 'sh', time, '--format=\n%e %M', ...command]);
  const [seconds = NaN, kibibytes = NaN] = output.trim().split(/\s/).slice(-2).map(Number);
  return { ms: seconds * 1000, MiB: kibibytes / 1024 };
}
