import { startBlank } from '../../lib/agent/member';

const ALL = ['a', 'b', 'c'].map((name) => ({ name, peerUrl: `https://${name}:2380` }));
const listed = (name, hasRun = true) => ({
  ID: name,
  peerURLs: [`https://${name}:2380`],
  clientURLs: hasRun ? ['x'] : undefined,
});
const DOWN = { members: () => Promise.reject(new Error('no quorum')) };

function peerWith(...members) {
  const calls = [];
  return {
    calls,
    members: async () => members,
    remove: async ({ ID }) => calls.push(`remove ${ID}`),
    add: async (url) => calls.push(`add ${url}`) && [...members.filter(({ ID }) => ID !== 'a'), listed('a', false)],
  };
}

const start = (peers, forming) => startBlank('a', ALL, peers, async () => forming);

test('a blank member founds the cluster while the stack is being created', async () => {
  expect(await start([DOWN, DOWN], true)).toEqual({ state: 'new', members: ALL });
});

test('it never does once the cluster has existed, even if it is the only master', async () => {
  await expect(start([DOWN, DOWN], false)).rejects.toThrow('will not start an empty cluster');
  await expect(start([], false)).rejects.toThrow('will not start an empty cluster');
});

test('one that has run before is removed and added again', async () => {
  const peer = peerWith(listed('a'), listed('b'), listed('c'));
  expect(await start([DOWN, peer], true)).toEqual({ state: 'existing', members: ALL });
  expect(peer.calls).toEqual(['remove a', 'add https://a:2380']);
});

test('one that has never run joins as it is', async () => {
  const peer = peerWith(listed('a', false), listed('b'), listed('c'));
  expect([(await start([peer], false)).state, peer.calls]).toEqual(['existing', []]);
});

test('one that was interrupted after its removal is only added, to the members that there are', async () => {
  const peer = peerWith(listed('b'));
  expect([(await start([peer], false)).members, peer.calls]).toEqual([ALL.slice(0, 2), ['add https://a:2380']]);
});
