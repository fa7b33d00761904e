import { handle } from '../../lib/deploy/resources';
import { services } from '../support/services';

jest.mock('node:timers/promises', () => ({ ...jest.requireActual('node:timers/promises'), setTimeout: jest.fn() }));

/** The first master's wait, which begins after some looks at it and shows as complete some looks after its signal. */
function cloudFormation({ beginsAfter = 0, lag = 0, status = 'CREATE_IN_PROGRESS' } = {}) {
  const wait = { looks: 0, signals: new Set(), status };
  const find = (stack, id) => {
    if (stack !== 'stack' || id !== 'Ready' || wait.looks <= beginsAfter) throw new Error('Resource does not exist');
  };
  const aws = services({
    async resourceStatus(stack, id) {
      wait.looks++;
      find(stack, id);
      if (wait.signals.size >= 1 && lag-- <= 0) wait.status = 'CREATE_COMPLETE';
      return wait.status;
    },
    async signal(stack, id, uniqueId) {
      find(stack, id);
      if (wait.status !== 'CREATE_IN_PROGRESS') throw new Error('The resource cannot be signaled');
      wait.signals.add(uniqueId);
    },
  });
  aws.store.objects.set('v1/cluster.json', Buffer.from('{"masters":[{"slot":"master-0"}]}'));
  const request = {
    ResourceType: 'Custom::KubeseedWaitCloser',
    StackId: 'stack',
    ResourceProperties: { Waits: { 'master-0': 'Ready', 'master-1': 'OfNewMaster' } },
  };
  return { wait, store: aws.store, send: (RequestType = 'Create') => handle({ ...request, RequestType }, aws) };
}

test("a new cluster's wait is left to its masters", async () => {
  const { wait, store, send } = cloudFormation();
  store.objects.clear();
  await send();
  expect([wait.status, wait.signals.size]).toEqual(['CREATE_IN_PROGRESS', 0]);
});

test("an existing master's wait is completed though it begins and ends late, and a new master's is left to it", async () => {
  const { wait, send } = cloudFormation({ beginsAfter: 20, lag: 5 });
  await send();
  expect([wait.status, wait.signals.size]).toEqual(['CREATE_COMPLETE', 1]);
});

test('a request that comes twice passes twice', async () => {
  const { send } = cloudFormation();
  expect(await send()).toEqual(await send());
});

test('a wait that never begins fails the deploy, with the cause', async () => {
  await expect(cloudFormation({ beginsAfter: Infinity }).send()).rejects.toMatchObject({
    message: expect.stringContaining('No master was touched'),
    cause: { message: 'Resource does not exist' },
  });
});

test('a wait that was cancelled fails it at the first look', async () => {
  const { wait, send } = cloudFormation({ status: 'CREATE_FAILED' });
  await expect(send()).rejects.toThrow('Ready has failed');
  expect(wait.looks).toBe(1);
});

test('a store that cannot be read is not taken for a new one', async () => {
  const { store, send } = cloudFormation();
  store.has = async () => false;
  store.get = () => Promise.reject(new Error('Access Denied'));
  await expect(send()).rejects.toThrow('Access Denied');
});

test('a rollback, which deletes the closer, signals nothing', async () => {
  const { wait, send } = cloudFormation();
  await send('Delete');
  expect(wait.looks).toBe(0);
});
