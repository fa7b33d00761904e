import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { archiveOf, unpackImage } from '../../lib/agent/trial/images';
import { commandOfPod, mountsOf, parsePod } from '../../lib/agent/trial/manifest';
import { programsFor } from '../../lib/agent/trial/programs';
import { commandOfUnit } from '../../lib/agent/trial/unit-file';
import { resultOfExit, verdictOn } from '../../lib/agent/trial/verdict';
import { environmentLines } from '../../lib/plan/service';
import { writeTree } from '../../lib/rehearsal/machine/machine-image';
import { parseImage } from '../../lib/spec/image-reference';

const golden = (path) => readFileSync(join(__dirname, '../golden/smallest/expected', path), 'utf8');
const config = JSON.parse(golden('etc/kubeseed/agent.json'));
const podOf = (name) => parsePod(golden(`etc/kubernetes/manifests/${name}.yaml`));

test.each([
  [['kube-scheduler'], ['etcd', 'kube-apiserver', 'kube-scheduler']],
  [['kubelet'], ['containerd', 'kubelet']],
  [['containerd'], ['containerd', 'kubelet']],
  [['aws-iam-authenticator', 'my-pod'], ['aws-iam-authenticator']],
  [['kubeseed-maintenance', 'my-unit'], []],
])('a change of %j tries %j', (changed, tried) => {
  expect(programsFor(changed, config).map(({ name }) => name)).toEqual(tried);
});

describe('a unit', () => {
  test("has the node's facts in its command", () => {
    const files = { '/run/kubeseed/node.env': 'KUBESEED_ZONE=eu-west-1a\nKUBESEED_INSTANCE_ID=i-1\n' };
    const { words } = commandOfUnit([golden('etc/systemd/system/kubelet.service')], {}, (path) => files[path]);
    expect(words).toHaveLength(12);
    expect(words[0]).toBe('/usr/local/bin/kubelet');
    expect(words).toContain('--provider-id=aws:///eu-west-1a/i-1');
  });

  test('gives back what was quoted', () => {
    const value = 'a "b" \\ 100% $HOME\n\'c\'';
    const unit = `${environmentLines([['NOTE', value]])}ExecStart=/bin/x \\\n  "--a=b \\"c\\"" \\\n  --d=5%%,$$e,$\${f}\n`;
    expect(commandOfUnit([unit], {}, () => '')).toEqual({
      words: ['/bin/x', '--a=b "c"', '--d=5%,$e,${f}'],
      env: { NOTE: value },
    });
  });

  test('yields to its drop-ins, and its variables to its environment files', () => {
    const texts = ['Environment=A=1 B=1\nExecStart=/old\n', 'EnvironmentFile=-/more\nExecStart=\nExecStart=/new $B\n'];
    expect(commandOfUnit(texts, { C: '3' }, () => '# A=0\nB="--x --y"\n')).toEqual({
      words: ['/new', '--x', '--y'],
      env: { A: '1', B: '--x --y', C: '3' },
    });
  });
});

describe('a pod', () => {
  const image = { Entrypoint: ['/entry'], Env: ['PATH=/bin', 'AWS_REGION=none', 'X=a=b'] };

  test("runs its own command, or else the image's", () => {
    expect(commandOfPod(podOf('kube-scheduler'), image, '').words[0]).toBe('/go-runner');
    const { words, env } = commandOfPod(podOf('aws-iam-authenticator'), image, '');
    expect(words.slice(0, 2)).toEqual(['/entry', 'server']);
    expect(env).toEqual({ PATH: '/bin', AWS_REGION: '<kubeseed:value:region>', X: 'a=b' });
  });

  test('has its variables expanded as kubelet does it', () => {
    const containers = [{ args: ['$(HOST_IP)', '$$(HOST_IP)', '$(X)'], env: [{ name: 'HOST_IP', valueFrom: {} }] }];
    expect(commandOfPod({ containers }, image, '10.0.0.1').words).toEqual(['/entry', '10.0.0.1', '$(HOST_IP)', '$(X)']);
  });

  test('mounts what its manifest names', () => {
    const [authority, log] = ['/etc/kubernetes/pki/ca.crt', '/var/log/kubernetes/kube-scheduler'];
    const mounts = mountsOf(podOf('kube-scheduler'));
    expect(mounts).toHaveLength(4);
    expect(mounts).toContainEqual({ path: authority, mountPath: authority, type: 'File', readOnly: true });
    expect(mounts).toContainEqual({ path: log, mountPath: log, type: 'DirectoryOrCreate', readOnly: false });
  });
});

