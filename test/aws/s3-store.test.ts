import { S3Client } from '@aws-sdk/client-s3';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe as describeError } from '../../lib/aws/errors';
import { whileRightsSettle } from '../../lib/aws/retry';
import { S3Store } from '../../lib/aws/s3-store';
import { sha256 } from '../../lib/store/digest';
import { once } from '../../lib/store/store';
import { MINUTE, skipPauses } from '../support/clock';
import { project } from '../support/projects';
import { S3 } from '../support/s3';
import { serve } from '../support/server';

const bytes = (text) => Buffer.from(text);
const fileWith = (content) => join(project({ file: content }), 'file');
const times = (count, failure) => () => (count-- > 0 ? failure : undefined);

// The SDK warns of each stream that it cannot send again.
beforeEach(() => jest.spyOn(console, 'warn').mockImplementation());

async function open(objects = {}, patience = undefined) {
  const s3 = new S3();
  for (const [key, text] of Object.entries(objects)) s3.objects.set(key, bytes(text));
  const client = new S3Client({
    endpoint: `http://${await serve(s3.listener)}`,
    region: 'us-east-1',
    credentials: { accessKeyId: 'id', secretAccessKey: 'secret' },
    maxAttempts: 1,
  });
  return { s3, store: new S3Store(client, 'store', patience), elapsed: skipPauses() };
}

const CALLS = {
  get: (store) => store.get('a'),
  getStart: (store) => store.getStart('a', 1),
  has: (store) => store.has('a'),
  list: (store) => store.list(''),
  folders: (store) => store.folders(''),
  put: (store) => store.put('a', bytes('new')),
  create: (store) => store.create('b', bytes('new')),
  update: (store) => store.update('a', async () => bytes('new')),
  upload: (store) => store.upload('a', fileWith('new'), sha256('new')),
  download: (store) => store.download('a', fileWith('')),
  delete: (store) => store.delete('a'),
};

test('an object is absent, then there, then absent again', async () => {
  const { store } = await open();
  const key = 'v1/a b+c';
  const state = async () => [await store.has(key), (await store.get(key))?.toString()];
  expect(await state()).toEqual([false, undefined]);
  await store.put(key, bytes(''));
  expect(await state()).toEqual([true, '']);
  await store.put(key, bytes('second'));
  expect(await state()).toEqual([true, 'second']);
  await store.delete(key);
  expect(await state()).toEqual([false, undefined]);
});

test('only the start of an object is read, when that is all that is asked for', async () => {
  const { store } = await open({ long: 'abc'.repeat(1_000_000), short: 'a' });
  const starts = await Promise.all(['long', 'short', 'absent'].map((key) => store.getStart(key, 4)));
  expect(starts.map((start) => start?.toString())).toEqual(['abca', 'a', undefined]);
});

describe.each([
  [400, 'KMS.DisabledException'],
  [400, 'ExpiredToken'],
  [403, 'AccessDenied'],
  [404, 'NoSuchBucket'],
  [500, 'InternalError'],
  [503, 'SlowDown'],
])('when S3 answers %s %s', (status, code) => {
  // The answer to HEAD has no body, so one 404 is like another.
  const calls = Object.keys(CALLS).filter((name) => name !== 'has' || status !== 404);

  test.each(calls)('%s fails', async (name) => {
    const { s3, store } = await open({ a: 'old' });
    s3.failure = () => [status, code];
    await expect(CALLS[name](store)).rejects.toThrow();
  });

  test('no second key is made', async () => {
    const { s3, store } = await open({ key: 'first' });
    const make = jest.fn(() => bytes('second'));
    s3.failure = times(1, [status, code]);
    expect(await once(store, 'key', make).catch(describeError)).toBe(`Cannot read key from the store: ${code}`);
    expect(make).not.toHaveBeenCalled();
  });
});

test('a connection that breaks is not taken for an absent object', async () => {
  const { s3, store } = await open({ a: 'old' });
  s3.failure = (request) => void request.socket.destroy();
  await expect(store.get('a')).rejects.toThrow('Cannot read a');
  await expect(store.has('a')).rejects.toThrow('Cannot tell whether the store has a');
});

