/** Three masters and a worker rotate every key under traffic. The tests run in order, on one cluster. */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readAssembly } from '../../../lib/rehearsal/stack/assembly';
import {
  callerSpec,
  keyringOf,
  keysInDatabase,
  secretOf,
  startDelegatingServer,
  statusFrom,
  stealFrom,
  turnBegins,
} from '../keys';
import {
  admin,
  clusterAuthority,
  deploy,
  deployed,
  kubectl,
  startRehearsal,
  synthesize,
  tokenFor,
  until,
  whoami,
} from '../lab';
import { mastersOf } from '../masters';
import { operator } from '../operator';
import { BRIDGE, get, submit } from '../pods';
import { allHealthy, underTraffic } from '../traffic';

jest.setTimeout(1_500_000);

const OPTIONS = {
  masters: { count: 3 },
  endpoint: { drainTime: '45s' },
  workers: [{ name: 'general', min: 1, max: 2 }],
  files: [BRIDGE],
  serviceAccounts: { iamRoles: true },
  authentication: { staticTokens: [{ user: 'delegating', groups: ['system:masters'] }] },
};
const ROBOT = 'system:serviceaccount:default:robot';

function optionsAt(dropOld) {
  const [held, internal] = [{ generation: 2, dropOld }, { generation: 2 }];
  const rotation = { etcdCa: internal, frontProxyCa: internal, encryptionKey: internal };
  return { ...OPTIONS, rotation: { ...rotation, clusterCa: held, serviceAccountKey: held } };
}

let rehearsal, stack, kubeseed, delegating, old, watching;
/** What each pod of the DaemonSet has logged, by its folder, as `STATUS CURL'S-EXIT-CODE`. */
const calls = new Map();

function readCalls() {
  for (const { guest } of rehearsal.ec2.instances) {
    try {
      for (const pod of readdirSync(guest.path('/var/log/pods')).filter((name) => name.startsWith('default_caller-')))
        calls.set(pod, readFileSync(guest.path(`/var/log/pods/${pod}/caller/0.log`), 'utf8').match(/\d{3} \d+$/gm));
    } catch {
      // The node or the pod is just coming or going.
    }
  }
}

/** No pod has been refused, or has failed to verify the API server, and each that runs now is answered. */
async function expectPodsWork() {
  const { items } = await until('a pod on each node', async () => {
    const running = await get(stack, 'pods', '--field-selector=status.phase=Running');
    const here = running.items.filter(({ spec }) => rehearsal.ec2.instances.some(({ id }) => id === spec.nodeName));
    return here.length === 4 && { items: here };
  });
  const lastCall = ({ metadata: { name, uid } }) => calls.get(`default_${name}_${uid}`)?.at(-1);
  await until('every pod to be answered', () => items.every((pod) => lastCall(pod) === '200 0'), 60);
  expect([...calls.values()].flat().filter((call) => /^40[13] | 60$/.test(call))).toEqual([]);
}

const worker = () => rehearsal.autoScaling.groups.find(({ name }) => name.includes('general')).instances[0];
const note = async (...args) => atob((await get(stack, 'secret', 'note', ...args)).data.text);
const keyIdOf = (token) => JSON.parse(Buffer.from(token.split('.')[0], 'base64url')).kid;
const controlPlaneOf = (options) => readAssembly(synthesize(rehearsal, options)).slice(0, 1);

async function publishedKeyIds() {
  const { jwks_uri } = JSON.parse(await admin(stack, 'get', '--raw=/.well-known/openid-configuration'));
  return JSON.parse(await rehearsal.cloudFront.read(new URL(jwks_uri))).keys.map(({ kid }) => kid);
}

async function withOldKubeconfig(...args) {
  const token = await tokenFor(rehearsal, stack.output('AdminRoleArn'));
  return kubectl(stack, token, `--certificate-authority=${old.authority}`, ...args);
}

/** What every API server, every kubelet and the delegating server answer a client of the cluster CA. */
async function answersTo(client) {
  const [from] = mastersOf(rehearsal);
  const urls = [
    ...mastersOf(rehearsal).map(({ address }) => `https://${address}:6443/api`),
    ...rehearsal.ec2.instances.map(({ address }) => `https://${address}:10250/healthz`),
  ];
  const statuses = [await delegating.statusFor(client)];
  for (const url of urls) statuses.push(await statusFrom(from, url, client));
  return statuses;
}

async function etcdAnswersTo(client) {
  const [masters, statuses] = [mastersOf(rehearsal), []];
  for (const { address } of masters)
    statuses.push(await statusFrom(masters[0], `https://${address}:2379/version`, client));
  return statuses;
}

