/** What `kubeseed diff` says of two cluster files. */
import { compare } from '../../lib/cli/preview/compare';
import { configurationOf } from '../../lib/cli/preview/from-plan';
import { asJson, asText } from '../../lib/cli/preview/report';
import { Planner } from '../../lib/plan/plan-cluster';
import { resolveSpec } from '../../lib/spec/cluster-spec';
import { Findings } from '../../lib/spec/findings';
import { clusterSchema, dereference } from '../../lib/spec/schema';
import { project } from '../support/projects';

const ROLE = 'arn:aws:iam::111122223333:role';

/** It is planned but not judged, so that any options can stand together. */
function side({ sideFiles, ...cluster }) {
  const spec = resolveSpec({ name: 'demo', kubernetesVersion: '1.34.3', ...cluster }, new Findings());
  return configurationOf(new Planner(spec, { directory: project(sideFiles) }, new Findings()).cluster());
}
const preview = (before, after) => compare(side(before), side(after));
const sections = (before, after) =>
  Object.fromEntries(
    asText(preview(before, after))
      .split('\n\n')
      .map((section) => section.split('\n').map((line) => line.trim()))
      .map(([title, ...lines]) => [title, lines]),
  );
const addons = (...objects) => ({
  addons: { manifests: ['m'] },
  sideFiles: { m: objects.map((one) => JSON.stringify(one)).join('\n---\n') },
});

describe('every key of the schema', () => {
  /** Two values for the keys that a plan computes with. Any other text will do for the rest. */
  const SAMPLES = [
    [/^(kubernetesVersion|workers\.0\.kubernetesVersion)$/, ['1.35.7', '1.36.3']],
    [/^etcd\.version$/, ['3.5.1', '3.5.2']],
    [/(Timeout|Lifetime|Interval|Retention|drainTime)$/, ['11m', '12m']],
    [/Cidr$/, ['172.16.0.0/16', '172.17.0.0/16']],
  ];

  function valuesOf(schema, path) {
    if (schema.enum) return schema.enum;
    if (schema.type === 'boolean') return [false, true];
    if (schema.type === 'integer') return schema.maximum ? [schema.minimum, schema.maximum] : [50, 60];
    return SAMPLES.find(([pattern]) => pattern.test(path))?.[1] ?? ['one', 'two'];
  }

  /** The smallest value of a schema: only what it requires. */
  function least(reference, path) {
    const schema = dereference(reference);
    if (schema.type === 'array') return [];
    if (schema.type !== 'object') return valuesOf(schema, path.join('.'))[0];
    return Object.fromEntries(
      (schema.required ?? []).map((name) => [name, least(schema.properties[name], [...path, name])]),
    );
  }

  /** Each scalar's path, and two values of the whole that differ only in it. */
  function* variants(reference, path = []) {
    const schema = dereference(reference);
    if (schema.type === 'array') {
      for (const [inner, values] of variants(schema.items, [...path, 0])) yield [inner, values.map((one) => [one])];
    } else if (schema.type === 'object') {
      for (const [name, property] of Object.entries(schema.properties ?? { some: schema.additionalProperties }))
        for (const [inner, values] of variants(property, [...path, name]))
          yield [inner, values.map((one) => ({ ...least(schema, path), [name]: one }))];
    } else yield [path, valuesOf(schema, path.join('.'))];
  }

  const all = [...variants(clusterSchema)];

  test('is walked', () => {
    expect(all.length).toBeGreaterThan(200);
  });

  test.each(all.map(([path, values]) => [path.join('.'), values]))(
    '%s is named when it changes',
    (path, [one, two]) => {
      const { changes } = JSON.parse(asJson(preview(one, two)));
      const named = changes
        .filter(({ type }) => type === 'option')
        .flatMap(({ name, action, to }) =>
          // An item that is told by the key that changed comes and goes as a whole.
          action === 'added' && typeof to === 'object' ? Object.keys(to).map((key) => `${name}.${key}`) : name,
        );
      expect(named.map((name) => name.replace(/\[.*?\]/g, ''))).toContain(path.replace(/\.0\b/g, ''));
    },
  );
});

