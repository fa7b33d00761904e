import { once } from 'node:events';
import { createServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { patientForwarder } from '../../lib/agent/login/relay';
import { createAuthority, issueLeaf } from '../../lib/pki/certificates';
import { generateKey } from '../../lib/pki/keys';

const REVIEW = Buffer.from('review');
let server, port, forward, handle;

beforeEach(async () => {
  const [authority, key] = [await createAuthority('cluster'), generateKey('ecdsa')];
  const cert = await issueLeaf(authority, key, { commonName: 'a', usages: ['server'], names: ['127.0.0.1'] });
  handle = async (request, response) => response.end(`${await text(request)} answered`);
  server = createServer({ key, cert }, (request, response) => handle(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  ({ port } = server.address());
  forward = patientForwarder(port, Buffer.from(authority.certificate));
});
afterEach(() => server.close().closeAllConnections());

test('a login waits for an authenticator that is away', async () => {
  await once(server.close(), 'close');
  const reply = forward(REVIEW);
  await sleep(300);
  server.listen(port, '127.0.0.1');
  expect(String((await reply).body)).toBe('review answered');
});

test.each([
  ['before its answer', (response) => response.destroy()],
  ['in the middle of its answer', (response) => response.write('half', () => response.destroy())],
])('a login is sent again if the authenticator dies %s', async (_, die) => {
  const healthy = handle;
  handle = (_, response) => {
    handle = healthy;
    die(response);
  };
  expect(String((await forward(REVIEW)).body)).toBe('review answered');
});

test('a refusal is passed on, and not tried again', async () => {
  handle = jest.fn((_, response) => response.writeHead(403).end());
  expect([(await forward(REVIEW)).status, handle.mock.calls.length]).toEqual([403, 1]);
});

test("no token goes to a server that lacks the cluster's certificate", async () => {
  handle = jest.fn();
  const stranger = patientForwarder(port, Buffer.from((await createAuthority('other')).certificate));
  await expect(stranger(REVIEW, AbortSignal.timeout(500))).rejects.toThrow('does not answer');
  expect(handle).not.toHaveBeenCalled();
});
