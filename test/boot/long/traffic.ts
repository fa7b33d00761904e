import { connect } from 'node:http2';
import { request } from 'node:https';
import { text } from 'node:stream/consumers';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { admin, clusterAuthority, tokenFor, until } from '../lab';

const PATH = '/api/v1/namespaces/default/configmaps';
const PAUSE_MS = 250;
const TIMEOUT_MS = 10_000;
/** A bound on every loop, should a test never stop them. */
const MAX_MS = 20 * 60_000;

let serial = 0;

/**
 * Clients that write and read through the load balancer with IAM tokens, and never retry: one on a new connection
 * for each request, and one that keeps its connection as client-go does. A third watches each master's /readyz.
 */
export function startTraffic(stack) {
  const { rehearsal } = stack;
  const [server, ca] = [stack.output('Server'), clusterAuthority(stack)];
  const masters = rehearsal.autoScaling.groups.slice(0, 3).map((group) => group.instances[0].address);
  const result = { requests: 0, failures: [], written: [], mostDown: 0 };
  let deadline = Date.now() + MAX_MS;

  const onNewConnection = (url, method = 'GET', headers = {}, body = undefined) =>
    new Promise((resolve, reject) => {
      const options = { ca, method, headers, agent: false, signal: AbortSignal.timeout(TIMEOUT_MS) };
      request(url, options, (response) => text(response).then(() => resolve(response.statusCode), reject))
        .on('error', reject)
        .end(body);
    });

  let session;
  const onKeptConnection = (url, method, headers, body) =>
    new Promise((resolve, reject) => {
      if (!session || session.closed || session.destroyed)
        session = connect(server, { ca }).on('error', () => undefined);
      const kept = session;
      const stream = kept.request({ ':path': new URL(url).pathname, ':method': method, ...headers });
      stream.setTimeout(TIMEOUT_MS, () => kept.destroy(new Error('timed out')));
      let status;
      stream
        .on('response', (answer) => (status = answer[':status']))
        .on('error', reject)
        .on('close', () => resolve(status));
      stream.resume().end(body);
    });

  async function client(send) {
    const exchange = async (expected, path, method, body) => {
      // A token is new each second, so that the authenticator is asked all along.
      const headers = {
        authorization: `Bearer ${await tokenFor(rehearsal, stack.output('AdminRoleArn'))}`,
        'content-type': 'application/json',
      };
      // This process is also the mocks. A GOAWAY that came while it was busy is read first, as a client would have.
      await setImmediate();
      const status = await send(server + path, method, headers, body).catch(String);
      result.requests++;
      if (status !== expected) result.failures.push(`${new Date().toISOString()} ${send.name} ${method}: ${status}`);
      await sleep(PAUSE_MS);
      return status === expected;
    };
    while (Date.now() < deadline) {
      const name = `write-${serial++}`;
      if (!(await exchange(201, PATH, 'POST', JSON.stringify({ metadata: { name } })))) continue;
      result.written.push(name);
      await exchange(200, `${PATH}/${name}`, 'GET');
    }
  }

  async function watch() {
    while (Date.now() < deadline) {
      const answers = masters.map((address) =>
        Promise.race([onNewConnection(`https://${address}:6443/readyz`).catch(() => 0), sleep(3000)]),
      );
      result.mostDown = Math.max(
        result.mostDown,
        (await Promise.all(answers)).filter((status) => status !== 200).length,
      );
      await sleep(500);
    }
  }

  const running = Promise.all([client(onNewConnection), client(onKeptConnection), watch()]);
  return async function stop() {
    deadline = 0;
    await running;
    session?.destroy();
    const stored = await until('the API', () => admin(stack, 'get', 'configmaps', '--output=name'));
    const names = new Set(stored.split('\n'));
    return { ...result, lost: result.written.filter((name) => !names.has(`configmap/${name}`)) };
  };
}

export function allHealthy(rehearsal, seconds = 300) {
  const [group] = rehearsal.loadBalancers.groups.keys();
  return until(
    'three healthy masters',
    async () => Object.values(await rehearsal.loadBalancers.health(group)).filter(Boolean).length === 3,
    seconds,
  );
}

export function masterIds(rehearsal) {
  return rehearsal.autoScaling.groups.slice(0, 3).map((group) => group.instances[0]?.id);
}
