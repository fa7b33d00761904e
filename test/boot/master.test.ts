import { X509Certificate } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../../lib/rehearsal/processes';
import { SERVICE_ADDRESS } from '../../lib/rehearsal/site';
import {
  admin,
  consoleSays,
  deployed,
  journal,
  restarts,
  startRehearsal,
  synthesize,
  tokenFor,
  until,
  whoami,
} from './lab';
import { startIssuer } from './oidc-issuer';

const OPS = 'arn:aws:iam::111122223333:role/teams/blue/Ops';
const NO_RESTARTS = {
  'aws-iam-authenticator': 0,
  'kube-apiserver': 0,
  'kube-controller-manager': 0,
  'kube-scheduler': 0,
};

let rehearsal, issuer, assembly, stack, master;

beforeAll(async () => {
  rehearsal = await startRehearsal();
  issuer = await startIssuer(rehearsal);
  const mapRoles = [{ roleArn: OPS, username: 'ops:{{SessionName}}', groups: ['viewers'] }];
  assembly = synthesize(rehearsal, { authentication: { mapRoles, oidc: issuer.options } });
  stack = await deployed(rehearsal, rehearsal.deploy(assembly));
  [master] = rehearsal.ec2.instances;
});

afterAll(async () => {
  issuer?.stop();
  await rehearsal?.stop();
});