beforeAll(async () => {
  rehearsal = await startRehearsal();
  stack = await deploy(rehearsal, OPTIONS);
  kubeseed = operator(rehearsal);
  await allHealthy(rehearsal);
  delegating = startDelegatingServer(stack, await secretOf(stack, 'static-tokens/delegating'));

  const labels = { app: 'caller' };
  const spec = { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: callerSpec() } };
  await submit(stack, { apiVersion: 'apps/v1', kind: 'DaemonSet', metadata: { name: 'caller' }, spec });
  watching = setInterval(readCalls, 2000);
  await admin(stack, 'create', 'secret', 'generic', 'note', '--from-literal=text=kept');
  await admin(stack, 'create', 'serviceaccount', 'robot');
  old = {
    ...stealFrom(mastersOf(rehearsal)[0]),
    token: (await admin(stack, 'create', 'token', 'robot', '--duration=3h')).trim(),
    authority: join(rehearsal.folder, 'old-ca.crt'),
    backup: (await kubeseed.json('backup', 'take')).backup.id,
  };
  writeFileSync(old.authority, clusterAuthority(stack));
});

afterAll(async () => {
  clearInterval(watching);
  await delegating?.stop();
  await rehearsal?.stop();
});

test('before, the keys of the first generation are good everywhere', async () => {
  await expectPodsWork();
  expect(await answersTo(old.admin)).toEqual(Array(8).fill(200));
  expect(await etcdAnswersTo(old.etcd)).toEqual([200, 200, 200]);
  expect(await delegating.statusFor(old.proxy)).toBe(200);
  expect(await keysInDatabase(mastersOf(rehearsal)[0])).toEqual(['kubeseed-1']);
});

describe('a deploy that is cancelled while some masters sign with the new keys', () => {
  test('loses no write, and leaves a cluster that reads what the new key has written', async () => {
    const stacks = controlPlaneOf(optionsAt(false));
    const cancel = async () => {
      await turnBegins(stack, 'sign', 'master-1');
      const server = `--server=https://${mastersOf(rehearsal)[0].address}:6443`;
      await admin(stack, server, 'create', 'secret', 'generic', 'midway', '--from-literal=text=new');
      stack.cancel();
    };
    const result = await underTraffic(stack, () => Promise.all([rehearsal.deployStacks(stacks), cancel()]));

    expect(result).toMatchObject({ error: { message: 'The update was cancelled' }, failures: [], lost: [] });
    expect(stack.statusOf()).toBe('UPDATE_ROLLBACK_COMPLETE');
    expect(await keysInDatabase(mastersOf(rehearsal)[0])).toEqual(['kubeseed-1', 'kubeseed-2']);
    for (const { address } of mastersOf(rehearsal)) {
      const read = () => get(stack, 'secret', 'midway', `--server=https://${address}:6443`);
      expect(atob((await until('the Secret', read)).data.text)).toBe('new');
    }
    expect((await kubeseed.run('status')).stdout).toMatch(/^etcdCa +2 +2, 1 +at the step sign; .*deploy again/m);
  });
});

describe('the next deploy', () => {
  test('goes on from there and fails no request, and a master that is replaced in the middle comes back', async () => {
    const [stacks, [, , doomed]] = [controlPlaneOf(optionsAt(false)), mastersOf(rehearsal)];
    const replace = async () => {
      await turnBegins(stack, 'convert', 'master-0');
      rehearsal.autoScaling.groups.find(({ instances }) => instances.includes(doomed)).renew(doomed);
    };
    const result = await underTraffic(stack, () =>
      Promise.all([deployed(rehearsal, rehearsal.deployStacks(stacks)), replace()]),
    );

    expect(result).toMatchObject({ error: undefined, failures: [], lost: [] });
    expect(mastersOf(rehearsal)).not.toContain(doomed);
    await allHealthy(rehearsal);
    const { keys } = await keyringOf(stack);
    expect(Object.values(keys).map(({ signer, next }) => [signer, next])).toEqual(Array(5).fill([2, undefined]));
    await expectPodsWork();
  });

  test('has finished the etcd CA and the front-proxy CA', async () => {
    const current = stealFrom(mastersOf(rehearsal)[0]);
    expect([await etcdAnswersTo(old.etcd), await etcdAnswersTo(current.etcd)]).toEqual([
      [0, 0, 0],
      [200, 200, 200],
    ]);
    expect([await delegating.statusFor(old.proxy), await delegating.statusFor(current.proxy)]).toEqual([401, 200]);
    expect(current.etcd.key).not.toBe(old.etcd.key);
  });

  test('has left nothing in etcd under the old encryption key, and has taken a backup', async () => {
    for (const master of mastersOf(rehearsal)) expect(await keysInDatabase(master)).toEqual(['kubeseed-2']);
    expect(await note()).toBe('kept');
    const { lastBackup } = await kubeseed.json('status');
    expect(Date.parse(lastBackup.time)).toBeGreaterThan((await keyringOf(stack)).keys.encryptionKey.since);
  });

  test('still takes old kubeconfigs and tokens beside new ones, and the issuer publishes both keys', async () => {
    expect(await withOldKubeconfig('get', '--raw=/livez')).toBe('ok');
    expect(await answersTo(old.admin)).toEqual(Array(8).fill(200));
    expect(await answersTo(stealFrom(mastersOf(rehearsal)[0]).admin)).toEqual(Array(8).fill(200));
    const token = (await admin(stack, 'create', 'token', 'robot')).trim();
    for (const one of [old.token, token]) expect((await whoami(stack, one)).username).toBe(ROBOT);
    expect((await publishedKeyIds()).sort()).toEqual([keyIdOf(old.token), keyIdOf(token)].sort());
    expect(keyIdOf(token)).not.toBe(keyIdOf(old.token));
  });
});

