import { startBlank } from '../../lib/agent/member';
import { findCluster } from '../../lib/agent/membership';
import { nextToRemove } from '../../lib/agent/switch/removal';
import { pretendNode } from './node';

const aws = pretendNode();

const ADDRESSES = { a: '10.0.0.9', b: '10.0.0.10', c: '10.0.0.11', stray: '10.0.0.12' };
const ALL = ['a', 'b', 'c'].map((name) => ({ name, address: ADDRESSES[name] }));
const urlOf = (name) => `https://${ADDRESSES[name]}:2380`;
const started = (...names) => names.map((name) => ({ name, peerUrl: urlOf(name) }));
const unstarted = (name) => ({ ID: name, peerURLs: [urlOf(name)] });
const listed = (name) => ({ ...unstarted(name), name, clientURLs: ['x'] });
const learner = (name) => ({ ...listed(name), isLearner: true });
const DOWN = { members: () => Promise.reject(new Error('no quorum')) };

function peerWith(...members) {
  const calls = [];
  return {
    calls,
    members: async () => members,
    remove: async (gone) => calls.push(`remove ${gone.ID}`) && (members = members.filter((one) => one !== gone)),
    addLearner: async (url) => calls.push(`add ${url}`) && [unstarted('a'), ...members],
  };
}

async function start(peers, waitStatus, rollout = { slots: ALL }) {
  aws.waitStatus = waitStatus;
  return startBlank('a', ALL, await findCluster(peers), rollout);
}

test.each(['CREATE_IN_PROGRESS', 'CREATE_FAILED'])(
  'a blank member founds the cluster while the first boot is %s',
  async (status) => {
    expect(await start([DOWN, DOWN], status)).toEqual({ state: 'new', members: started('a', 'b', 'c') });
  },
);

test.each(['CREATE_COMPLETE', 'DELETE_IN_PROGRESS'])(
  'it never does once that is %s, even as the only master',
  async (status) => {
    await expect(start([DOWN, DOWN], status)).rejects.toThrow('will not start an empty cluster');
    await expect(start([], status)).rejects.toThrow('will not start an empty cluster');
  },
);

test('it does not while CloudFormation cannot say', async () => {
  await expect(start([DOWN, DOWN], undefined)).rejects.toMatchObject({ name: 'ValidationError' });
});

test('a master that a later deploy adds never does, although it has a first boot', async () => {
  const rollout = { slots: ALL.slice(1), arrivals: ALL.slice(0, 1), hasResized: true };
  await expect(start([DOWN, DOWN], 'CREATE_IN_PROGRESS', rollout)).rejects.toThrow('will not start an empty cluster');
});

test('one that has run before is removed, and added again as a learner', async () => {
  const peer = peerWith(listed('a'), listed('b'), listed('c'));
  expect(await start([DOWN, peer], 'CREATE_IN_PROGRESS')).toEqual({
    state: 'existing',
    members: started('a', 'b', 'c'),
  });
  expect(peer.calls).toEqual(['remove a', `add ${urlOf('a')}`]);
});

test('one that has never run joins as it is', async () => {
  const peer = peerWith(unstarted('a'), listed('b'), listed('c'));
  expect([(await start([peer], 'CREATE_COMPLETE')).state, peer.calls]).toEqual(['existing', []]);
});

test('one that was interrupted after its removal is only added, to the members that there are', async () => {
  const peer = peerWith(listed('b'));
  expect([(await start([peer], 'CREATE_COMPLETE')).members, peer.calls]).toEqual([
    started('a', 'b'),
    [`add ${urlOf('a')}`],
  ]);
});

test("it waits for another master's learner, and removes one that is nobody's", async () => {
  const [busy, littered] = [peerWith(listed('b'), learner('c')), peerWith(listed('b'), learner('stray'))];
  await expect(start([busy], 'CREATE_COMPLETE')).rejects.toThrow('c is still catching up');
  await start([littered], 'CREATE_COMPLETE');
  expect([busy.calls, littered.calls]).toEqual([[], ['remove stray', `add ${urlOf('a')}`]]);
});

test.each(['draining', 'removed'])('a master that is %s does not join', async (state) => {
  const [peer, rollout] = [peerWith(listed('b')), { slots: ALL.slice(1), departures: [{ ...ALL[0], state }] }];
  await expect(start([peer], 'CREATE_COMPLETE', rollout)).rejects.toThrow('has been removed');
  expect(peer.calls).toEqual([]);
});

describe('of the members that go', () => {
  const [a, b, c] = ['a', 'b', 'c'].map(listed);
  const goes = (member) => member !== a;

  test('one that is down is removed first, or the healthy one would take quorum with it', () => {
    expect(nextToRemove([a, b, c], [a, b], goes)).toBe(c);
  });

  test('none is removed if those that are left would have no quorum', () => {
    expect(() => nextToRemove([a, b, c], [b, c], goes)).toThrow('too few healthy members');
  });

  test('a learner counts for no quorum', () => {
    const members = [a, b, learner('c')];
    expect(nextToRemove(members, [a, b], (member) => member === b)).toBe(b);
  });
});
