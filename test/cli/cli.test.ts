import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { clusterFile, project } from '../support/projects';

const CLI = resolve(JSON.parse(readFileSync('package.json', 'utf8')).bin.kubeseed);
const kubeseed = (...args) => spawnSync(process.execPath, [CLI, ...args], { encoding: 'utf8' });
const OPS = { roleArn: 'arn:aws:iam::111122223333:role/a/Ops', username: 'ops' };

test.each(['kubeseed.js', 'preview.js'])('%s holds neither the CDK nor an AWS client', (bundle) => {
  expect(readFileSync(join(dirname(CLI), bundle), 'utf8')).not.toMatch(/aws-cdk-lib|@aws-sdk|@smithy/);
});

test.each([
  [[]],
  [['chek']],
  [['check', '--jason']],
  [['render']],
  [['diff', 'a']],
  [['diff', 'a', 'b', '--stack=demo']],
  [['diff', 'a', 'b', '--deployed']],
  [['explain', '--format=dot']],
  [['explain', '--nodes=none']],
  [['init', '--name=Bad Name']],
  [['preflight', '--stack=demo']],
  [['preflight', '--region']],
  [['restore']],
  [['tunnel', '--port=0']],
  [['kubeconfig', '--break-glass', '--role-arn=none']],
  [['rehearse', '--timeout=soon']],
])('the wrong call %j exits 2', (args) => {
  expect(kubeseed(...args)).toMatchObject({ status: 2, stdout: '' });
});

describe('check', () => {
  test('accepts the sample with no finding', () => {
    expect(kubeseed('check')).toMatchObject({ status: 0, stdout: 'cluster.yaml is accepted.\n' });
  });

  test('prints findings as JSON, and exits 1 only for an error', () => {
    const file = clusterFile('masters: { count: 2 }');
    const { status, stdout } = kubeseed('check', file, '--json');
    expect([status, JSON.parse(stdout)]).toEqual([
      1,
      { findings: [{ severity: 'error', code: 'masters-even', message: expect.any(String), at: `${file}:3:12` }] },
    ]);
    expect(kubeseed('check', clusterFile({ authentication: { mapRoles: [OPS] } }))).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('notice arn-path-dropped'),
    });
  });

  test('reports a file that is not there as a finding', () => {
    expect(kubeseed('check', 'gone.yaml')).toMatchObject({
      status: 1,
      stderr: '',
      stdout: expect.stringMatching(/^gone.yaml:1:1 error source-unreadable/),
    });
  });
});

describe('render', () => {
  test("writes a node's tree with placeholders, and an index of it", () => {
    const out = join(project(), 'tree');
    expect(kubeseed('render', clusterFile(), '--nodes', 'masters', '--out', out).status).toBe(0);
    const { files } = JSON.parse(readFileSync(join(out, 'seed.json'), 'utf8'));
    const key = '/srv/kubernetes/aws-iam-authenticator/key.pem';

    expect(files).toContainEqual({ path: key, mode: '0600', uid: 10000, gid: 10000, secret: true });
    expect(files).toContainEqual({ path: '/etc/kubernetes/authn.config', mode: '0600', uid: 0, gid: 0, secret: false });
    expect(readFileSync(join(out, key), 'utf8')).toBe('<kubeseed:leaf-key:authenticator>');
    expect(files.filter(({ path }) => !existsSync(join(out, path)))).toEqual([]);
  });

  test('replaces an earlier render, and touches nothing else', () => {
    const out = project();
    kubeseed('render', clusterFile({ files: [{ path: '/opt/old', content: 'a' }] }), '--out', out);
    writeFileSync(join(out, 'notes'), 'mine');
    kubeseed('render', clusterFile(), '--out', out);
    expect(['opt/old', 'notes'].map((path) => existsSync(join(out, path)))).toEqual([false, true]);

    const foreign = project({ notes: 'mine' });
    expect(kubeseed('render', clusterFile(), '--out', foreign).status).toBe(1);
    expect(readdirSync(foreign)).toEqual(['notes']);
  });

  test('writes nothing for a refused file', () => {
    const out = join(project(), 'tree');
    expect(
      kubeseed('render', clusterFile({ files: [{ path: '/../../a', content: 'a' }] }), '--out', out),
    ).toMatchObject({ status: 1, stderr: expect.stringContaining('path-invalid') });
    expect(existsSync(out)).toBe(false);
  });
});

