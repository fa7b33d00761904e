import { holdsUpDrain } from '../../lib/agent/lifecycle';

const deleted = (seconds) => ({ deletionTimestamp: '2026-01-01T00:00:00Z', deletionGracePeriodSeconds: seconds });

test.each([
  ['that runs', 'Running', {}, true],
  ['that is stopping', 'Running', deleted(30), true],
  ['that has stopped, and that kubelet has yet to delete', 'Failed', deleted(30), true],
  ['that only a finalizer keeps', 'Failed', deleted(0), false],
  ['of a finished job', 'Succeeded', {}, false],
  ['of a DaemonSet', 'Running', { ownerReferences: [{ kind: 'DaemonSet' }] }, false],
  ['that is static', 'Running', { ownerReferences: [{ kind: 'Node' }] }, false],
])('a drain and a pod %s', (_, phase, metadata, isWaitedFor) => {
  expect(holdsUpDrain({ metadata, status: { phase } })).toBe(isWaitedFor);
});
