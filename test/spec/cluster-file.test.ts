import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkClusterFile } from '../../lib/checks';
import { generateSchema } from '../../scripts/schema';
import {
  check,
  clusterFile,
  expectFindings,
  fileOf,
  findingsOf,
  flagsOf,
  MINIMAL,
  planOf,
  project,
  textAt,
} from '../support/projects';

const CLEAN = `${MINIMAL}masters:
  count: 1
endpoint:
  public: false
  extraNames: [k8s.example.com]
apiServer:
  flags:
    event-ttl: 2h
    feature-gates: APIServerIdentity=true,WatchList=false
files:
  - path: /opt/note
    mode: "0640"
    content: |
      grüße
      zwei
`;

const essence = (text) => {
  const { plan, findings } = checkClusterFile(join(project({ 'cluster.yaml': text }), 'cluster.yaml'));
  return { findings, files: plan?.masters.files, leaves: plan?.masters.leaves };
};
const utf16 = (text) => Buffer.from(text, 'utf16le');

describe('the same plan comes from a file', () => {
  test.each([
    ['with a BOM', `\ufeff${CLEAN}`],
    ['with CRLF', CLEAN.replaceAll('\n', '\r\n')],
    ['with CR', CLEAN.replaceAll('\n', '\r')],
    ['in UTF-16 LE', utf16(`\ufeff${CLEAN}`)],
    ['in UTF-16 BE', utf16(`\ufeff${CLEAN}`).swap16()],
    ['in UTF-16 without a BOM', utf16(CLEAN)],
    ['with comments and document markers', `# ours\n---\n${CLEAN.replace('count: 1', 'count: 1 # for now')}...\n---\n`],
    ['with empty sections', `${CLEAN}network:\naudit: ~\nscheduler: {}\nstaticPods:\nkubelet:\n  flags:\n`],
    ['with anchors and merges', `x-small: &small { count: 1 }\n${CLEAN.replace('  count: 1', '  <<: *small')}`],
    ['with a v before the version', CLEAN.replace('1.34.3', 'v1.34.3')],
    ['with dashes before a flag', CLEAN.replace('event-ttl', '--event-ttl')],
    ['with underscores in a flag', CLEAN.replace('event-ttl', 'event_ttl')],
    [
      "with a flag's list as a list",
      CLEAN.replace('APIServerIdentity=true,WatchList=false', '[APIServerIdentity=true, WatchList=false]'),
    ],
    [
      "with a flag's settings as a mapping",
      CLEAN.replace('APIServerIdentity=true,WatchList=false', '{ APIServerIdentity: true, WatchList: false }'),
    ],
    ['with a quoted number and a no', CLEAN.replace('count: 1', 'count: "1"').replace('false', 'No')],
    ['with one name in place of a list', CLEAN.replace('[k8s.example.com]', 'k8s.example.com')],
    ...['640', '0640', '0o640', "'640'"].map((mode) => [`with the mode ${mode}`, CLEAN.replace('"0640"', mode)]),
  ])('%s', (_, text) => {
    expect(essence(text)).toEqual({ ...essence(CLEAN), findings: [] });
  });
});

test('a scalar keeps its spelling', () => {
  const { masters } = planOf(
    'files: [{ path: /opt/a, content: 1.10 }, { path: /opt/b, content: no }]\napiServer: { flags: { v: 04 } }',
  );
  expect([textAt(masters, '/opt/a'), textAt(masters, '/opt/b'), flagsOf(masters).v]).toEqual(['1.10', 'no', '04']);
});

test('an opaque file is never altered', () => {
  const bytes = Buffer.concat([utf16('\ufeffa\r\n'), Buffer.from([0, 255])]);
  const { masters } = planOf('files: [{ path: /opt/a, source: a }]', { a: bytes });
  expect(fileOf(masters, '/opt/a').content).toEqual({ kind: 'bytes', base64: bytes.toString('base64') });
});

test('a side document saved on Windows is seeded as a clean one', () => {
  const policy = 'apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{ level: Metadata }]\n';
  const { masters } = planOf('audit: { policyFile: a }', { a: utf16(`\ufeff${policy.replaceAll('\n', '\r\n')}`) });
  expect(textAt(masters, '/etc/kubernetes/audit-policy.yaml')).toBe(policy);
});

