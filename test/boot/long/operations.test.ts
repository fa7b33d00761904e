import { X509Certificate } from 'node:crypto';
import { appendFileSync, readdirSync, readFileSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { formatLiveSet, parseLiveSet } from '../../../lib/store/index-format';
import { admin, deploy, journal, startRehearsal, tokenFor, unitProperty, until, whoami, writeCluster } from '../lab';
import { rolloutOf } from '../masters';
import { operator } from '../operator';

let rehearsal, stack, master, store, kubeseed;

beforeAll(async () => {
  rehearsal = await startRehearsal();
  stack = await deploy(rehearsal);
  [master] = rehearsal.ec2.instances;
  store = rehearsal.s3.store(stack.output('StoreBucket'));
  kubeseed = operator(rehearsal);
  await admin(stack, 'create', 'configmap', 'before');
});

afterAll(() => rehearsal?.stop());

const configMaps = async () => (await admin(stack, 'get', 'configmaps', '--output=name')).match(/before|after/g);

describe('backups', () => {
  let backup;

  test('the schedule orders one, and no second before its time', async () => {
    await rehearsal.functions.runSchedules();
    await until('the backup', async () => (await kubeseed.json('backup')).backups.length);
    const order = await store.get('v1/orders/backup.json');
    await rehearsal.functions.runSchedules();
    expect(await store.get('v1/orders/backup.json')).toEqual(order);
    expect((await kubeseed.run('backup')).stdout).toMatch(/^BACKUP .*\n\d{8}T\d{6}Z +schedule +1\.34\.3 +\d{3} /);
  });

  test('one is taken on request', async () => {
    ({ backup } = await kubeseed.json('backup', 'take'));
    expect(backup).toMatchObject({ reason: 'request', etcdVersion: rehearsal.tools.optionsFor().etcd.version });
    await admin(stack, 'create', 'configmap', 'after');
  });

  test('a restore that is not confirmed does nothing', async () => {
    for (const typed of ['yes\n', '']) {
      const refused = await kubeseed.typing(typed, 'restore', backup.id);
      expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('Nothing was changed') });
    }
    expect(String(await store.get('v1/orders/restore.json'))).toBe('null');
  });

  test('a corrupt snapshot is refused before anything is touched', async () => {
    const pid = await unitProperty(master.guest, 'etcd', 'MainPID');
    const key = `v1/backups/${backup.id}/snapshot.db.gz`;
    const whole = await store.get(key);
    await store.put(key, Buffer.from(whole).fill(0, 1000, 1100));
    const refused = await kubeseed.run('restore', backup.id, '--yes');
    await store.put(key, whole);

    expect(refused).toMatchObject({ status: 1, stderr: expect.stringMatching(/is corrupt.*Nothing was changed/) });
    expect(await unitProperty(master.guest, 'etcd', 'MainPID')).toBe(pid);
    expect(await configMaps()).toEqual(['after', 'before']);
  });

  test('a restore goes back in time, never in revision, and keeps the data that it replaces', async () => {
    const revision = async () =>
      Number(JSON.parse(await admin(stack, 'get', '--raw=/api/v1/configmaps')).metadata.resourceVersion);
    const earlier = await revision();
    const { status, stdout } = await kubeseed.typing('demo\n', 'restore', 'latest');

    expect(status).toBe(0);
    expect(await until('the login', configMaps)).toEqual(['before']);
    expect(await revision()).toBeGreaterThan(earlier);
    const replaced = master.guest.path(/\/var\/lib\/etcd\/replaced-[\w-]+/.exec(stdout)[0]);
    expect(readFileSync(join(replaced, 'member/snap/db'), 'latin1')).toContain('/registry/configmaps/default/after');
  });
});

