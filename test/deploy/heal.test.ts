import { healMasters } from '../../lib/deploy/heal';
import { pauseHealer } from '../../lib/store/healer';
import { keys } from '../../lib/store/keys';
import { putJson } from '../../lib/store/store';
import { services } from '../support/services';

/** Five masters called a to e, each with that name as its address, group and instance. */
function cluster(sick, fleet = {}) {
  const names = [...'abcde'];
  const state = { sick, replaced: [] };
  const aws = services({
    stackStatus: async () => 'UPDATE_COMPLETE',
    healthyTargets: async () => names.filter((name) => !state.sick.includes(name)),
    instanceOf: async (group) => group + "'".repeat(state.replaced.filter((id) => id.startsWith(group)).length),
    replace: async (id) => state.replaced.push(id),
    ...fleet,
  });
  state.lookAt = async (...minutes) => {
    for (const minute of minutes)
      await healMasters({ Addresses: names, GroupNames: names, PatienceSeconds: 900 }, aws, minute * 60_000);
    return state.replaced;
  };
  return Object.assign(state, { store: aws.store });
}

test('a master is replaced only once it has been unhealthy for long', async () => {
  const masters = cluster('b');
  expect(await masters.lookAt(0, 14)).toEqual([]);
  expect(await masters.lookAt(15)).toEqual(['b']);
});

test('one that recovers starts over', async () => {
  const masters = cluster('b');
  await masters.lookAt(0);
  masters.sick = '';
  await masters.lookAt(10);
  masters.sick = 'b';
  expect(await masters.lookAt(11, 25)).toEqual([]);
});

test('of two, the second waits until the first has had its time', async () => {
  const masters = cluster('bd');
  expect(await masters.lookAt(0, 15, 16, 30)).toEqual(['b']);
  masters.sick = 'd';
  expect(await masters.lookAt(31)).toEqual(['b', 'd']);
});

test.each([
  ['the others lack quorum', 'abc', {}],
  ['a deploy is in progress', 'b', { stackStatus: async () => 'UPDATE_IN_PROGRESS' }],
  ['another master has no instance yet', 'bd', { instanceOf: async (group) => (group === 'b' ? 'b' : undefined) }],
])('none is replaced while %s', async (_, sick, fleet) => {
  expect(await cluster(sick, fleet).lookAt(0, 60)).toEqual([]);
});

test('none is replaced during a pause, which ends by itself', async () => {
  const masters = cluster('b');
  await pauseHealer(masters.store, new Date(240 * 60_000));
  expect(await masters.lookAt(0, 239)).toEqual([]);
  expect(await masters.lookAt(240)).toEqual(['b']);
});

test('three are replaced in 24 hours at most', async () => {
  const masters = cluster('b');
  expect(await masters.lookAt(0, 15, 16, 31, 32, 47, 48, 63, 1454)).toHaveLength(3);
  expect(await masters.lookAt(1455)).toHaveLength(4);
});

test('none is replaced while a rollout that has outlasted its deploy is going on', async () => {
  const masters = cluster('b');
  await putJson(masters.store, keys.rollout, { phase: 'back' });
  expect(await masters.lookAt(0, 60)).toEqual([]);
  await putJson(masters.store, keys.rollout, { phase: 'undone' });
  expect(await masters.lookAt(61)).toEqual(['b']);
});