describe('explain', () => {
  test('shows the boot order, and who writes, mounts and reads a file', () => {
    const { stdout } = kubeseed('explain');
    expect(stdout).toMatch(/^Boot order\n {2}1\. cloud-init[^]*the seeder[^]*etcd starts[^]*kubelet starts/);
    expect(stdout).toContain(
      '/etc/kubernetes/authn.config (0600, 0:0, live)\n  written by IAM login\n  mounted by kube-apiserver\n  read by    kube-apiserver --authentication-token-webhook-config-file\n',
    );
  });

  test('draws the same in Mermaid', () => {
    expect(kubeseed('explain', '--format=mermaid').stdout).toMatch(
      /^flowchart LR\n[^]*\["IAM login"\] -- writes --> (n\d+)\["\/etc\/kubernetes\/authn.config"\]\n {2}\1\S+ -- read by --> n\d+\["kube-apiserver"\]/,
    );
  });
});

describe('diff', () => {
  const BASE = { workers: [{ name: 'general' }] };
  const diff = (change, files) => kubeseed('diff', clusterFile(BASE), clusterFile({ ...BASE, ...change }, files));

  test('finds nothing between two copies', () => {
    expect(diff({})).toMatchObject({ status: 0, stdout: 'masters: no change\ngeneral: no change\n' });
  });

  test('warns that removing logging loses the stored logs, and not that turning its types off does', () => {
    const towards = (logging) => kubeseed('diff', clusterFile({ logging: {} }), clusterFile({ logging })).stdout;
    expect(towards(undefined)).toContain('Without logging');
    expect(towards({ types: [] })).not.toContain('Without logging');
  });

  test('shows a flag, its file and who rolls, and never what is in a file', () => {
    const { stdout } = diff({
      apiServer: { flags: { 'audit-log-maxage': '90' } },
      files: [{ path: '/opt/a', content: 'hunter2' }],
    });
    expect(stdout.split('\n')).toEqual([
      'Retention',
      '  + apiServer.flags.audit-log-maxage: 90',
      '  ~ kube-apiserver --audit-log-maxage: 30 -> 90 (on masters)',
      '',
      'Options',
      '  + files[/opt/a]: { path: /opt/a, content: (hidden) }',
      '',
      'masters: will roll, one at a time, in place',
      '  ~ /etc/kubernetes/manifests/kube-apiserver.yaml',
      '  + /opt/a',
      '  ~ kube-apiserver --audit-log-maxage: 30 -> 90',
      'general: no change',
      '',
    ]);
  });

  test.each([
    [
      { kubernetesVersion: '1.35.7' },
      'will roll, one at a time, in place',
      'will roll, one at a time, and be replaced',
    ],
    [
      { units: [{ name: 'a.service', content: '[Service]\nExecStart=true\n' }] },
      'will roll, one at a time, in place',
      'no change',
    ],
    [{ endpoint: { drainTime: '60s' } }, 'will roll, one at a time, in place', 'no change'],
    [{ masters: { instanceType: 'm7i.xlarge' } }, 'will roll, one at a time, and be replaced', 'no change'],
    [{ proxy: { url: 'http://a:hunter2@proxy:3128' } }, ...Array(2).fill('will roll, one at a time, and be replaced')],
    [{ addons: { podNetwork: 'none' } }, 'no change', 'will not roll; its agent changes in place'],
  ])('says of %j whether nodes change in place or are replaced', (change, masters, workers) => {
    const { stdout } = diff(change);
    expect(stdout.match(/^(masters|general): .*/gm)).toEqual([`masters: ${masters}`, `general: ${workers}`]);
    expect(stdout).not.toContain('hunter2');
  });

  test('a mapping, a name and a new group roll nothing', () => {
    const { stdout } = diff({
      authentication: { mapRoles: [OPS] },
      endpoint: { extraNames: ['a.example.com'] },
      workers: [{ name: 'general', max: 9 }, { name: 'gpu' }],
    });
    expect(stdout.split('\n\n').at(-1)).toBe(
      'masters: will not roll\n  ~ /etc/kubernetes/pki/apiserver.crt (live)\n  ~ /srv/kubernetes/aws-iam-authenticator/config.yaml (live)\ngeneral: will not roll\n  ~ max: 1 -> 9\ngpu: created\n',
    );
  });

  test('prints JSON, with the same exit code', () => {
    const after = clusterFile({
      ...BASE,
      masters: { count: 5, etcdVolumeGiB: 10 },
      authentication: { mapRoles: [OPS] },
    });
    const { status, stdout } = kubeseed('diff', clusterFile(BASE), after, '--json');
    const { changes, nodes, ...remarks } = JSON.parse(stdout);

    expect(status).toBe(1);
    expect(changes).toContainEqual({
      topic: 'other',
      type: 'option',
      action: 'changed',
      name: 'masters.count',
      from: 3,
      to: 5,
    });
    expect(changes).toContainEqual({
      topic: 'access',
      type: 'mapping',
      action: 'added',
      name: 'arn:aws:iam::111122223333:role/Ops',
      to: { username: 'ops', groups: [] },
    });
    expect(nodes.map(({ name, verdict }) => `${name} ${verdict}`)).toEqual(['masters nothing', 'general nothing']);
    expect(remarks).toEqual({
      unknown: [],
      cautions: [],
      irreversible: [],
      refused: [expect.stringContaining('cannot shrink')],
    });
  });

  test('says what cannot be undone, and exits 1 for what a deploy would refuse', () => {
    expect(diff({ kubernetesVersion: '1.35.7' })).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('Cannot be undone\n  Kubernetes 1.34.3 to 1.35.7'),
    });
    const resources = [{ resources: ['secrets'], providers: [{ identity: {} }] }];
    const refused = diff(
      { network: { podCidr: '100.128.0.0/11' }, encryption: { configFile: 'e' } },
      { e: { apiVersion: 'apiserver.config.k8s.io/v1', kind: 'EncryptionConfiguration', resources } },
    );
    expect(refused).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(
        /would refuse this\n {2}network.podCidr .*\n {2}The encryption key kubeseed-1 is dropped/,
      ),
    });
  });
});