describe('options', () => {
  test('compare by what is in force, however it is spelled', () => {
    const spelled = { backupRetention: '168h', masters: { count: 3 }, terminationProtection: true, endpoint: {} };
    expect(asText(preview({}, spelled))).toBe('masters: no change');
  });

  test("show a list's items by their names, and a new order", () => {
    const [a, b, c] = ['a', 'b', 'c'].map((name) => ({ path: `/opt/${name}`, content: name }));
    expect(sections({ files: [a, b] }, { files: [c, b, { ...a, mode: '0600' }] }).Options).toEqual([
      '+ files[/opt/a].mode: 0600',
      '+ files[/opt/c]: { path: /opt/c, content: (hidden) }',
      '~ files: [/opt/a, /opt/b] -> [/opt/b, /opt/a]',
    ]);
  });

  test('tell two items of one name apart', () => {
    const files = (content) => ({
      workers: [{ name: 'general' }],
      files: [
        { path: '/opt/a', content, nodes: ['masters'] },
        { path: '/opt/a', content: 'same', nodes: ['workers'] },
      ],
    });
    expect(sections(files('one'), files('two')).Options).toEqual(['~ files[/opt/a].content: (hidden)']);
  });

  test('cannot forge a line or steer the terminal', () => {
    const text = asText(preview({}, { apiServer: { env: { 'A\nmasters: no change\u001b[2J': '' } } }));
    expect(text).toContain('apiServer.env.A\\u{a}masters: no change\\u{1b}[2J');
  });
});

describe('access and retention', () => {
  test('come before all else', () => {
    const after = { addons: { coreDns: { replicas: 3 } }, backupRetention: '1d', endpoint: { public: true } };
    expect(Object.keys(sections({}, after)).slice(0, 4)).toEqual(['Access', 'Retention', 'Options', 'Add-ons']);
    expect(preview({}, after).changes.map(({ topic }) => topic)).toEqual(['access', 'retention', 'other', 'other']);
  });

  const kubeletFile = (fields) => ({
    kubelet: { configFile: 'k' },
    sideFiles: { k: { apiVersion: 'kubelet.config.k8s.io/v1beta1', kind: 'KubeletConfiguration', ...fields } },
  });

  test.each([
    ['Access', { endpoint: { public: true } }, '~ endpoint.public: false -> true'],
    ['Access', { endpoint: { allowedCidrs: ['0.0.0.0/0'] } }, '+ endpoint.allowedCidrs: 0.0.0.0/0'],
    ['Access', { authentication: { adminPrincipals: [`${ROLE}/A`] } }, `+ authentication.adminPrincipals: ${ROLE}/A`],
    [
      'Access',
      { authentication: { staticTokens: [{ user: 'ci' }] } },
      '+ authentication.staticTokens[ci]: { user: ci }',
    ],
    [
      'Access',
      { authentication: { oidc: { issuerUrl: 'https://a', clientId: 'b' } } },
      '+ authentication.oidc.clientId: b',
    ],
    ['Access', { kubelet: { flags: { '--anonymous-auth': 'true' } } }, '+ kubelet.flags.--anonymous-auth: true'],
    ['Access', { etcd: { env: { ETCD_CLIENT_CERT_AUTH: 'false' } } }, '+ etcd.env.ETCD_CLIENT_CERT_AUTH: (hidden)'],
    [
      'Access',
      { apiServer: { flags: { 'authorization-mode': 'AlwaysAllow' } } },
      /^~ kube-apiserver --authorization-mode: .*AlwaysAllow.* \(on masters\)$/,
    ],
    ['Access', kubeletFile({ readOnlyPort: 10255 }), /config.yaml readOnlyPort: .*10255 \(on masters\)$/],
    ['Retention', { backupRetention: '24h' }, '~ backupRetention: 7d -> 1d'],
    ['Retention', { backupInterval: '6h' }, '~ backupInterval: 1h -> 6h'],
    ['Retention', { terminationProtection: false }, '~ terminationProtection: true -> false'],
    ['Retention', { encryption: { retiredKeys: ['old'] } }, '+ encryption.retiredKeys: old'],
    ['Retention', { apiServer: { flags: { 'audit-log-maxage': '1' } } }, '+ apiServer.flags.audit-log-maxage: 1'],
  ])('%s has %j', (title, after, line) => {
    expect(sections({}, after)[title]).toContainEqual(typeof line === 'string' ? line : expect.stringMatching(line));
  });

  test('take in a file that a flag of theirs names, although no option has changed', () => {
    const policy = (level) => ({
      audit: { policyFile: 'p' },
      sideFiles: { p: { apiVersion: 'audit.k8s.io/v1', kind: 'Policy', rules: [{ level }] } },
    });
    expect(sections(policy('Metadata'), policy('None')).Retention).toEqual([
      '~ /etc/kubernetes/audit-policy.yaml (on masters)',
    ]);
  });
});

test("aws-auth's mappings are named with their users and groups", () => {
  const awsAuth = (mapRoles, mapUsers) => ({
    authentication: { awsAuthFile: 'a' },
    sideFiles: {
      a: {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        data: { mapRoles: JSON.stringify(mapRoles), mapUsers: JSON.stringify(mapUsers) },
      },
    },
  });
  const [dev, ann] = [
    { rolearn: `${ROLE}/Dev`, username: 'dev', groups: ['view'] },
    { userarn: 'arn:aws:iam::111122223333:user/ann', username: 'ann' },
  ];
  expect(sections(awsAuth([dev], [ann]), awsAuth([{ ...dev, groups: ['system:masters'] }], [])).Access).toEqual([
    `~ IAM mapping ${ROLE}/Dev: { username: dev, groups: [view] } -> { username: dev, groups: [system:masters] }`,
    '- IAM mapping arn:aws:iam::111122223333:user/ann: { username: ann, groups: [] }',
  ]);
});

