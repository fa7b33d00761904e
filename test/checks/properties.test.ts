import fc from 'fast-check';
import { checkCluster } from '../../lib/checks';
import { groupsOf } from '../../lib/plan/plan-cluster';
import { clusterSchema } from '../../lib/spec/schema';
import { documentAt, fileOf, project } from '../support/projects';

const RUNS = { seed: 20_261_225, numRuns: 100 };
const directory = project();

const path = fc
  .tuple(
    fc.constantFrom(
      '/opt',
      '/opt/a',
      '/etc/kubernetes',
      '/etc/kubernetes/pki',
      '/var/log/k',
      '/srv/kubernetes/aws-iam-authenticator',
    ),
    fc.constantFrom('/a', '/b.conf'),
  )
  .map((parts) => parts.join(''));
const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined });
const kubeconfig = (ca) =>
  JSON.stringify({ clusters: [{ cluster: { server: 'https://example.com' } }], users: [{ user: { tokenFile: ca } }] });

/** Clusters whose flags and kubeconfigs mostly, but not always, name files that they also seed. */
const clusters = fc.uniqueArray(path, { minLength: 3, maxLength: 4 }).chain(([stray, ...seeded]) => {
  const named = fc.oneof(
    { weight: 9, arbitrary: fc.constantFrom(...seeded) },
    { weight: 1, arbitrary: fc.constant(stray) },
  );
  const flag = (name) => optional(named.map((value) => ({ flags: { [name]: value } })));
  const file = (at) =>
    fc.record({
      path: fc.constant(at),
      content: optional(named).map(kubeconfig),
      mode: fc.constantFrom('0644', '0644', '0640', '0600'),
      owner: fc.constantFrom('0:0', '10000:10000', '7:7'),
    });
  return fc.record({
    name: fc.constant('demo'),
    kubernetesVersion: fc.constantFrom('1.33.4', '1.34.3', '1.36.3'),
    files: fc.tuple(...seeded.map(file)),
    apiServers: optional(fc.constant({})),
    apiServer: flag('audit-webhook-config-file'),
    authenticator: flag('kubeconfig'),
    cloudController: flag('cloud-config'),
    audit: optional(
      fc.record({
        logPath: fc.oneof(
          fc.constant('-'),
          path.map((one) => `${one}.log`),
        ),
      }),
    ),
    authentication: optional(fc.constantFrom({ staticTokens: [{ user: 'a' }] }, { workerJoin: 'token' })),
  });
});

/** Written apart from the product's own idea of what a flag names: every absolute path counts. */
function expectSound(node) {
  for (const { path: manifest } of node.files.filter((file) => file.path.startsWith('/etc/kubernetes/manifests/'))) {
    const {
      containers: [{ args, volumeMounts }],
      securityContext: { runAsUser: uid = 0 },
    } = documentAt(node, manifest).spec;
    const named = new Set(
      args.filter((flag) => /=\//.test(flag) && !/-(dir|log-path)=/.test(flag)).map((flag) => flag.split('=')[1]),
    );
    for (const one of named) {
      const file = fileOf(node, one);
      expect(file).toBeDefined();
      expect(volumeMounts.some(({ mountPath }) => `${one}/`.startsWith(`${mountPath}/`))).toBe(true);
      expect(
        uid === 0 || (parseInt(file.mode, 8) & (file.uid === uid ? 0o400 : file.gid === uid ? 0o40 : 0o4)) > 0,
      ).toBe(true);
      const [inner] = JSON.stringify(documentAt(node, one) ?? '').match(/(?<="(tokenFile|client-key)":")[^"]+/) ?? [];
      if (inner) named.add(inner);
    }
    expect(new Set(volumeMounts.map(({ mountPath }) => mountPath)).size).toBe(volumeMounts.length);
  }
}

test('in any accepted plan, every named file is seeded, mounted and readable', () => {
  const verdicts = { accepted: 0, refused: 0 };
  const property = fc.property(clusters, (cluster) => {
    const { plan } = checkCluster(JSON.parse(JSON.stringify(cluster)), { directory });
    verdicts[plan ? 'accepted' : 'refused']++;
    if (plan) groupsOf(plan).forEach(expectSound);
  });
  fc.assert(property, RUNS);
  expect(Math.min(verdicts.accepted, verdicts.refused)).toBeGreaterThan(15);
});

/** Options of the right types, filled with awkward values. */
function arbitraryFor(schema) {
  const {
    type,
    properties,
    items,
    required = [],
    enum: choices,
  } = clusterSchema.definitions[schema.$ref?.split('/').pop()] ?? schema;
  const text = fc.constantFrom(
    '',
    ' ',
    '/',
    '.',
    '..',
    '-',
    'a',
    '/opt/a',
    '0',
    '1.34.3',
    '10.0.0.0/8',
    'https://a',
    'constructor',
    '<kubeseed:value:a>',
    '\n',
    '[',
  );
  if (choices) return fc.constantFrom(...choices);
  if (properties)
    return fc.record(
      Object.fromEntries(Object.entries(properties).map(([name, inner]) => [name, arbitraryFor(inner)])),
      { requiredKeys: required, noNullPrototype: true },
    );
  if (items) return fc.array(arbitraryFor(items), { maxLength: 2 });
  return (
    {
      object: fc.dictionary(text, text, { maxKeys: 2, noNullPrototype: true }),
      integer: fc.integer({ min: 1, max: 5 }),
      boolean: fc.boolean(),
    }[type] ?? text
  );
}

test('no options, however awkward, make the checks throw', () => {
  const property = fc.property(arbitraryFor(clusterSchema), (options) => {
    const { plan, findings } = checkCluster({ ...options, kubernetesVersion: '1.34.3' }, { directory });
    expect(Boolean(plan)).toBe(findings.every(({ severity }) => severity !== 'error'));
  });
  fc.assert(property, RUNS);
});