describe('what cannot be read gets a message that names the cause:', () => {
  expectFindings([
    ['a misspelled key', 'master: { count: 3 }', {}, /key-unknown: master is not a known key. Closest: masters/],
    ['a key in another case', 'network: { vpcCIDR: 10.0.0.0/16 }', {}, /Closest: vpcCidr/],
    ['a key that every object has', 'constructor: 1', {}, /key-unknown: constructor/],
    ['a key that stands twice', 'masters: {}\nmasters: {}', {}, /yaml-invalid: .*stands twice/],
    ['a tab', 'masters:\n\tcount: 3', {}, /yaml-invalid: .*tab/],
    ['a Markdown fence', '```', {}, /Markdown fence/],
    ['a tag', 'alarmTopicArn: !Ref Topic', {}, /yaml-invalid: .*the YAML tag !Ref under alarmTopicArn/],
    ['a tag on a list', 'providedPaths: !Split [",", a]', {}, /yaml-invalid: .*the YAML tag !Split/],
    ['a password that looks like a tag', 'etcd: { env: { A: !hunter b } }', {}, /^(?!.*hunter).*a YAML tag under A/],
    ['a template without quotes', 'etcd:\n  env:\n    A: {{b}}', {}, /under A. Quote a value that starts with \{\{/],
    ['a no-break space', 'masters:\u00a0{}\naudit: {}', {}, /no-break space/],
    ['a second document', '---\nname: other', {}, /yaml-invalid: A second YAML document/],
    ['an alias without an anchor', 'masters: *none', {}, /yaml-invalid: .*alias/],
    ['a word for a number', 'masters: { count: three }', {}, /masters.count must be a whole number/],
    ['a flag without a value', 'apiServer:\n  flags:\n    profiling:', {}, /flags.profiling must be text/],
    ['a mode in decimal', 'files: [{ path: /opt/a, content: a, mode: 420 }]', {}, /may be meant as decimal/],
    ['a mode that is not octal', 'files: [{ path: /opt/a, content: a, mode: 384 }]', {}, /in octal/],
    ["an owner's name", 'files: [{ path: /opt/a, content: a, owner: "etcd:etcd" }]', {}, /numeric uid:gid/],
    [
      'two sources for a file',
      'files: [{ path: /opt/a, content: a, source: a }]',
      {},
      /keys-conflict: .*content and source/,
    ],
    ['no source for a file', 'files: [{ path: /opt/a }]', {}, /key-missing: .*needs one of content/],
    [
      'a missing side file',
      'audit: { policyFile: gone.yaml }',
      {},
      /source-unreadable: .*gone.yaml: it does not exist/,
    ],
    [
      'a side file in Latin-1',
      'audit: { policyFile: a }',
      { a: Buffer.from('# grüße', 'latin1') },
      /neither UTF-8 nor UTF-16/,
    ],
    ['nodes that do not exist', 'files: [{ path: /opt/a, content: a, nodes: [master] }]', {}, /Closest: masters/],
    ['a version without its patch', { kubernetesVersion: '1.30' }, {}, /all three numbers, .* it is "1.30"/],
    ['an old version', { kubernetesVersion: '1.32.4' }, {}, /version-unsupported/],
    [
      'a patch that we have no hash for',
      { kubernetesVersion: '1.34.5' },
      {},
      [/artifacts.kubelet.sha256/, /artifacts.kubectl.sha256/],
    ],
  ]);
});

test.each([
  ['```yaml\n# ours\nname: demo\n```\n', /Markdown fence/],
  ['Try this:\n\n~~~\nname: demo\n~~~\n', /Markdown fence/],
  ['  ```\n  name: demo\n  ```\n', /Markdown fence/],
  ['# name: demo\n', /holds no options/],
])('the whole file %j is refused for what it is', (text, cause) => {
  expect(essence(text).findings.map(({ message }) => message)).toEqual([expect.stringMatching(cause)]);
});

test("a mapping's own key wins over a merged one, and an earlier merge over a later one", () => {
  const merges = 'x-a: &a { v: 1, event-ttl: 1h }\nx-b: &b { event-ttl: 2h }\n';
  const { masters } = planOf(`${merges}apiServer: { flags: { v: 3, <<: [*a, *b] } }`);
  expect(flagsOf(masters)).toMatchObject({ v: '3', 'event-ttl': '1h' });
});

test('a finding inside an alias is placed at the anchor', () => {
  const file = clusterFile('x-a: &a\n  count: 2\nmasters: *a\n');
  expect(checkClusterFile(file).findings.map(({ at }) => at)).toEqual([`${file}:4:3`]);
});

test('any other patch or newer version is accepted with its hashes', () => {
  const hash = { sha256: 'A'.repeat(64) };
  const { masters } = planOf({ kubernetesVersion: '1.38.0', artifacts: { kubelet: hash, kubectl: hash } });
  expect(fileOf(masters, '/usr/local/bin/kubelet').content).toEqual({
    kind: 'download',
    url: 'https://dl.k8s.io/release/v1.38.0/bin/linux/amd64/kubelet',
    sha256: 'a'.repeat(64),
  });
});

test.each(
  ['1.33.13', '1.34.10', '1.35.7', '1.36.3', '1.37.1'].flatMap((version) =>
    ['m7i.large', 'm7g.large'].map((type) => [version, type]),
  ),
)('our own plan for %s on %s gives no finding', (kubernetesVersion, instanceType) => {
  const group = { instanceType };
  expect(
    findingsOf({ kubernetesVersion, masters: group, apiServers: group, workers: [{ name: 'general', ...group }] }),
  ).toEqual([]);
});

test('all mistakes are reported at once, each at its line and column', () => {
  const file = clusterFile(
    'masters:\n  count: 2\n  imagee: x\nfiles:\n  - { path: opt/a, content: a }\napiServer: { flags: { insecure-port: 0 } }\n',
  );
  expect(checkClusterFile(file).findings.map(({ code, at }) => [code, at.replace(file, '')])).toEqual([
    ['masters-even', ':4:3'],
    ['key-unknown', ':5:3'],
    ['path-invalid', ':7:5'],
    ['flag-removed', ':8:23'],
  ]);
});

test("a side file's syntax error is placed in that file, and its text is not shown", () => {
  const [finding] = check('encryption: { configFile: keys.yaml }', {
    'keys.yaml': 'a: 1\nsecret: hunter2: x\n',
  }).findings;
  expect(finding.at).toMatch(/keys.yaml:2:\d+$/);
  expect(finding.message).not.toContain('hunter2');
});

describe('past a limit it refuses:', () => {
  const bomb = Array.from({ length: 30 }, (_, n) => `x-${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`).join('\n');
  const merges = Array.from({ length: 11 }, (_, n) => `x-${n + 1}: &a${n + 1} { <<: [${`*a${n}, `.repeat(9)}] }`);
  const copies = (entry) => Array.from({ length: 30 }, (_, n) => `- { path: /opt/${n}, ${entry} }`).join('\n');
  expectFindings([
    ['a merge bomb', `x-0: &a0 { a: b }\n${merges.join('\n')}`, {}, /limit-exceeded: .*1000000 values/],
    [
      'a long text behind many aliases',
      `x-a: &a ${'a'.repeat(3 << 20)}\nfiles:\n${copies('content: *a')}`,
      {},
      /limit-exceeded: .*aliases .* 64 MiB/,
    ],
    [
      'a large source that a node gets many times',
      `files:\n${copies('source: a')}`,
      { a: Buffer.alloc(15 << 20) },
      /limit-exceeded: a is used so often.* 64 MiB/,
    ],
    [
      'a large manifest that is listed many times',
      { addons: { manifests: Array(30).fill('a') }, acknowledge: ['object-doubtful'] },
      { a: `apiVersion: v1\nkind: Namespace\nmetadata: { name: a }\n# ${'a'.repeat(3 << 20)}` },
      /limit-exceeded: a is used so often.* 4 MiB/,
    ],
    ['an alias bomb', `x-0: &a0 boom\n${bomb}`, {}, /limit-exceeded: .*1000000 values/],
    ['an alias inside itself', 'x-loop: &loop [*loop]', {}, /limit-exceeded: .*levels deep/],
    ['deep nesting', `x-deep: ${'['.repeat(20_000)}${']'.repeat(20_000)}`, {}, /limit-exceeded: .*levels deep/],
    ['a huge cluster file', `# ${'x'.repeat(5 << 20)}`, {}, /limit-exceeded: .*4 MiB/],
    [
      'a huge local file',
      'files: [{ path: /opt/a, source: a }]',
      { a: Buffer.alloc(17 << 20) },
      /limit-exceeded: .*16 MiB.*s3Uri/,
    ],
    [
      'too many files',
      { files: Array.from({ length: 10_001 }, (_, n) => ({ path: `/opt/${n}`, content: 'a' })) },
      {},
      /more than 10000 files/,
    ],
  ]);
});

test('many groups share one copy of a source', () => {
  const workers = Array.from({ length: 30 }, (_, n) => ({ name: `w${n}` }));
  const files = [{ path: '/opt/a', source: 'a', nodes: ['workers'] }];
  const plan = planOf({ workers, files }, { a: Buffer.alloc(3 << 20) });
  expect(new Set(plan.workers.map((group) => fileOf(group, '/opt/a').content)).size).toBe(1);
});

test('the JSON Schema is the one that the types generate', () => {
  expect(readFileSync('assets/cluster.schema.json', 'utf8')).toBe(generateSchema());
});