describe('sight', () => {
  test('diff compares a file with the cluster that runs', async () => {
    const file = writeCluster(rehearsal, { backupRetention: '1d' });
    expect(await kubeseed.run('diff', '--deployed', file)).toMatchObject({
      status: 0,
      stdout: 'Retention\n  ~ backupRetention: 7d -> 1d\n\nmasters: no change\n',
    });
  });

  test('status shows the revision, the certificate that is served and the last backup', async () => {
    const served = new X509Certificate(readFileSync(master.guest.path('/etc/kubernetes/pki/apiserver.crt')));
    const status = await until('a report', async () => {
      const found = await kubeseed.json('status');
      return found.masters[0].healthy && found.masters[0].certificateExpires && found;
    });
    expect(status).toMatchObject({ stackStatus: 'CREATE_COMPLETE', lastBackup: { reason: 'request' } });
    expect(status.masters).toMatchObject([
      {
        instance: master.id,
        revision: (await rolloutOf(stack)).revisions['master-0'],
        certificateExpires: new Date(served.validTo).toISOString(),
      },
    ]);
    expect((await kubeseed.run('status')).stdout).toMatch(new RegExp(`master-0 +${master.id} +healthy`));
  });

  test('logs shows the one boot with its steps, a restore notwithstanding', async () => {
    const { boots, stackFailures } = await kubeseed.json('logs', master.id);
    expect([boots, stackFailures]).toMatchObject([[{ instance: master.id, outcome: 'ready' }], []]);
    const ended = Object.fromEntries(boots[0].steps.map((step) => [step.name, step.ended]));
    const order = ['seed', 'volume', 'etcd', 'api-server', 'login', 'target'].map((name) => ended[name]);
    expect(order).toEqual(order.filter((seconds) => seconds > 0).sort((a, b) => a - b));
  });

  test('the schedule publishes the metrics', async () => {
    await rehearsal.functions.runSchedules();
    const metrics = JSON.parse(rehearsal.functions.output.match(/\{"_aws".*/g).at(-1));
    expect(metrics.CertificateSecondsLeft / 86_400).toBeCloseTo(365, 1);
    expect(metrics.BackupAgeSeconds).toBeLessThan(600);
    expect(metrics.EtcdVolumeUsedPercent).toBeLessThan(10);
  });

  test('no policy has refused a node or a function anything', () => {
    expect(rehearsal.iam.refused).toEqual([]);
  });
});

test('a new mapping leaves the certificates and kubelet as they are', async () => {
  const roleArn = 'arn:aws:iam::111122223333:role/Viewer';
  const state = async () => ({
    kubelet: await unitProperty(master.guest, 'kubelet', 'InvocationID'),
    stored: String(await store.get('v1/nodes/masters/live/master-0/certificates')),
    installed: readFileSync(master.guest.path('/etc/kubernetes/pki/kubelet/server.crt'), 'utf8'),
  });
  const before = await state();
  await deploy(rehearsal, { authentication: { mapRoles: [{ roleArn, username: 'viewer' }] } });
  // The first start may only join a run that had begun before the deploy.
  for (let run = 0; run < 2; run++) await master.guest.run('systemctl', 'start', 'kubeseed-sync');

  const token = await tokenFor(rehearsal, roleArn);
  expect((await until('the login', () => whoami(stack, token))).username).toBe('viewer');
  expect(await state()).toEqual(before);
  expect(rehearsal.ec2.instances).toEqual([master]);
});

test('a larger volume rolls nothing, and the master grows its file system', async () => {
  await deploy(rehearsal, { masters: { count: 1, etcdVolumeGiB: 30 } });
  expect(rehearsal.ec2.instances).toEqual([master]);
  // The kernel grows a mounted file system only for CAP_SYS_RESOURCE, which a container may lack.
  const mayGrow = BigInt(`0x${/CapEff:\s*(\w+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]}`) & (1n << 24n);
  const gibibytes = () => (statfsSync(master.guest.path('/var/lib/etcd')).blocks * 4096) / 2 ** 30;
  const hasTried = async () => (await journal(master.guest)).includes('Permission denied to resize filesystem');
  expect(await until('the growth', () => (mayGrow ? gibibytes() > 29 : hasTried()), 40)).toBe(true);
});

describe('access', () => {
  /** Stands in for the AWS CLI: it makes a token, or forwards a port as Session Manager would. */
  async function installAws({ home }) {
    const status = { token: await tokenFor(rehearsal, stack.output('AdminRoleArn')) };
    const credential = { apiVersion: 'client.authentication.k8s.io/v1beta1', kind: 'ExecCredential', status };
    const script = `#!${process.execPath}
      const { connect, createServer } = require('net');
      const line = process.argv.slice(2).join(' ');
      require('fs').appendFileSync('${home}/calls', process.env.AWS_PROFILE + ': ' + line + '\\n');
      const [, far, near] = /portNumber=(\\d+),localPortNumber=(\\d+)/.exec(line) ?? [];
      if (!near) console.log(${JSON.stringify(JSON.stringify(credential))});
      else {
        createServer((one) => one.pipe(connect(far, '${master.address}')).pipe(one).on('error', String)).listen(near, '127.0.0.1');
        setInterval(() => require('fs').existsSync('${home}/hang-up') && process.exit(), 100);
      }`;
    writeFileSync(join(home, 'aws'), script, { mode: 0o755 });
  }

  test('kubeconfig and tunnel lead to cluster-admin, with the profile and the admin role', async () => {
    await installAws(kubeseed);
    const { stdout } = await kubeseed.run('kubeconfig', '--port=16443');
    const tunnel = kubeseed.run(.../kubeseed (tunnel.*)/.exec(stdout)[1].split(' '));
    await until('the tunnel', async () => (await kubeseed.kubectl('auth', 'can-i', '*', '*')).stdout === 'yes\n', 30);
    writeFileSync(join(kubeseed.home, 'hang-up'), '');

    expect((await tunnel).status).toBe(0);
    expect([...new Set(readFileSync(join(kubeseed.home, 'calls'), 'utf8').trim().split('\n'))].sort()).toEqual([
      `ops: --region us-east-1 eks get-token --output json --cluster-name demo --role-arn ${stack.output('AdminRoleArn')}`,
      `ops: ssm start-session --region=us-east-1 --profile=ops --target=${master.id} --document-name=AWS-StartPortForwardingSession --parameters=portNumber=6443,localPortNumber=16443`,
    ]);
  });

  test("a second run keeps the entry's role", async () => {
    await kubeseed.run('kubeconfig', '--role-arn=arn:aws:iam::111122223333:role/Mine');
    await kubeseed.run('kubeconfig', '--direct');
    const { users, clusters } = parse(readFileSync(join(kubeseed.home, '.kube/config'), 'utf8'));
    expect(users.map(({ user }) => user.exec.args.at(-1))).toEqual(['arn:aws:iam::111122223333:role/Mine']);
    expect(clusters.map(({ cluster }) => cluster.server)).toEqual([stack.output('Server')]);
  });

  test('with broken mappings, break-glass gets in, for someone who may invoke its function', async () => {
    const key = 'v1/nodes/masters/live/master-0/iam-mappings';
    const [file] = parseLiveSet(String(await store.get(key)));
    await store.put(
      key,
      Buffer.from(formatLiveSet([{ ...file, bytes: Buffer.from('clusterID: demo\nserver: { port: 21364 }\n') }])),
    );
    const logIn = async () => whoami(stack, await tokenFor(rehearsal, stack.output('AdminRoleArn')));
    await until('the refusal', () =>
      logIn().then(
        () => false,
        ({ message }) => message.includes('Unauthorized'),
      ),
    );

    const finding = [
      { Effect: 'Allow', Action: ['cloudformation:ListStackResources', 's3:ListBucket', 'kms:Decrypt'], Resource: '*' },
      { Effect: 'Allow', Action: 's3:GetObject', Resource: '*/v1/cluster.json' },
    ];
    const developer = operator(rehearsal, finding);
    expect(await developer.run('kubeconfig', '--break-glass')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^You lack a right in AWS.*lambda:InvokeFunction.*\n$/),
    });
    expect(readdirSync(developer.home)).not.toContain('.kube');

    const rescuer = operator(rehearsal, [
      ...finding,
      { Effect: 'Allow', Action: 'lambda:InvokeFunction', Resource: '*' },
    ]);
    expect((await rescuer.run('kubeconfig', '--break-glass', '--direct')).status).toBe(0);
    expect((await rescuer.kubectl('auth', 'can-i', '*', '*')).stdout).toBe('yes\n');
  });
});

