import { randomBytes, X509Certificate } from 'node:crypto';
import { copyFileSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { checkCluster } from '../../../lib/checks';
import { issueLeaf } from '../../../lib/pki/certificates';
import { preview, yaml } from '../../../lib/protocol/content';
import { USER_BINDING } from '../../../lib/protocol/kubelet-client';
import { REGISTRY_HOST } from '../../../lib/rehearsal/site';
import { admin, crashes, deploy, kubectl, restarts, startRehearsal, tokenFor, until, whoami } from '../lab';
import { mastersOf } from '../masters';
import { startIssuer } from '../oidc-issuer';
import { arrives } from '../shipped';

const SECRET = 'arn:aws:secretsmanager:us-east-1:111122223333:secret:licence-AbCdEf';
const VISITORS = 'arn:aws:iam::111122223333:role/Visitors';
const TRICKY = 'echo $HOME ${USER} $(date) `id` {{ name }} ${AWS::Region} <kubeseed:authority-key:etcd>\r\n';
const BINARY = randomBytes(70_000);
const POD = {
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'helper', namespace: 'kube-system' },
  spec: { hostNetwork: true, containers: [{ name: 'helper', image: `${REGISTRY_HOST}/pause:3.10.1` }] },
};

let options, files, rehearsal, issuer, proxy, stack, masters, apiServer;
const proxied = new Set();
const server = ({ address }) => `--server=https://${address}:6443`;
const ids = (instances) => instances.map(({ id }) => id).sort();
const read = ({ guest }, path) => readFileSync(guest.path(path));