describe('one master, from an empty disk', () => {
  test('the image holds nothing of Kubernetes', () => {
    const paths = [
      'etc/kubernetes',
      'usr/bin/containerd',
      'usr/bin/etcd',
      'usr/local/bin/kubelet',
      'var/lib/containerd',
    ];
    expect(rehearsal.image.flatMap((layer) => paths.map((path) => join(layer, path))).filter(existsSync)).toEqual([]);
  });

  test('the deploy ends on its signal', () => {
    expect(rehearsal.signals.received).toMatchObject([{ status: 'SUCCESS', uniqueId: master.id }]);
  });

  test('its Node registers under its instance ID, and no container restarts', async () => {
    const [node] = JSON.parse(await admin(stack, 'get', 'nodes', '--output=json')).items;
    expect(node.metadata).toMatchObject({ name: master.id, labels: { 'node-role.kubernetes.io/control-plane': '' } });
    expect(node.spec.providerID).toBe(`aws:///us-east-1a/${master.id}`);

    const statuses = await until('the mirror pods', async () => {
      const { items } = JSON.parse(await admin(stack, 'get', 'pods', '--namespace=kube-system', '--output=json'));
      const found = items.flatMap((pod) => pod.status.containerStatuses ?? []);
      return found.filter((status) => status.ready).length === 4 && found;
    });
    expect(Object.fromEntries(statuses.map((status) => [status.name, status.restartCount]))).toEqual(NO_RESTARTS);
  });

  test("a mapped role's token logs in as the mapped user", async () => {
    const user = await whoami(stack, await tokenFor(rehearsal, OPS));
    expect(user).toMatchObject({ username: 'ops:laptop', groups: ['viewers', 'system:authenticated'] });
  });

  test('an unmapped role is refused', async () => {
    const token = await tokenFor(rehearsal, 'arn:aws:iam::111122223333:role/Stranger');
    await expect(whoami(stack, token)).rejects.toThrow('Unauthorized');
  });

  test('a token made for another cluster is refused', async () => {
    await expect(whoami(stack, await tokenFor(rehearsal, OPS, 'other'))).rejects.toThrow('Unauthorized');
  });

  test("without trustedCaFiles, an OIDC login is refused because the issuer's CA is unknown", async () => {
    await expect(whoami(stack, issuer.token({ sub: 'visitor' }))).rejects.toThrow('Unauthorized');
    const log = readFileSync(master.guest.path('/var/log/kubernetes/kube-apiserver/kube-apiserver.log'), 'utf8');
    expect(log).toMatch(/oidc.*certificate signed by unknown authority/);
  });

  test("the stack's ConfigureKubectl output leads to cluster-admin", async () => {
    const home = join(rehearsal.folder, 'laptop');
    const status = { token: await tokenFor(rehearsal, stack.output('AdminRoleArn')) };
    const credential = JSON.stringify({
      apiVersion: 'client.authentication.k8s.io/v1beta1',
      kind: 'ExecCredential',
      status,
    });
    mkdirSync(home);
    writeFileSync(join(home, 'aws'), `#!/bin/sh\necho "$*" >~/called\necho '${credential}'\n`, { mode: 0o755 });

    const env = { HOME: home, PATH: `${home}:${rehearsal.tools.kubernetes}:/usr/bin:/bin` };
    const script = `${stack.output('ConfigureKubectl')} && kubectl auth can-i '*' '*'`;
    expect(await run(['sh', '-c', script], { env })).toMatch(/\nyes\n$/);
    expect(readFileSync(join(home, 'called'), 'utf8').trim()).toBe(
      `--region us-east-1 eks get-token --cluster-name demo --role-arn ${stack.output('AdminRoleArn')}`,
    );
  });

  test("kubectl logs works, over the kubelet's verified certificate", async () => {
    const log = await admin(stack, 'logs', '--namespace=kube-system', `aws-iam-authenticator-${master.id}`);
    expect(log).toContain('loaded existing keypair');
  });

  test("the authenticator's certificate is for loopback, from the cluster CA, and only its user can read the key", () => {
    const read = (path) => new X509Certificate(readFileSync(master.guest.path(path)));
    const certificate = read('/srv/kubernetes/aws-iam-authenticator/cert.pem');
    const authority = read('/etc/kubernetes/pki/ca.crt');
    expect(certificate.verify(authority.publicKey)).toBe(true);
    expect(certificate.subjectAltName).toBe('DNS:localhost, IP Address:127.0.0.1');
    expect(certificate.validTo).toBe(authority.validTo);
    const { mode, uid, gid } = statSync(master.guest.path('/srv/kubernetes/aws-iam-authenticator/key.pem'));
    expect([mode & 0o777, uid, gid]).toEqual([0o600, 10000, 10000]);
  });

  test('it downloads from the store alone, and no policy has refused it or the handler anything', () => {
    expect([...rehearsal.upstream.clients]).toEqual([SERVICE_ADDRESS]);
    expect(rehearsal.iam.refused).toEqual([]);
  });

  test('its user data is under 8 KB', () => {
    expect(Buffer.byteLength(master.userData)).toBeLessThan(8000);
  });

  test('its role reads nothing private and writes nothing that boots, even when it is granted all of S3', async () => {
    const bucket = stack.output('StoreBucket');
    const caller = { roleArn: master.roleArn, sessionName: master.id };
    rehearsal.iam.setPolicy('too broad', [master.roleArn], [{ Effect: 'Allow', Action: 's3:*', Resource: '*' }]);
    const keys = await rehearsal.s3.store(bucket).list('v1/');
    const allowed = (action) =>
      keys.filter((key) => rehearsal.iam.allows(caller, action, `arn:aws:s3:::${bucket}/${key}`));

    expect(keys).toContain('v1/private/authorities/etcd/1.json');
    expect(allowed('s3:GetObject')).toEqual(
      keys.filter((key) => /^v1\/((artifacts|nodes\/masters|orders)\/|keyring\.json$)/.test(key)),
    );
    expect(allowed('s3:PutObject')).toEqual(keys.filter((key) => /^v1\/(answers|boots\/masters|status)\//.test(key)));
    expect(allowed('s3:DeleteObject')).toEqual([]);
    rehearsal.iam.setPolicy('too broad', [], []);
  });

  test('no generated secret is in cdk.out, user data, a log or a command line, and two CA keys are on no node', async () => {
    const bucket = stack.output('StoreBucket');
    const secrets = new Map();
    for (const key of await rehearsal.s3.store(bucket).list('v1/private/')) {
      const text = (await rehearsal.s3.store(bucket).get(key)).toString().replaceAll('\\n', '\n');
      // A PEM key's first line starts with a header that all keys share.
      const secret = key.includes('/secrets/') ? text : /PRIVATE KEY-----\n.*\n(.*)/.exec(text)?.[1];
      if (secret) secrets.set(key, secret);
    }
    const filesBelow = (folder) =>
      readdirSync(folder, { recursive: true })
        .map((name) => join(folder, name))
        .filter((path) => lstatSync(path).isFile())
        .map((path) => readFileSync(path, 'latin1'));
    const leaked = (...texts) =>
      [...secrets].filter(([, secret]) => texts.some((text) => text.includes(secret))).map(([key]) => key);

    expect(secrets.size).toBeGreaterThan(15);
    const { guest, userData } = master;
    const logs = [
      guest.console,
      await journal(guest),
      ...filesBelow(guest.path('/var/log')),
      rehearsal.functions.output,
    ];
    expect(leaked(userData, await guest.run('ps', 'axww'), ...logs, ...filesBelow(assembly))).toEqual([]);

    const onNode = leaked(...filesBelow(guest.path('/etc/kubernetes')), ...filesBelow(guest.path('/srv')));
    expect([...secrets.keys()].filter((key) => !onNode.includes(key))).toEqual([
      'v1/private/authorities/etcd/1.json',
      'v1/private/authorities/front-proxy/1.json',
    ]);
  });
});

test('handlers that race to create an authority all end up with the same one', async () => {
  const [handler] = [...rehearsal.functions.deployed].find(([, lambda]) => lambda.handler === 'index.handler');
  const Bucket = stack.output('StoreBucket');
  const request = {
    RequestType: 'Create',
    ResourceType: 'Custom::KubeseedAuthority',
    ResourceProperties: { Bucket, Name: 'raced' },
  };
  const answers = await Promise.all([1, 2, 3, 4].map(() => rehearsal.functions.invoke(handler, request)));
  expect(new Set(answers.map(({ Data }) => Data.CertificateData)).size).toBe(1);
});

describe('its data', () => {
  const note = () =>
    until('the API', () => admin(stack, 'get', 'secret', 'note', '--output=go-template={{.data.text | base64decode}}'));

  beforeAll(() => admin(stack, 'create', 'secret', 'generic', 'note', '--from-literal=text=kept'));

  afterEach(() => (rehearsal.s3.fault = undefined));

  test('is back after a reboot with S3 gone', async () => {
    rehearsal.s3.fault = () => 'silence';
    await master.guest.powerOff();
    const reads = () => rehearsal.s3.reads.filter(({ caller }) => caller.roleArn === master.roleArn);
    const readsBefore = reads().length;
    await master.guest.powerOn();
    await consoleSays(master.guest, /is ready[^]*is installed/);
    expect(reads().slice(readsBefore)).toEqual([]);

    await consoleSays(master.guest, /is ready[^]*is ready/);
    expect(await note()).toBe('kept');
  });

  test('is back on a replacement instance, which waits for the volume to come free', async () => {
    const [volume] = rehearsal.ec2.volumes.values();
    rehearsal.ec2.beforeLaunch = (request) => {
      volume.attachedTo = 'an instance that is still shutting down';
      return request;
    };
    const { id, guest } = await rehearsal.autoScaling.groups[0].replace();
    await until('the attach to be refused', async () => (await journal(guest)).includes('VolumeInUse'));
    volume.attachedTo = undefined;

    await consoleSays(guest, /step signal is done/);
    expect(id).not.toBe(master.id);
    expect(await note()).toBe('kept');
    expect(restarts(guest)).toEqual(NO_RESTARTS);
  });
});
