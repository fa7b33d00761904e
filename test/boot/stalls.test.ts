import { startRehearsal } from './lab';
import { failureOf, NEVER } from './stalls';

let rehearsal;

beforeEach(async () => {
  rehearsal = await startRehearsal();
});
afterEach(() => rehearsal.stop());

test('a boot fails at once with a unit that systemd cannot load', async () => {
  const units = [{ name: 'ship.service', content: '[Service]\nExecStart=./ship.sh\n' }];
  expect(await failureOf(rehearsal, { bootTimeout: NEVER, units, acknowledge: ['unit-invalid'] })).toMatch(
    /^seed: ship.service cannot be loaded: .*ship\.sh/,
  );
});
