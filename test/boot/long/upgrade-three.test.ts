/** Three masters that the release deployed, whose agents take no orders. The tests run in order, on one cluster. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PATHS } from '../../../lib/protocol/conventions';
import { builtPath } from '../../../lib/spec/assets';
import { releasedBundles } from '../../../scripts/release';
import { deployed, failingAtTheEnd, startRehearsal, synthesize, synthesizeWith, writeCluster } from '../lab';
import { breakSecondLaunch, mastersOf } from '../masters';
import { allHealthy, masterIds, underTraffic } from '../traffic';

const OPTIONS = { masters: { count: 3 } };
const CURRENT = { ...OPTIONS, endpoint: { drainTime: '45s' } };

let rehearsal, release, stack;

beforeAll(async () => {
  release = await releasedBundles();
  rehearsal = await startRehearsal();
  // The release's API server is stopped by nothing but its shutdown, which takes 20 s.
  rehearsal.harshness.shutdownSeconds = 60;
  const config = writeCluster(rehearsal, { ...OPTIONS, endpoint: { drainTime: undefined } });
  stack = await deployed(rehearsal, rehearsal.deploy(await synthesizeWith(release, config)));
});

beforeEach(() => allHealthy(rehearsal));

afterAll(() => rehearsal?.stop());

const haveAgentOf = (bundles) =>
  mastersOf(rehearsal).map(({ guest }) =>
    readFileSync(guest.path(PATHS.agentScript)).equals(readFileSync(join(bundles, 'agent.js'))),
  );

test('an upgrade whose second master does not boot is undone, and the third is never touched', async () => {
  const before = masterIds(rehearsal);
  breakSecondLaunch(rehearsal);
  const assembly = synthesize(rehearsal, CURRENT);
  const result = await underTraffic(stack, () => rehearsal.deploy(assembly));

  expect(result.error.message).toMatch(/master-1 could not be replaced: step seed/);
  expect(result).toMatchObject({ failures: [], lost: [], mostDown: 1 });
  expect(stack.statusOf()).toBe('UPDATE_ROLLBACK_COMPLETE');
  expect(haveAgentOf(release)).toEqual([true, true, true]);
  expect(masterIds(rehearsal).map((id, slot) => id === before[slot])).toEqual([false, false, true]);
}, 1_500_000);

test("an upgrade that fails after its rollout is rolled back by the release's own update policy", async () => {
  const stacks = failingAtTheEnd(synthesize(rehearsal, CURRENT));
  const result = await underTraffic(stack, () => rehearsal.deployStacks(stacks));

  expect(result.error.message).toMatch(/Unknown resource type Custom::Unknown$/);
  expect(result).toMatchObject({ lost: [], mostDown: 1 });
  expect(stack.statusOf()).toBe('UPDATE_ROLLBACK_COMPLETE');
  expect(haveAgentOf(release)).toEqual([true, true, true]);
}, 1_500_000);

test('the next try replaces one master at a time, and fails no request', async () => {
  const assembly = synthesize(rehearsal, CURRENT);
  const result = await underTraffic(stack, () => deployed(rehearsal, rehearsal.deploy(assembly)));
  expect(result).toMatchObject({ error: undefined, failures: [], lost: [], mostDown: 1 });
  expect(haveAgentOf(builtPath(''))).toEqual([true, true, true]);
});
