import { json } from 'node:stream/consumers';
import { answer } from '../../lib/deploy/custom-resource';
import { serve } from '../support/server';

async function responseTo(work, { remainingMs = 60_000, refusals = 0, ...request } = {}) {
  jest.spyOn(console, 'log').mockImplementation();
  let body;
  const host = await serve(async (incoming, response) => {
    body = await json(incoming);
    response.writeHead(refusals-- > 0 ? 500 : 200).end();
  });
  await answer(
    { ResponseURL: `http://${host}/`, RequestId: 'r', ...request },
    { getRemainingTimeInMillis: () => remainingMs },
    work,
  );
  return body;
}

test('the outcome reaches CloudFormation, although the first upload fails', async () => {
  expect(await responseTo(async () => ({ PhysicalResourceId: 'a' }), { refusals: 1 })).toEqual({
    Status: 'SUCCESS',
    PhysicalResourceId: 'a',
    RequestId: 'r',
  });
});

test('a failure gives its causes, fits the limit, and keeps the physical ID', async () => {
  const response = await responseTo(() => Promise.reject(new Error('/opt/a', { cause: new Error('é'.repeat(9000)) })), {
    PhysicalResourceId: 'old',
  });
  expect(response).toMatchObject({
    Status: 'FAILED',
    PhysicalResourceId: 'old',
    Reason: expect.stringMatching(/^\/opt\/a: é/),
  });
  expect(Buffer.byteLength(JSON.stringify(response))).toBeLessThan(4096);
});

test('work that would outlast the function is failed in time', async () => {
  expect(await responseTo(() => new Promise(() => undefined), { remainingMs: 15_001 })).toMatchObject({
    Status: 'FAILED',
    Reason: expect.stringContaining('Out of time'),
  });
});
