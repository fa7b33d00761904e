import { startBlank } from '../../lib/agent/member';
import { pretendNode } from './node';

const aws = pretendNode();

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

function start(peers, waitStatus) {
  aws.waitStatus = waitStatus;
  return startBlank('a', ALL, peers);
}

test.each(['CREATE_IN_PROGRESS', 'CREATE_FAILED'])(
  'a blank member founds the cluster while the first boot is %s',
  async (status) => {
    expect(await start([DOWN, DOWN], status)).toEqual({ state: 'new', members: ALL });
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

test('one that has run before is removed and added again', async () => {
  const peer = peerWith(listed('a'), listed('b'), listed('c'));
  expect(await start([DOWN, peer], 'CREATE_IN_PROGRESS')).toEqual({ state: 'existing', members: ALL });
  expect(peer.calls).toEqual(['remove a', 'add https://a:2380']);
});

test('one that has never run joins as it is', async () => {
  const peer = peerWith(listed('a', false), listed('b'), listed('c'));
  expect([(await start([peer], 'CREATE_COMPLETE')).state, peer.calls]).toEqual(['existing', []]);
});

test('one that was interrupted after its removal is only added, to the members that there are', async () => {
  const peer = peerWith(listed('b'));
  expect([(await start([peer], 'CREATE_COMPLETE')).members, peer.calls]).toEqual([
    ALL.slice(0, 2),
    ['add https://a:2380'],
  ]);
});
