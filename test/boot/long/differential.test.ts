import { compare } from '../real-programs/differential';

const { SEED = '6', COUNT = '600', VERSION = '1.34.3' } = process.env;

test('the checks refuse 95% of the mutations that a real program does not start with, and none that it does', async () => {
  const { fatal, missed, wronglyRefused } = await compare(
    { version: VERSION, seed: Number(SEED), count: Number(COUNT) },
    (result) => {
      if ((result.outcome === 'starts') === Boolean(result.refusal))
        process.stderr.write(`${JSON.stringify(result)}\n`);
    },
  );
  process.stderr.write(
    `Of ${COUNT} mutations, ${fatal.length} were fatal. The checks refused ${fatal.length - missed.length}.\n`,
  );

  expect(wronglyRefused).toEqual([]);
  expect(missed.length / fatal.length).toBeLessThanOrEqual(0.05);
}, 3_600_000);