describe('what goes wrong is one line', () => {
  const expectLine = async (running, pattern) => {
    const { status, stdout, stderr } = await running;
    expect([status, stdout, stderr.split('\n')]).toEqual([1, '', [expect.stringMatching(pattern), '']]);
  };

  beforeAll(() => appendFileSync(join(kubeseed.home, '.aws/config'), '[profile bare]\noutput = json\n'));

  test('no such profile', () => expectLine(kubeseed.run('status', '--profile=none'), /^There is no AWS profile none/));
  test('no credentials', () =>
    expectLine(kubeseed.run('status', '--profile=bare', '--region=us-east-1'), /^There are no AWS credentials/));
  test('no region', () => expectLine(kubeseed.run('status', '--profile=bare'), /^No AWS region is set/));
  test('no rights', () => expectLine(operator(rehearsal, []).run('status'), /^You lack a right.*ListStackResources/));
  test('no such stack', () =>
    expectLine(kubeseed.run('status', '--stack=other'), /^There is no stack other in us-east-1/));
  test('no such backup', () => expectLine(kubeseed.run('restore', '20200101T000000Z'), /^There is no backup/));

  test('a store of a newer format', async () => {
    await store.put('v2/cluster.json', Buffer.from('{}'));
    await expectLine(kubeseed.run('status'), /^The store has format 2.*Upgrade cdk-kubeseed/);
  });
});
