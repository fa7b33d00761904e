import { quotaFor } from '../../lib/agent/etcd-settings';
import { hasRoom, isDueForQuota, nextToDefragment } from '../../lib/agent/maintenance/space-rules';
import { documentAt, planOf } from '../support/projects';

const [MIB, GIB] = [2 ** 20, 2 ** 30];
/** Sizes in MiB, under a quota of 1000 unless told. */
const member = (size, inUse = size, quota = 1000) => ({ size: size * MIB, inUse: inUse * MIB, quota: quota * MIB });
const survey = (members, { memberCount = members.length, isFull = false } = {}) => ({ members, memberCount, isFull });

test.each([
  [1, 0.5],
  [4, 2],
  [8, 2],
  [20, 5],
  [100, 8],
])('a volume of %d GiB gives a quota of %d', (volume, quota) => {
  expect(quotaFor(volume * GIB)).toBe(quota * GIB);
});

test.each([
  [{}, true],
  [{ flags: { '--quota-backend-bytes': '1000' } }, false],
  [{ env: { ETCD_QUOTA_BACKEND_BYTES: '1000' } }, false],
])('with etcd: %j, whether the agent sets the quota is %s', (etcd, sizesQuota) => {
  expect(documentAt(planOf({ etcd }).masters, '/etc/kubeseed/agent.json').sizesQuota).toBe(sizesQuota);
});

test.each([
  ['none that is small', survey([member(90, 10), member(90, 10), member(90, 10)]), -1],
  ['none that wastes little', survey([member(400, 300), member(400, 300), member(400, 300)]), -1],
  ['the first that wastes much', survey([member(200), member(400, 200), member(400, 200)]), 1],
  ['none while a member is away', survey([member(400, 200), member(400, 200)], { memberCount: 3 }), -1],
  ['not the only member, as a matter of routine', survey([member(400, 100)]), -1],
  ['the only member, near its quota', survey([member(800, 600)]), 0],
  ['none near its quota with nothing to gain', survey([member(800, 790)]), -1],
  [
    'one that is full, though another is away',
    survey([member(50), member(1000, 50)], { memberCount: 3, isFull: true }),
    1,
  ],
  ['none that would still be full', survey([member(1000, 990)], { isFull: true }), -1],
])('the member to defragment is %s', (_, given, place) => {
  expect(nextToDefragment(given)).toBe(place);
});

test('there is room only when every member has it', () => {
  expect([hasRoom(survey([member(900), member(990, 100)])), hasRoom(survey([member(900)]))]).toEqual([false, true]);
});

describe('a restart for a larger quota', () => {
  const due = (given) => [0, 1, 2].map((place) => isDueForQuota(given, place, 2000 * MIB));

  test('waits until the room is needed', () => {
    expect(due(survey([member(500), member(500), member(500)]))).toEqual([false, false, false]);
  });

  test('is for one member at a time', () => {
    expect(due(survey([member(500), member(500), member(800)]))).toEqual([true, false, false]);
    expect(due(survey([member(500, 500, 2000), member(500), member(800)])).slice(1)).toEqual([true, false]);
  });

  test('waits while a member is away', () => {
    expect(due(survey([member(800), member(800)], { memberCount: 3 }))).toEqual([false, false, false]);
  });
});
