import { X509Certificate } from 'node:crypto';
import { certificates } from '../support/certificates';
import { expectFindings, findingsOf, planOf, textAt } from '../support/projects';

let pem;
beforeAll(async () => {
  pem = await certificates();
});

const sni = (certificate, key) =>
  findingsOf({
    apiServer: { flags: { 'tls-sni-cert-key': '/opt/a.crt,/opt/a.key:example.com' } },
    files: [
      { path: '/opt/a.crt', content: certificate },
      { path: '/opt/a.key', content: key },
    ],
    acknowledge: ['secret-in-assembly'],
  });
const trusting = (bundle) => findingsOf({ trustedCaFiles: ['roots'] }, { roots: bundle });

test('a certificate with its own key is accepted', () => {
  expect(sni(pem.valid, pem.key)).toEqual([]);
});

test('an expired certificate, a foreign key and a key that is none are refused', () => {
  expect(sni(pem.expired, pem.key)).toEqual([
    expect.stringMatching(/certificate-expired: .*CN=example, which expired on/),
  ]);
  expect(sni(pem.valid, pem.otherKey)).toEqual([expect.stringMatching(/does not match its private key/)]);
  expect(sni(pem.valid, 'hunter2')).toEqual([expect.stringMatching(/not an unencrypted PEM private key/)]);
});

test("a kubeconfig's client certificate must match its key", () => {
  const base64 = (text) => Buffer.from(text).toString('base64');
  const user = { 'client-certificate-data': base64(pem.valid), 'client-key-data': base64(pem.otherKey) };
  const content = JSON.stringify({ clusters: [{ cluster: { server: 'https://example.com' } }], users: [{ user }] });
  expect(
    findingsOf({
      apiServer: { flags: { 'audit-webhook-config-file': '/opt/a' } },
      files: [{ path: '/opt/a', content }],
    }),
  ).toEqual([
    expect.stringMatching(/does not match its private key/),
    expect.stringMatching(/warning secret-in-assembly/),
  ]);
});

test('a bundle with an expired root is warned of, and one with no other is refused', () => {
  expect(trusting(pem.root + pem.expired)).toEqual([expect.stringMatching(/^warning root-expired/)]);
  expect(trusting(pem.expired)).toEqual([expect.stringMatching(/^error certificate-expired/)]);
});

test('a bundle that is damaged or has no certificate is refused', () => {
  expect(trusting(pem.root.slice(0, 200))).toEqual([expect.stringMatching(/damaged certificate/)]);
  expect(trusting(pem.key)).toEqual([expect.stringMatching(/holds no certificate/)]);
});

test('a root gives the same bundle however it was exported, and a key beside it stays behind', () => {
  const forms = [
    new X509Certificate(pem.root).raw,
    `Bag Attributes\r\n${pem.root.replaceAll('\n', '\r\n')}`,
    pem.key + pem.root,
    Buffer.from(`\ufeff${pem.root}`, 'utf16le'),
  ];
  const bundles = forms.map((roots) =>
    textAt(planOf({ trustedCaFiles: ['roots'] }, { roots }).masters, '/etc/kubernetes/trust/ca-bundle.pem'),
  );
  expect(bundles).toEqual(forms.map(() => pem.root));
});

test('an inline private key is warned of, and is not shown', () => {
  const findings = findingsOf({ files: [{ path: '/opt/key', content: pem.key }] });
  expect(findings).toEqual([
    expect.stringMatching(/^warning secret-in-assembly: \/opt\/key holds a private key, .*cdk.out/),
  ]);
  expect(findings[0]).not.toContain(pem.key.split('\n')[1]);
});

test('no finding shows an encryption key', () => {
  const resources = [
    { resources: ['secrets'], providers: [{ aescbc: { keys: [{ name: 'a', secret: 'hunter2!' }] } }] },
  ];
  const findings = findingsOf('encryption: { configFile: a }', {
    a: { apiVersion: 'apiserver.config.k8s.io/v1', kind: 'EncryptionConfiguration', resources },
  });
  expect(findings).toHaveLength(2);
  expect(findings.join()).not.toContain('hunter2');
});

describe("a user's AuthenticationConfiguration", () => {
  const using = (fields, cluster = {}) => [
    { authentication: { configFile: 'a' }, ...cluster },
    { a: { apiVersion: 'apiserver.config.k8s.io/v1', kind: 'AuthenticationConfiguration', ...fields } },
  ];
  expectFindings([
    ['must let the probes in', ...using({ anonymous: { enabled: false } }), /keeps the probes and the load balancer/],
    [
      'must let the load balancer in',
      ...using({ anonymous: { enabled: true, conditions: [{ path: '/livez' }] } }),
      /keeps the probes/,
    ],
    ['is warned of if it lets everyone in', ...using({ anonymous: { enabled: true } }), /warning access-wide-open/],
    [
      'must be of a version that the release has',
      ...using({}, { kubernetesVersion: '1.33.4' }),
      /Write apiVersion: .*v1beta1/,
    ],
  ]);
});

const scheduling = (fields) => [
  { scheduler: { flags: { config: '/opt/a' } }, files: [{ path: '/opt/a', source: 'a' }] },
  { a: { apiVersion: 'kubescheduler.config.k8s.io/v1', kind: 'KubeSchedulerConfiguration', ...fields } },
];

expectFindings([
  ["the scheduler's configuration has to name its kubeconfig", ...scheduling({}), /ignore --kubeconfig/],
  ['and is accepted if it does', ...scheduling({ clientConnection: { kubeconfig: '/etc/kubernetes/scheduler.conf' } })],
  [
    'a document from Secrets Manager is said to be unchecked',
    { encryption: { secretArn: 'arn:aws:secretsmanager:eu-west-1:111122223333:secret:a-AbCdEf' } },
    {},
    /notice not-checked: .*only read at deploy/,
  ],
]);