describe('create', () => {
  test('never overwrites', async () => {
    const { s3, store } = await open();
    expect([await store.create('a', bytes('first')), await store.create('a', bytes('second'))]).toEqual([true, false]);
    expect(String(s3.objects.get('a'))).toBe('first');
  });

  test("gives callers that race the winner's bytes", async () => {
    const { s3, store } = await open();
    const results = await Promise.all(['a', 'b', 'c'].map((text) => once(store, 'key', () => bytes(text))));
    expect(results.map(String)).toEqual(Array(3).fill(String(s3.objects.get('key'))));
  });

  test('tries again after a conflict, and never takes one for an answer', async () => {
    const { s3, store } = await open();
    s3.failure = times(2, [409, 'ConditionalRequestConflict']);
    expect(await store.create('a', bytes('a'))).toBe(true);
    s3.failure = () => [409, 'ConditionalRequestConflict'];
    await expect(store.create('b', bytes('b'))).rejects.toThrow('Cannot write b');
  });
});

describe('update', () => {
  test('writes the change, if there is one and an object to change', async () => {
    const { s3, store } = await open({ a: 'old' });
    const append = async (old) => bytes(`${old}er`);
    expect(await store.update('a', append)).toBe(true);
    expect([await store.update('a', async () => undefined), await store.update('b', append)]).toEqual([false, false]);
    expect([...s3.objects].map(String)).toEqual(['a,older']);
  });

  test('leaves what another wrote meanwhile', async () => {
    const { s3, store } = await open({ a: 'old' });
    expect(await store.update('a', () => store.put('a', bytes('theirs')).then(() => bytes('ours')))).toBe(false);
    expect(String(s3.objects.get('a'))).toBe('theirs');
  });

  test('leaves deleted what another deleted meanwhile', async () => {
    const { s3, store } = await open({ a: 'old' });
    expect(await store.update('a', () => store.delete('a').then(() => bytes('ours')))).toBe(false);
    expect(s3.objects.size).toBe(0);
  });
});

test('lists keys and folders over many pages', async () => {
  const keys = ['v1/a/1', 'v1/a/2', 'v1/b/c/1', 'v1/d', 'v1/e/1', 'v1/f/1'];
  const { store } = await open(Object.fromEntries([...keys, 'v2/a'].map((key) => [key, ''])));
  expect(await store.list('v1/')).toEqual(keys);
  expect(await store.folders('v1/')).toEqual(['v1/a/', 'v1/b/', 'v1/e/', 'v1/f/']);
  expect(await store.list('v3/')).toEqual([]);
});

describe('a file', () => {
  test('is sent whole again after a failure, and comes back the same', async () => {
    const { s3, store } = await open();
    const content = randomBytes(3 * 2 ** 20);
    s3.failure = times(2, [500, 'InternalError']);
    await store.upload('a', fileWith(content), sha256(content));
    const copy = fileWith('');
    await store.download('a', copy);
    expect(sha256(readFileSync(copy))).toBe(sha256(content));
  });

  test('with another hash is not stored', async () => {
    const { s3, store } = await open();
    await expect(store.upload('a', fileWith('evil'), sha256('good'))).rejects.toThrow('BadDigest');
    expect(s3.objects.size).toBe(0);
  });

  test('that is absent cannot be downloaded', async () => {
    await expect(CALLS.download((await open()).store)).rejects.toThrow('NoSuchKey');
  });
});

describe.each(Object.keys(CALLS))("a function's %s", (name) => {
  test('outlasts a denial of almost two minutes', async () => {
    const { s3, store, elapsed } = await open({ a: 'old' }, whileRightsSettle);
    s3.failure = () => elapsed() < 119_000 && [403, 'AccessDenied'];
    expect(await CALLS[name](store)).not.toBe(false);
    expect(elapsed()).toBeGreaterThanOrEqual(119_000);
  });

  test('gives up soon after', async () => {
    const { s3, store, elapsed } = await open({ a: 'old' }, whileRightsSettle);
    s3.failure = () => [403, 'AccessDenied'];
    expect(await CALLS[name](store).catch(describeError)).toMatch(/denied/i);
    expect(elapsed()).toBeLessThan(2 * MINUTE + 5000);
  });
});