beforeAll(async () => {
  rehearsal = await startRehearsal();
  issuer = await startIssuer(rehearsal);
  proxy = createServer()
    .on('connect', ({ url }, client) => {
      const [host, port] = url.split(':');
      proxied.add(host);
      const server = connect(Number(port), host, () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
      client
        .on('error', () => server.destroy())
        .pipe(server.on('error', () => client.destroy()))
        .pipe(client);
    })
    .listen(3128, await rehearsal.network.addHost('proxy.rehearsal.test'));

  rehearsal.secrets.set(SECRET, BINARY.subarray(0, 100));
  await rehearsal.s3.createBucket('shared-files');
  await rehearsal.s3.store('shared-files').put('team/data.bin', BINARY);

  options = {
    masters: { count: 3 },
    apiServers: { min: 1 },
    endpoint: { extraNames: ['k8s.example.com'], drainTime: '12s' },
    authentication: {
      oidc: {
        ...issuer.options,
        groupsClaim: 'teams',
        usernamePrefix: '-',
        requiredClaims: { tier: 'staff' },
      },
      mapRoles: [{ roleArn: VISITORS, username: '{{SessionName}}' }],
      staticTokens: [{ user: 'monitor', groups: ['viewers', 'robots'] }],
    },
    trustedCaFiles: ['corp-root.pem'],
    proxy: { url: 'http://proxy.rehearsal.test:3128' },
    logging: { types: ['audit'] },
    files: [
      { path: '/opt/team/run "it".sh', content: TRICKY, mode: '0750', owner: '1000:1001' },
      { path: '/opt/team/empty', content: '' },
      { path: '/opt/team/tree', source: 'tree' },
      { path: '/opt/team/data.bin', s3Uri: 's3://shared-files/team/data.bin' },
      { path: '/opt/team/licence', secretArn: SECRET, nodes: ['masters'] },
    ],
    staticPods: ['helper.yaml'],
    units: [{ name: 'note.service', content: '[Service]\nExecStart=/bin/sh -c "echo $HTTPS_PROXY >/note"\n' }],
  };
  files = { 'corp-root.pem': issuer.root, 'helper.yaml': stringify(POD), 'tree/a/b.bin': BINARY };
  stack = await deploy(rehearsal, options, files);
  [masters, apiServer] = [mastersOf(rehearsal), rehearsal.ec2.instances[3]];
  await admin(stack, 'version');
});

afterAll(async () => {
  issuer?.stop();
  proxy?.close();
  await rehearsal?.stop();
});

test('three masters in three zones and an API server come up with no crash', () => {
  const guests = [...masters, apiServer].map(({ guest }) => guest);
  expect(masters.map(({ zone }) => zone)).toEqual(['us-east-1a', 'us-east-1b', 'us-east-1c']);
  expect(guests.map((guest) => Object.keys(restarts(guest)).length)).toEqual([5, 5, 5, 3]);
  expect(guests.flatMap(crashes)).toEqual([]);
  expect(rehearsal.iam.refused).toEqual([]);
});

describe('logins', () => {
  test('OIDC works against an issuer whose CA is known only from trustedCaFiles', async () => {
    const user = await until(
      'OIDC',
      () => whoami(stack, issuer.token({ sub: 'visitor', teams: ['blue'], tier: 'staff' })),
      30,
    );
    expect(user).toMatchObject({ username: 'visitor', groups: ['blue', 'system:authenticated'] });
  });

  test('an OIDC token without a required claim is refused', async () => {
    await expect(whoami(stack, issuer.token({ sub: 'visitor' }))).rejects.toThrow('Unauthorized');
  });

  test('an OIDC token that claims a reserved user or group is refused', async () => {
    const logIn = (claims) =>
      whoami(stack, issuer.token({ sub: 'visitor', tier: 'staff', ...claims }), server(masters[0])).then(
        () => 'accepted',
        ({ message }) => /Unauthorized/.exec(message)?.[0] ?? message,
      );
    await until('a login that claims nothing', async () => (await logIn({})) === 'accepted', 30);
    const users = ['kube-apiserver-kubelet-client', 'system:cloud-controller-manager'];
    const groups = ['kubeseed:admins', 'kubeseed:bootstrappers', 'kubeseed:kubelet-clients', 'system:masters'];
    for (const claims of [...users.map((sub) => ({ sub })), ...groups.map((team) => ({ teams: ['blue', team] }))])
      expect([claims, await logIn(claims)]).toEqual([claims, 'Unauthorized']);
  });

  test('a static token from the store logs in', async () => {
    const token = await rehearsal.s3.store(stack.output('StoreBucket')).get('v1/private/secrets/static-tokens/monitor');
    expect(await whoami(stack, token)).toMatchObject({
      username: 'monitor',
      groups: ['viewers', 'robots', 'system:authenticated'],
    });
  });

  test('an anonymous request reaches the health paths and nothing else', async () => {
    const status = (path) =>
      masters[0].guest.run(
        'curl',
        '-s',
        '--cacert',
        '/etc/kubernetes/pki/ca.crt',
        '-o',
        '/dev/null',
        '-w',
        '%{http_code}',
        `https://localhost:6443${path}`,
      );
    expect(await Promise.all(['/livez', '/readyz', '/version', '/api/v1/pods'].map(status))).toEqual([
      '200',
      '200',
      '401',
      '401',
    ]);
  });
});

describe('a Secret', () => {
  beforeAll(() => admin(stack, 'create', 'secret', 'generic', 'plans', '--from-literal=text=attack-at-dawn'));

  test('is ciphertext in etcd', async () => {
    const tls = ['--cacert=etcd/ca.crt', '--cert=apiserver-etcd-client.crt', '--key=apiserver-etcd-client.key'];
    const stored = await masters[1].guest.run(
      'etcdctl',
      ...tls.map((flag) => flag.replace('=', '=/etc/kubernetes/pki/')),
      'get',
      '/registry/secrets/default/plans',
    );
    expect(stored).toContain('k8s:enc:secretbox:v1:kubeseed-1:');
    expect(stored).not.toContain('attack-at-dawn');
  });

  test('leaves an audit entry that names who made it, and not what is in it', () => {
    const log = [...masters, apiServer].map((node) => read(node, '/var/log/kubernetes/audit/audit.log')).join('');
    const entries = log.split('\n').filter((line) => line.includes('"name":"plans"'));
    expect(entries.map((line) => JSON.parse(line))).toMatchObject([
      { verb: 'create', user: { username: 'kubeseed:admin:laptop' } },
    ]);
    expect(log).not.toContain(Buffer.from('attack-at-dawn').toString('base64'));
  });
});

describe('the API-server-only node', () => {
  test('serves requests from the load balancer, out of the masters’ etcd', async () => {
    await admin(stack, 'create', 'configmap', 'through-the-balancer');
    await until('a request to land on it', async () => {
      await admin(stack, 'get', 'configmap', 'through-the-balancer');
      return /"verb":"get".*"name":"through-the-balancer".*"code":200/.test(
        read(apiServer, '/var/log/kubernetes/audit/audit.log'),
      );
    });
    const absent = ['/usr/local/bin/etcd', '/etc/kubernetes/pki/ca.key', '/opt/team/licence'];
    expect(absent.filter((path) => existsSync(apiServer.guest.path(path)))).toEqual([]);
  });

  test('gets a kubelet certificate for its own address, so kubectl logs works', async () => {
    const log = await until('logs', () =>
      admin(stack, 'logs', '--namespace=kube-system', `aws-iam-authenticator-${apiServer.id}`),
    );
    expect(log).toContain('access granted');
  });
});

describe("the API server's rights on kubelets", () => {
  const NAME = 'kube-apiserver-kubelet-client';
  const sessionsAccess = async () =>
    kubectl(stack, await tokenFor(rehearsal, VISITORS, 'demo', NAME), 'get', '--raw', kubeletOf(masters.at(-1))).catch(
      ({ message }) => message,
    );
  const kubeletOf = ({ id }) => `/api/v1/nodes/${id}/proxy/healthz`;
  const oldBinding = () => admin(stack, 'get', 'clusterrolebinding', 'kubeseed:kubelet-client', '--ignore-not-found');

  test("do not go to a session that is named after its certificate's user", async () => {
    expect(await sessionsAccess()).toContain(`User "${NAME}" cannot get resource "nodes/proxy"`);
  });

  test('let kubectl logs work through each master', async () => {
    for (const master of masters) {
      const pod = `kube-scheduler-${masters[0].id}`;
      const log = await until('logs', () => admin(stack, 'logs', '--namespace=kube-system', pod, server(master)));
      expect(log).toContain('Starting Kubernetes Scheduler');
    }
  });

  test("leave the user's old binding while one API server may depend on it, and then take it away", async () => {
    const manifest = join(rehearsal.folder, 'old-binding.yaml');
    writeFileSync(manifest, stringify(USER_BINDING));
    await admin(stack, 'label', 'node', apiServer.id, 'kubeseed/kubelet-client-');
    await admin(stack, 'create', `--filename=${manifest}`);
    await until('the binding to be in force', async () => (await sessionsAccess()) === 'ok');
    // A master that lists the Nodes again has finished with the first list.
    const lists = () =>
      read(masters[0], '/var/log/kubernetes/audit/audit.log')
        .toString()
        .match(/nodes\?labelSelector=kubeseed/g) ?? [];
    await until('the master to look twice', () => lists().length >= 2);
    expect(await oldBinding()).toContain('system:kubelet-api-admin');

    await admin(stack, 'label', 'node', apiServer.id, 'kubeseed/kubelet-client=group');
    await until('the binding to go', async () => (await oldBinding()) === '');
    await until('the session to lose its rights', async () => /cannot get resource/.test(await sessionsAccess()));
  });

  test('outlast a rollback, which gives the masters a certificate without the group', async () => {
    const pki = (master, name) => read(master, `/etc/kubernetes/pki/${name}`).toString();
    const install = ({ guest }, certificate) =>
      writeFileSync(guest.path('/etc/kubernetes/pki/apiserver-kubelet-client.crt'), certificate);
    const authority = { certificate: pki(masters[0], 'ca.crt'), key: pki(masters[0], 'ca.key') };
    const current = masters.map((master) => pki(master, 'apiserver-kubelet-client.crt'));
    for (const master of masters) {
      await master.guest.run('systemctl', 'stop', 'kubeseed-sync.timer', 'kubeseed-sync.service');
      const key = pki(master, 'apiserver-kubelet-client.key');
      install(master, await issueLeaf(authority, key, { commonName: NAME, usages: ['client'] }));
    }
    try {
      expect(await until('the binding to come back', oldBinding)).toContain('system:kubelet-api-admin');
      await until('a kubelet', () => admin(stack, 'get', '--raw', kubeletOf(masters.at(-1)), server(masters[0])));
    } finally {
      masters.forEach((master, index) => install(master, current[index]));
      for (const { guest } of masters) await guest.run('systemctl', 'start', 'kubeseed-sync.timer');
    }
    await until('the binding to go', async () => (await oldBinding()) === '');
  });
});

test('the serving certificate carries its root and has every name', () => {
  const [leaf, root] = read(masters[0], '/etc/kubernetes/pki/apiserver.crt')
    .toString()
    .split(/(?=-----BEGIN)/);
  expect(root).toBe(read(masters[0], '/etc/kubernetes/pki/ca.crt').toString());
  expect(new X509Certificate(leaf).subjectAltName.replace(/DNS:|IP Address:/g, '').split(', ')).toEqual([
    ...['kubernetes', 'kubernetes.default', 'kubernetes.default.svc', 'kubernetes.default.svc.cluster.local'],
    ...['100.64.0.1', 'localhost', '127.0.0.1', masters[0].address],
    ...[/\/\/(.*):/.exec(stack.output('Server'))[1], 'k8s.example.com'],
  ]);
});

test("the user's files arrive byte for byte, with their modes and owners", () => {
  const [master] = masters;
  const rights = (path) => {
    const { mode, uid, gid } = statSync(master.guest.path(path));
    return `${(mode & 0o777).toString(8)} ${uid}:${gid}`;
  };
  expect(read(master, '/opt/team/run "it".sh').toString()).toBe(TRICKY);
  expect(read(master, '/opt/team/empty')).toHaveLength(0);
  expect(read(master, '/opt/team/tree/a/b.bin').equals(BINARY)).toBe(true);
  expect(read(master, '/opt/team/data.bin').equals(BINARY)).toBe(true);
  expect(read(master, '/opt/team/licence').equals(BINARY.subarray(0, 100))).toBe(true);
  expect(['run "it".sh', 'data.bin', 'licence'].map((name) => rights(`/opt/team/${name}`))).toEqual([
    '750 1000:1001',
    '644 0:0',
    '600 0:0',
  ]);
});

test("the user's pod and unit run, with the proxy settings", async () => {
  expect(read(apiServer, '/note').toString()).toBe('http://proxy.rehearsal.test:3128\n');
  const pod = await until('its mirror pod', async () =>
    JSON.parse(await admin(stack, 'get', 'pod', '--namespace=kube-system', `helper-${masters[0].id}`, '--output=json')),
  );
  expect(pod.spec.containers[0].env).toContainEqual({ name: 'HTTPS_PROXY', value: 'http://proxy.rehearsal.test:3128' });
});

test('the audit log reaches CloudWatch, from a master and from an API-server-only node', async () => {
  for (const node of [masters[0], apiServer]) await arrives(rehearsal, 'audit', node);
});

test("the proxy carries what leaves the VPC, and neither S3 nor the cluster's own traffic", () => {
  expect([...proxied].map((host) => host.split('.')[0]).sort()).toEqual([
    'cloudformation',
    'ec2',
    'elasticloadbalancing',
    'id',
    'logs',
    'sts',
  ]);
});

describe('a controller that finds in-cluster settings', () => {
  /** Runs the real controller manager with the cloud controller's way of reaching the API, less some flags. */
  function runController(port, without) {
    const { args } = parse(read(masters[0], '/etc/kubernetes/manifests/kube-controller-manager.yaml').toString()).spec
      .containers[0];
    const flags = [
      ...args.filter((flag) => !without.test(flag) && !flag.startsWith('--controllers')),
      `--secure-port=${port}`,
      '--leader-elect-resource-name=other',
      '--controllers=ttl',
    ];
    const inCluster = ['KUBERNETES_SERVICE_HOST=100.64.0.1', 'KUBERNETES_SERVICE_PORT=443'];
    return masters[0].guest.run('env', ...inCluster, 'timeout', '30', '/opt/kube-controller-manager', ...flags);
  }

  beforeAll(async () => {
    const { guest } = masters[0];
    copyFileSync(
      join(rehearsal.tools.kubernetes, 'kube-controller-manager'),
      guest.path('/opt/kube-controller-manager'),
    );
    const account = '/var/run/secrets/kubernetes.io/serviceaccount';
    await guest.run(
      'sh',
      '-c',
      `mkdir -p ${account} && echo token >${account}/token && cp /etc/kubernetes/pki/ca.crt ${account}`,
    );
  });

  test('dials the ClusterIP and exits when it has only --kubeconfig', async () => {
    await expect(runController(20257, /^--(authentication|authorization)-/)).rejects.toThrow(/100\.64\.0\.1:443/);
  });

  test('with our flags, authenticates and authorizes through the local API server', async () => {
    const running = runController(20258, /^$/).catch(() => undefined);
    const token = await tokenFor(rehearsal, stack.output('AdminRoleArn'));
    const metrics = () =>
      masters[0].guest.run('curl', '-fsk', '-H', `Authorization: Bearer ${token}`, 'https://127.0.0.1:20258/metrics');
    expect(await until('its metrics', metrics, 25)).toContain('# HELP');
    await masters[0].guest.run('pkill', '--full', '^/opt/kube-controller-manager');
    await running;
  });
});

test('the API server takes the objects of the add-ons that cannot run here', async () => {
  const { plan } = checkCluster({ name: 'demo', kubernetesVersion: '1.34.3' }, { directory: '.' });
  const manifest = join(rehearsal.folder, 'addons.yaml');
  writeFileSync(manifest, preview(yaml(...plan.masters.addons.flatMap(({ objects }) => objects))));
  const applied = await admin(
    stack,
    'apply',
    '--server-side',
    '--dry-run=server',
    '--validate=strict',
    `--filename=${manifest}`,
  );
  expect(applied.match(/^(daemonset|deployment)\S+/gm)).toEqual([
    'daemonset.apps/kube-proxy',
    'daemonset.apps/flannel',
    'deployment.apps/coredns',
  ]);
});

test("the cloud controller's role lets it do its work, and not read Secrets", async () => {
  const manifest = join(__dirname, '../../../assets/manifests/cloud-controller.yaml');
  await admin(stack, 'apply', `--filename=${manifest}`);
  const can = (...request) =>
    admin(stack, 'auth', 'can-i', '--as=system:cloud-controller-manager', ...request).then(
      () => true,
      () => false,
    );
  await until('the role to be in force', () => can('patch', 'nodes', '--all-namespaces'));
  expect(await can('update', 'leases/cloud-controller-manager', '--namespace=kube-system')).toBe(true);
  expect(await can('get', 'secrets')).toBe(false);
});

test('a new IAM mapping reaches a running master, with no new revision and no restart of its API server', async () => {
  const roleArn = 'arn:aws:iam::111122223333:role/Newcomer';
  await deploy(
    rehearsal,
    { ...options, authentication: { ...options.authentication, mapRoles: [{ roleArn, username: 'newcomer' }] } },
    files,
  );
  expect(ids(rehearsal.ec2.instances)).toEqual(ids([...masters, apiServer]));

  const [{ guest, address }] = masters;
  await guest.run('systemctl', 'start', 'kubeseed-sync.service');
  const user = await until('the login', async () =>
    whoami(stack, await tokenFor(rehearsal, roleArn), `--server=https://${address}:6443`),
  );
  expect(user.username).toBe('newcomer');
  expect(restarts(guest)['kube-apiserver']).toBe(0);
});

test("a log outlasts its container's restart", async () => {
  const { guest } = masters[2];
  const starts = () =>
    read(masters[2], '/var/log/kubernetes/kube-scheduler/kube-scheduler.log')
      .toString()
      .match(/Starting Kubernetes Scheduler/g);
  await guest.run('pkill', '--exact', 'kube-scheduler');
  await until('a second start', () => starts().length > 1);
  expect(starts()).toHaveLength(2);
});

test('an API-server-only node that is terminated leaves the load balancer, and serves until its drain is over', async () => {
  const [group] = rehearsal.loadBalancers.groups.keys();
  const targets = async () => Object.keys(await rehearsal.loadBalancers.health(group)).sort();
  const ordered = Date.now();
  const retired = rehearsal.autoScaling.groups.find(({ instances }) => instances.includes(apiServer)).retire(apiServer);
  await until('it to leave', async () => !(await targets()).includes(apiServer.address));
  expect(await admin(stack, 'get', '--raw=/livez/ping', server(apiServer), '--tls-server-name=kubernetes')).toBe('ok');

  await retired;
  expect(Date.now() - ordered).toBeGreaterThan(12_000);
  expect(await targets()).toEqual(masters.map(({ address }) => address).sort());
});
