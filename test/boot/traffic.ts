import { connect } from 'node:http2';
import { request } from 'node:https';
import { text } from 'node:stream/consumers';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { admin, clusterAuthority, masterGroups, tokenFor, until } from './lab';

const PATH = '/api/v1/namespaces/default/configmaps';
const PAUSE_MS = 250;
const TIMEOUT_MS = 10_000;
/** A bound on every loop, should a test never stop them. */
const MAX_MS = 25 * 60_000;

const MOST_RESENDS = 10;

const isRefusedUnprocessed = ({ status, headers, said }) =>
  status ? [429, 503].includes(status) && 'retry-after' in headers : /REFUSED_STREAM|GOAWAY_SESSION/.test(said);
/** etcd drops the proposals that reach it while its leadership moves, and no client sends those again. */
const isDroppedByEtcd = ({ said }) => /raft proposal dropped|etcdserver: (leader changed|request timed out)/.test(said);

let serial = 0;

/**
 * Clients that write and read through the load balancer with IAM tokens: one on a new connection for each
 * request, and one that keeps its connection. Like client-go, they send a request again only if the server refused it
 * unprocessed. A third watches each master's /readyz.
 */
export function startTraffic(stack) {
  const { rehearsal } = stack;
  const [server, ca] = [stack.output('Server'), clusterAuthority(stack)];
  const masters = masterGroups(rehearsal)
    .slice(0, 3)
    .map((group) => group.instances[0].address);
  const result = { requests: 0, failures: [], resent: [], dropped: [], written: [], mostDown: 0 };
  let deadline = Date.now() + MAX_MS;

  const onNewConnection = (url, method = 'GET', headers = {}, body = undefined) =>
    new Promise((resolve, reject) => {
      const options = { ca, method, headers, agent: false, signal: AbortSignal.timeout(TIMEOUT_MS) };
      request(url, options, (response) =>
        text(response).then(
          (said) => resolve({ status: response.statusCode, headers: response.headers, said }),
          reject,
        ),
      )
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
      const answer = { said: '' };
      stream
        .on('response', (headers) => Object.assign(answer, { status: headers[':status'], headers }))
        .on('data', (chunk) => (answer.said += chunk))
        .on('error', reject)
        .on('close', () => resolve(answer));
      stream.end(body);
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
      const attempt = () =>
        send(server + path, method, headers, body).catch((error) => ({ said: `${error.code} ${error}` }));
      const story = ({ status, said }) =>
        `${new Date().toISOString()} ${send.name} ${method}: ${status} ${said.slice(0, 200)}`;
      let answer = await attempt();
      for (let resends = 0; resends < MOST_RESENDS && isRefusedUnprocessed(answer); resends++) {
        result.resent.push(story(answer));
        await sleep(1000 * Number(answer.headers?.['retry-after'] ?? 0));
        answer = await attempt();
      }
      result.requests++;
      if (answer.status !== expected) result[isDroppedByEtcd(answer) ? 'dropped' : 'failures'].push(story(answer));
      await sleep(PAUSE_MS);
      return answer.status === expected;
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
        Promise.race([onNewConnection(`https://${address}:6443/readyz`).catch(() => undefined), sleep(3000)]),
      );
      result.mostDown = Math.max(
        result.mostDown,
        (await Promise.all(answers)).filter((answer) => answer?.status !== 200).length,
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
  return masterGroups(rehearsal).map((group) => group.instances[0]?.id);
}

/** Does the work under traffic, and says what became of the requests. `error` is the work's, if it failed. */
export async function underTraffic(stack, work) {
  const [stop, started] = [startTraffic(stack), Date.now()];
  const error = await work().then(
    () => undefined,
    (cause) => cause,
  );
  const seconds = (Date.now() - started) / 1000;
  const result = await stop();
  const { requests, failures, resent, dropped } = result;
  const counts = `${failures.length} failed, ${resent.length} sent again, ${dropped.length} dropped by etcd`;
  console.log(`${expect.getState().currentTestName}: ${seconds} s, ${requests} requests, ${counts}`);
  return { ...result, error };
}
