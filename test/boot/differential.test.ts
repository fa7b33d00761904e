import { KUBERNETES_VERSIONS } from '../../lib/rehearsal/tools';
import { compare } from './real-programs/differential';

test('the checks and the real programs agree on a sample of mutated flags and files', async () => {
  // It runs beside other tests, so a start may be slow.
  const { fatal, missed, wronglyRefused } = await compare({
    version: KUBERNETES_VERSIONS[0],
    seed: 1,
    count: 20,
    seconds: 120,
  });
  expect({ missed, wronglyRefused }).toEqual({ missed: [], wronglyRefused: [] });
  expect(fatal.length).toBeGreaterThan(4);
});