describe('an image', () => {
  const digest = `sha256:${'a'.repeat(64)}`;

  test.each(['registry.k8s.io/a:v1', 'a', 'me/a:1', 'docker.io/a', 'localhost:5000/a', `b.io:1/a:v1@${digest}`])(
    '%s is found under the name that the mirror gave it',
    (reference) => {
      const images = [
        { archive: 'other', image: `${parseImage(reference).name}0 ${digest}` },
        { archive: 'own', image: `${parseImage(reference).name} ${digest}` },
      ];
      expect(archiveOf(reference, { images })).toBe('own');
    },
  );

  test('is unpacked layer on layer, compressed or not, for this architecture', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'image-'));
    const pack = (files, ...options) => {
      const tree = mkdtempSync(join(folder, 'tree-'));
      writeTree(tree, files);
      return execFileSync('tar', ['--create', ...options, '--file=-', `--directory=${tree}`, '.']);
    };
    const to = (name, architecture?) => ({ digest: `sha256:${name}`, platform: architecture && { architecture } });
    const archive = pack({
      'index.json': JSON.stringify({ manifests: [to('index')] }),
      'blobs/sha256/index': JSON.stringify({ manifests: [to('x', 's390x'), to('own', 'amd64'), to('own', 'arm64')] }),
      'blobs/sha256/own': JSON.stringify({ config: to('config'), layers: [to('lower'), to('upper')] }),
      'blobs/sha256/config': JSON.stringify({ config: { Entrypoint: ['/a'] } }),
      'blobs/sha256/lower': pack({ a: 'lower', b: 'lower' }, '--gzip'),
      'blobs/sha256/upper': pack({ b: 'upper' }),
    });
    writeTree(folder, { 'image.tar': archive });
    try {
      expect(await unpackImage(join(folder, 'image.tar'), join(folder, 'root'))).toEqual({ Entrypoint: ['/a'] });
      expect(['a', 'b'].map((name) => readFileSync(join(folder, 'root', name), 'utf8'))).toEqual(['lower', 'upper']);
    } finally {
      rmSync(folder, { recursive: true });
    }
  });
});

describe('an exit', () => {
  test.each([
    ['pod', 'Error: unknown flag: --x', 'exited'],
    ['pod', 'W1 dial tcp: connection refused\nError: unknown flag: --x', 'exited'],
    ['pod', `Error: ${'no cloud: '.repeat(40)}connect: network is unreachable`, 'unjudged'],
    ['pod', 'Error: dial unix /var/run/kms/socket: connect: no such file or directory', 'unjudged'],
    ['pod', 'Error: open /etc/kubernetes/x: no such file or directory', 'exited'],
    ['pod', 'Error: open /etc/x: read-only file system', 'exited'],
    ['unit', 'Error: mkdir /sys/fs/cgroup/x: read-only file system', 'unjudged'],
  ])('of a %s that says %j counts as %s', (kind, log, state) => {
    expect(resultOfExit({ kind }, log, null).state).toBe(state);
  });

  test('by a kill is not judged', () => {
    expect(resultOfExit({ kind: 'pod' }, 'Error: x', 'SIGKILL').state).toBe('unjudged');
  });

  const exit = (name, why) => ({ name, state: 'exited', why });

  test('that the running revision shares does not hide the failure of another program', () => {
    const outcomes = [exit('kubelet', 'no cgroup 12'), exit('etcd', 'bad flag')];
    expect(verdictOn(outcomes, [exit('kubelet', 'no cgroup 345'), exit('etcd', 'no cgroup')])).toEqual({
      failure: 'etcd: bad flag',
      unjudged: ['kubelet: the running revision fails a trial in the same way: no cgroup 12'],
    });
  });
});
