/** How CloudFormation's requests are taken and answered, by calls that come and go. */
import { text } from 'node:stream/consumers';
import { resume, serveRequest } from '../../../lib/deploy/rollout';
import { keys } from '../../../lib/store/keys';
import { getJson, putJson } from '../../../lib/store/store';
import { serve } from '../../support/server';
import { services } from '../../support/services';

const SLOTS = ['master-0', 'master-1', 'master-2'];
const MINUTE = 60_000;

let aws, responses, url, status, serial;

/** A call that has time for so many turns. */
const turns = (count) => ({ getRemainingTimeInMillis: () => (count-- > 0 ? 900_000 : 0) });
const rollout = () => getJson(aws.store, keys.rollout);

function request(Machine, Part = '0', RequestType = 'Update') {
  const Slots = SLOTS.map((Name) => ({ Name, Address: Name, Revision: 'a'.repeat(64), Machine }));
  const ResourceProperties = { Part, Slots, TargetGroupArns: ['api'], DrainSeconds: '130', BootSeconds: '900' };
  return { RequestType, RequestId: `request-${serial++}`, ResponseURL: url, ResourceProperties };
}

function later(ms) {
  const now = Date.now();
  jest.spyOn(Date, 'now').mockReturnValue(now + ms);
}

beforeEach(async () => {
  [responses, status, serial] = [[], 'UPDATE_IN_PROGRESS', 0];
  const host = await serve(async (incoming, response) => {
    responses.push(JSON.parse(await text(incoming)));
    response.end();
  });
  url = `http://${host}`;
  aws = services({
    stackStatus: async () => status,
    groups: async (names) =>
      new Map(names.map((name) => [name, { machine: 'lt:1', instance: { id: name, machine: 'lt:1' } }])),
    targets: async () => new Map(SLOTS.map((name) => [name, true])),
  });
  jest.spyOn(console, 'log').mockImplementation();
  await serveRequest(request('lt:1', '0', 'Create'), aws, turns(1));
  await putJson(aws.store, keys.cluster, { masters: SLOTS.map((slot) => ({ slot, address: slot, group: slot })) });
});

afterEach(() => jest.restoreAllMocks());

test("a new cluster's request is answered at once, with each slot assigned as the seeder looks for it", async () => {
  expect(responses).toMatchObject([{ Status: 'SUCCESS' }]);
  const stored = String(await aws.store.get(keys.rollout));
  expect(SLOTS.map((slot) => stored.match(new RegExp(`"${slot}":"[0-9a-f]{64}"`, 'g')).length)).toEqual([1, 1, 1]);
});

test('the schedule answers a request whose own call has ended, but leaves a live call alone', async () => {
  await serveRequest(request('lt:1'), aws, turns(1));
  await resume(aws, turns(5));
  expect(responses).toHaveLength(1);
  later(MINUTE);
  await resume(aws, turns(5));
  await resume(aws, turns(5));
  expect(responses.slice(1)).toMatchObject([{ Status: 'SUCCESS', RequestId: 'request-1' }]);
});

test('a request that is delivered again after its rollback does not begin its rollout again', async () => {
  const first = request('lt:2');
  await serveRequest(first, aws, turns(1));
  status = 'UPDATE_ROLLBACK_IN_PROGRESS';
  await serveRequest(request('lt:1'), aws, turns(5));
  const undone = await rollout();
  await serveRequest(first, aws, turns(5));
  expect(undone.phase).toBe('undone');
  expect(await rollout()).toEqual(undone);
});

test('each part hands a long rollout on to the next before its hour is up, and the last one fails', async () => {
  let started;
  for (const part of ['0', '1', '2']) {
    await serveRequest(request('lt:2', part), aws, turns(0));
    started ??= (await rollout()).started;
    later(56 * MINUTE);
    // It is answered before the turn, which finds the masters waiting for a backup.
    await putJson(aws.store, keys.rollout, { ...(await rollout()), phase: 'trying', since: Date.now() });
    await resume(aws, turns(1));
  }
  expect((await rollout()).started).toBe(started);
  expect(responses.map(({ Status }) => Status)).toEqual(['SUCCESS', 'SUCCESS', 'SUCCESS', 'FAILED']);
  expect(responses[3].Reason).toMatch(/Not yet undone.*run out of time/);
});

test('a stalled rollout fails the deploy with its cause, and lets the rollback end', async () => {
  await serveRequest(request('lt:2'), aws, turns(0));
  const stalled = { phase: 'back', isStalled: true, failure: 'master-1 went down' };
  await putJson(aws.store, keys.rollout, { ...(await rollout()), ...stalled });
  await resume(aws, turns(1));
  await putJson(aws.store, keys.rollout, { ...(await rollout()), ...stalled });
  status = 'UPDATE_ROLLBACK_IN_PROGRESS';
  await serveRequest(request('lt:1'), aws, turns(1));
  expect(responses.slice(1)).toMatchObject([
    { Status: 'FAILED', Reason: expect.stringMatching(/master-1 went down/) },
    { Status: 'SUCCESS' },
  ]);
});

test('a rollback fails rather than let CloudFormation delete masters that still have a vote', async () => {
  status = 'UPDATE_ROLLBACK_IN_PROGRESS';
  const smaller = request('lt:1');
  smaller.ResourceProperties.Slots.length = 1;
  await serveRequest(smaller, aws, turns(0));
  await putJson(aws.store, keys.rollout, { ...(await rollout()), isStalled: true, failure: 'etcd has no quorum' });
  await resume(aws, turns(1));
  expect(responses.slice(1)).toMatchObject([{ Status: 'FAILED', Reason: expect.stringMatching(/no quorum/) }]);
});