describe('init', () => {
  test('writes a project that passes the checks', () => {
    const folder = join(project(), 'new');
    expect(kubeseed('init', folder, '--name', 'prod').status).toBe(0);
    expect(readdirSync(folder).sort()).toEqual([
      '.gitignore',
      'cdk-kubeseed-0.1.0.tgz',
      'cdk.json',
      'cluster.yaml',
      'package.json',
    ]);
    expect(JSON.parse(kubeseed('check', join(folder, 'cluster.yaml'), '--json').stdout)).toEqual({ findings: [] });
  });

  test('overwrites nothing', () => {
    const folder = project({ 'cluster.yaml': 'mine' });
    expect(kubeseed('init', folder)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('already has cluster.yaml'),
    });
    expect(readdirSync(folder)).toEqual(['cluster.yaml']);
  });
});

describe('rehearse', () => {
  test('refuses a file with its findings, and a folder that is no assembly of a cluster', () => {
    expect(kubeseed('rehearse', clusterFile('masters: { count: 2 }')).stderr).toContain('masters-even');
    expect(kubeseed('rehearse', project()).stderr).toContain('is not a cloud assembly');
    expect(kubeseed('rehearse', project({ 'manifest.json': '{}' }))).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('has no ControlPlane'),
    });
  });

  test('explains what a machine lacks', () => {
    const { status, stderr } = spawnSync(process.execPath, [CLI, 'rehearse'], {
      encoding: 'utf8',
      env: { PATH: project() },
    });
    const lacking =
      process.platform === 'linux' && process.arch === 'x64'
        ? /apt-get install mmdebstrap[^]*micromamba/
        : /Linux on amd64/;
    expect([status, stderr]).toEqual([1, expect.stringMatching(lacking)]);
  });
});
