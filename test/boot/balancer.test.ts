import { ElasticLoadBalancingV2 } from '@aws-sdk/client-elastic-load-balancing-v2';
import { once } from 'node:events';
import { Agent, createServer, get } from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { issueLeaf } from '../../lib/pki/certificates';
import { generateKey } from '../../lib/pki/keys';
import { Iam } from '../../lib/rehearsal/aws/iam';
import { LoadBalancers } from '../../lib/rehearsal/aws/load-balancers';
import { Harshness } from '../../lib/rehearsal/harshness';
import { run, until } from '../../lib/rehearsal/processes';
import { sealedWorkspace } from '../../lib/rehearsal/seal';
import { installTools } from '../../lib/rehearsal/tools';
import { clientSettings } from '../rehearsal/clients';

const [BALANCER, TARGET, PORT] = ['127.0.0.2', '127.0.0.3', 6443];
const LAG_SECONDS = 2;
const TargetGroupArn = 'targetgroup/api/1';
const TARGETS = { TargetGroupArn, Targets: [{ Id: TARGET }] };

let balancers, api, server, ca;
let isReady = true;

function setGroup(cutsConnections) {
  balancers.groups.set(TargetGroupArn, {
    Port: PORT,
    TargetType: 'ip',
    Targets: TARGETS.Targets,
    HealthCheckProtocol: 'HTTPS',
    HealthCheckPath: '/readyz',
    HealthCheckIntervalSeconds: 1,
    HealthCheckTimeoutSeconds: 2,
    HealthyThresholdCount: 2,
    UnhealthyThresholdCount: 2,
    TargetGroupAttributes: [
      { Key: 'deregistration_delay.timeout_seconds', Value: '3' },
      { Key: 'target_health_state.unhealthy.connection_termination.enabled', Value: String(cutsConnections) },
    ],
  });
}

/** Asks through the balancer. The answer tells connections apart, and is absent if the request failed. */
function ask(agent = false) {
  return new Promise((resolve) => {
    const options = { host: BALANCER, port: PORT, servername: 'api.test', ca, agent };
    get(options, (response) => resolve(text(response))).on('error', () => resolve(undefined));
  });
}

const state = async () =>
  (await api.describeTargetHealth({ TargetGroupArn })).TargetHealthDescriptions[0]?.TargetHealth.State ?? 'absent';
const becomes = (wanted) => until(`the target to be ${wanted}`, async () => (await state()) === wanted, 10);

async function expectLag() {
  const started = Date.now();
  await until('new connections to fail', async () => !(await ask()), LAG_SECONDS + 2);
  expect((Date.now() - started) / 1000).toBeGreaterThan(LAG_SECONDS - 1);
}

beforeAll(async () => {
  const folder = sealedWorkspace();
  await run(['ip', 'link', 'set', 'lo', 'up']);
  const [{ haproxy, authority }, key, iam] = [await installTools(), generateKey('ecdsa'), new Iam()];
  const cert = await issueLeaf(authority, key, { commonName: 'api', usages: ['server'], names: ['api.test'] });
  ca = authority.certificate;
  server = createServer({ key, cert, keepAliveTimeout: 60_000 }, ({ url, socket }, response) =>
    response.writeHead(url === '/readyz' && !isReady ? 500 : 200).end(String(socket.remotePort)),
  );
  await once(server.listen(PORT, TARGET), 'listening');

  const harshness = Object.assign(new Harshness(), { balancerLagSeconds: LAG_SECONDS });
  balancers = new LoadBalancers(iam, haproxy, folder, harshness);
  api = new ElasticLoadBalancingV2(clientSettings(iam, 'elasticloadbalancing', balancers.operations));
  setGroup(false);
  await balancers.listen(BALANCER, PORT, TargetGroupArn);
});

beforeEach(async () => {
  isReady = true;
  await api.registerTargets(TARGETS);
  await becomes('healthy');
});

afterAll(async () => {
  await balancers?.stop();
  server?.close().closeAllConnections();
});

test('a healthy target has traffic, and registering it again changes nothing', async () => {
  expect(await ask()).toBeDefined();
  await api.registerTargets(TARGETS);
  expect(await balancers.health(TargetGroupArn)).toEqual({ [TARGET]: true });
});

test('an unhealthy target gets new connections for the lag, and keeps its open ones', async () => {
  const agent = new Agent({ keepAlive: true });
  const connection = await ask(agent);
  isReady = false;
  await becomes('unhealthy');
  expect(await balancers.health(TargetGroupArn)).toEqual({ [TARGET]: false });
  await expectLag();
  expect(await ask(agent)).toBe(String(connection));
});

test('a deregistered target gets new connections for the lag, drains, and can come back', async () => {
  const agent = new Agent({ keepAlive: true });
  const connection = await ask(agent);
  await api.deregisterTargets(TARGETS);
  expect([await state(), await balancers.health(TargetGroupArn)]).toEqual(['draining', {}]);
  await expectLag();
  await becomes('absent');
  expect(await ask(agent)).toBe(String(connection));

  await api.registerTargets(TARGETS);
  expect([await state(), await ask()]).toEqual(['initial', undefined]);
  await becomes('healthy');
  expect(await ask()).toBeDefined();
});

test('a draining target that is registered again starts over, and keeps its traffic past the lag', async () => {
  await api.deregisterTargets(TARGETS);
  await api.registerTargets(TARGETS);
  expect([await state(), await balancers.health(TargetGroupArn)]).toEqual(['initial', { [TARGET]: false }]);
  await becomes('healthy');
  await sleep(LAG_SECONDS * 1000);
  expect(await ask()).toBeDefined();
});

test('a group that cuts connections to an unhealthy target does so without the lag', async () => {
  setGroup(true);
  const agent = new Agent({ keepAlive: true });
  const connection = await ask(agent);
  isReady = false;
  await becomes('unhealthy');
  expect(await ask(agent)).not.toBe(connection);
});
