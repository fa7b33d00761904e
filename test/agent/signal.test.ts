import { signalFailure, signalSuccess } from '../../lib/agent/signal';
import { pretendNode } from './node';

const ID = 'i-0123456789abcdef0';
const aws = pretendNode();

test.each([
  ['CREATE_IN_PROGRESS', 'Wait'],
  ['CREATE_COMPLETE', 'Group'],
])('while the first boot is %s, a master signals the %s', async (waitStatus, resource) => {
  Object.assign(aws, { waitStatus, listening: ['Wait', 'Group'] });
  await signalSuccess();
  expect(aws.signals).toEqual([[resource, 'SUCCESS', ID]]);
});

test('a refused signal is tried again in a first boot, and let go after a replacement', async () => {
  aws.waitStatus = 'CREATE_IN_PROGRESS';
  await expect(signalSuccess()).rejects.toMatchObject({ name: 'ValidationError' });
  aws.waitStatus = 'CREATE_COMPLETE';
  await expect(signalSuccess()).resolves.toBeUndefined();
});

test("a failure's first signal names the step and the file in 64 characters, and its second is the one that counts", async () => {
  Object.assign(aws, { waitStatus: 'CREATE_COMPLETE', listening: ['Group'] });
  await signalFailure('api-server', 'open /etc/kubernetes/a/rather/deep/folder/admission.yaml: no such file');
  expect(aws.signals).toEqual([
    ['Group', 'FAILURE', `${ID} api-server rather/deep/folder/admission.yaml`],
    ['Group', 'FAILURE', ID],
  ]);
});