describe('add-on objects', () => {
  const map = (name, data) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace: 'web' }, data });
  const binding = (name) => ({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRoleBinding',
    metadata: { name: 'team' },
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name },
    subjects: [{ kind: 'User', name: 'oidc:ann@example.com' }],
  });

  test('are named one by one, also inside a List, and of one that is dropped it says whether it stays', () => {
    const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'old' } };
    const before = addons(map('same'), map('edited', { a: '1' }), map('dropped'), namespace);
    const after = addons({
      apiVersion: 'v1',
      kind: 'List',
      items: [map('edited', { a: '2' }), map('new'), map('same')],
    });
    expect(sections(before, after)['Add-ons']).toEqual([
      '- ConfigMap web/dropped (is deleted)',
      '~ ConfigMap web/edited',
      '+ ConfigMap web/new',
      '- Namespace old (stays in the cluster until you delete it)',
    ]);
    expect(preview(before, after).changes[0].object).toEqual({ kind: 'ConfigMap', namespace: 'web', name: 'dropped' });
  });

  test("include a chart whose files or values change, and show none of the values' text", () => {
    const withChart = (version, password) => ({
      addons: {
        charts: [{ name: 'web', chart: 'web', repository: 'https://example.com', version, values: { password } }],
      },
    });
    expect(sections(withChart('1.0.0', 'a'), withChart('1.0.1', 'a'))['Add-ons']).toEqual(['~ Chart default/web']);
    const changed = preview(withChart('1.0.0', 'a'), withChart('1.0.0', 'hunter2'));
    expect(changed.changes.map(({ name }) => name)).toContain('Chart default/web');
    expect(JSON.stringify(changed)).not.toContain('hunter2');
  });

  test('that give rights come first, with whom they give what', () => {
    expect(sections(addons(binding('view')), addons(binding('cluster-admin'))).Access).toEqual([
      '~ ClusterRoleBinding team: { role: ClusterRole view, subjects: [User oidc:ann@example.com] } -> { role: ClusterRole cluster-admin, subjects: [User oidc:ann@example.com] }',
    ]);
  });

  test('of ours are named too, and a new version names only those that it changes', () => {
    expect(sections({}, { kubernetesVersion: '1.35.7' })['Add-ons']).toEqual(['~ DaemonSet kube-system/kube-proxy']);
  });
});

describe('a secret', () => {
  test.each([
    ["a file's content", (content) => ({ files: [{ path: '/opt/a', content }] })],
    [
      "a unit's content",
      (word) => ({ units: [{ name: 'a.service', content: `[Service]\nExecStart=/bin/a ${word}\n` }] }),
    ],
    ['a variable', (A) => ({ etcd: { env: { A } }, apiServer: { env: { A } } })],
    ["the proxy's password", (word) => ({ proxy: { url: `http://me:${word}@proxy:3128` } })],
    ['a password with odd characters', (word) => ({ proxy: { url: `http://me:${word} /?@${word}@proxy:3128` } })],
    ['a token as the user of a URL', (word) => ({ audit: { webhook: { url: `https://${word}@audit.example.com` } } })],
    [
      "a URL's query",
      (word) => ({ artifacts: { runc: { url: `https://a/b?signature=${word}`, sha256: 'a'.repeat(64) } } }),
    ],
    ['a URL inside a flag', (word) => ({ scheduler: { flags: { a: `b=https://me:${word}@host,c` } } })],
    ['an address without a scheme', (word) => ({ scheduler: { flags: { a: `me:${word}@host:80` } } })],
    ['a flag that is named as one', (word) => ({ authenticator: { flags: { 'client-secret': word } } })],
    ['an issuer that a refusal quotes', (word) => ({ serviceAccounts: { issuer: `https://me:${word}@issuer` } })],
    [
      "a Secret's data",
      (a) => addons({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 's' }, stringData: { a } }),
    ],
  ])('in %s is never printed, though its change is', (_, cluster) => {
    const [one, two] = [cluster('hunter1'), cluster('hunter2')];
    for (const found of [preview({}, one), preview(one, two), preview(two, {})]) {
      expect(found.changes).not.toEqual([]);
      expect(asText(found) + asJson(found)).not.toMatch(/hunter|[0-9a-f]{20}(?<!a{20})/);
    }
  });
});

test('the last group of workers is said to outlive the deploy', () => {
  expect(sections({ workers: [{ name: 'general' }] }, {})['Take care']).toEqual([
    expect.stringContaining('A deploy leaves out kubeseed-demo-workers'),
  ]);
});