describe('dropOld', () => {
  test('is refused while the old worker runs, which status names', async () => {
    const refusal = new RegExp(`no key was dropped. The node ${worker().id} needs the old clusterCa`);
    await expect(rehearsal.deployStacks(controlPlaneOf(optionsAt(true)))).rejects.toThrow(refusal);
    const { keys } = (await kubeseed.json('status')).rotation;
    expect(keys.flatMap(({ name, dependents }) => dependents.map((one) => `${name} ${one.name}`))).toEqual([
      `clusterCa ${worker().id}`,
      `serviceAccountKey ${worker().id}`,
    ]);
  });

  test("passes once the workers' stack is deployed, and fails no request", async () => {
    await deploy(rehearsal, optionsAt(false));
    const assembly = synthesize(rehearsal, optionsAt(true));
    const result = await underTraffic(stack, () => deployed(rehearsal, rehearsal.deploy(assembly)));
    expect(result).toMatchObject({ error: undefined, failures: [], lost: [] });
    await expectPodsWork();
  });

  test('has the old certificates and tokens refused by API servers, kubelets and a delegating server', async () => {
    // The new worker serves only once a master has approved its certificate.
    for (const { id } of rehearsal.ec2.instances)
      await until(
        'kubelet to be within reach',
        () => admin(stack, 'get', `--raw=/api/v1/nodes/${id}/proxy/healthz`),
        30,
      );
    expect(await answersTo(old.admin)).toEqual(Array(8).fill(401));
    expect(await answersTo(stealFrom(mastersOf(rehearsal)[0]).admin)).toEqual(Array(8).fill(200));
    for (const { address } of mastersOf(rehearsal))
      await expect(whoami(stack, old.token, `--server=https://${address}:6443`)).rejects.toThrow(/Unauthorized|logged/);
    await expect(withOldKubeconfig('get', '--raw=/livez')).rejects.toThrow('unknown authority');
    expect(await publishedKeyIds()).toEqual([keyIdOf(await admin(stack, 'create', 'token', 'robot'))]);
  });

  test('leaves every kubelet logged in, and lets an admin break the glass', async () => {
    const dropped = Date.now();
    for (const { id } of rehearsal.ec2.instances) {
      const renewed = async () =>
        Date.parse((await get(stack, 'lease', id, '--namespace=kube-node-lease')).spec.renewTime);
      await until('kubelet to renew its Lease', async () => (await renewed()) > dropped, 30);
    }
    await kubeseed.run('kubeconfig', '--break-glass', '--direct');
    expect(await kubeseed.kubectl('auth', 'can-i', '*', '*')).toMatchObject({ stdout: 'yes\n' });
    expect(rehearsal.iam.refused).toEqual([]);
  });
});

describe('a backup from before the rotation', () => {
  const secretsIn = async (cluster, name) => {
    const template = '--output=go-template={{range .items}}{{.data.text | base64decode}}{{end}}';
    return kubectl(
      cluster,
      await tokenFor(rehearsal, cluster.output('AdminRoleArn'), name),
      'get',
      'secrets',
      template,
    );
  };
  const isRewritten = (cluster, name) =>
    until('the Secrets to be rewritten', async () => {
      const token = await tokenFor(rehearsal, cluster.output('AdminRoleArn'), name);
      return kubectl(cluster, token, 'get', 'configmap', 'kubeseed-encryption', '--namespace=kube-system');
    });

  test('restores in place, and brings no trust in the old keys back', async () => {
    expect(await kubeseed.run('restore', old.backup, '--yes')).toMatchObject({ status: 0 });
    expect(await until('the API', () => secretsIn(stack, 'demo'))).toBe('kept');
    await isRewritten(stack, 'demo');
    const { data } = await get(stack, 'configmap', 'extension-apiserver-authentication', '--namespace=kube-system');
    expect(data['client-ca-file']).toBe(String(clusterAuthority(stack)));
    expect(data['requestheader-client-ca-file'].match(/BEGIN/g)).toHaveLength(1);
  });

  test('restores into a new cluster, whose options say nothing of a rotation', async () => {
    for (const group of rehearsal.autoScaling.groups) await rehearsal.ec2.terminate(group.instances.shift());
    const restoreFrom = { bucket: stack.output('StoreBucket'), backup: old.backup };
    await rehearsal.deploy(synthesize(rehearsal, { name: 'heir', network: { vpcCidr: '10.1.0.0/16' }, restoreFrom }));
    const [heir, [master]] = [rehearsal.stack('kubeseed-heir'), rehearsal.ec2.instances];

    expect(await until('the API', () => secretsIn(heir, 'heir'))).toBe('kept');
    await isRewritten(heir, 'heir');
    expect(await statusFrom(master, 'https://127.0.0.1:6443/api', old.admin)).toBe(401);
    expect(rehearsal.iam.refused).toEqual([]);
  });
});
