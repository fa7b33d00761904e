/** How a user's file is written, as against what it says. */
import { stringify } from 'yaml';
import { certificates } from '../support/certificates';
import { expectFindings, findingsOf, planOf, pod, textAt } from '../support/projects';
import { POLICY, textCases } from '../support/text-cases';

const POD = stringify(pod());
const EMPTY = '---\n# Source: empty.yaml\n---\n';
const CONFIG_MAP = 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a }\n';
const ENCRYPTION = stringify({
  apiVersion: 'apiserver.config.k8s.io/v1',
  kind: 'EncryptionConfiguration',
  resources: [{ resources: ['secrets'], providers: [{ identity: {} }] }],
});
const AUTHENTICATION = 'apiVersion: apiserver.config.k8s.io/v1\nkind: AuthenticationConfiguration\n';
const KUBELET = 'apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n';

const options = {
  audit: 'audit: { policyFile: a }',
  pod: 'staticPods: [a]',
  addon: 'addons: { manifests: [a] }',
  kubelet: 'kubelet: { configFile: a }',
  encryption: 'encryption: { configFile: a }',
  authentication: 'authentication: { configFile: a }',
  seededPod: 'files: [{ path: /etc/kubernetes/manifests/a.yaml, source: a }]',
};

let pem;
beforeAll(async () => {
  pem = await certificates();
});

describe('seeded byte for byte:', () => {
  test.each(textCases({ root: '', key: '' }).map(([name], index) => [name, index]))('%s', (_, index) => {
    const [, flag, a, finding] = textCases(pem)[index];
    const cluster = { apiServer: { flags: { [flag]: '/etc/team/a' } }, files: [{ path: '/etc/team/a', source: 'a' }] };
    expect(findingsOf({ ...cluster, acknowledge: ['secret-in-assembly'] }, { a })).toEqual(
      finding ? [expect.stringMatching(finding)] : [],
    );
  });

  expectFindings([
    ['a pod after an empty document', options.seededPod, { a: EMPTY + POD }, /manifest-invalid: .*empty document/],
    ['a pod with a repeated key', options.seededPod, { a: `kind: Pod\n${POD}` }, /input-ignored: .*stands twice/],
    [
      'a second document',
      'apiServer: { flags: { audit-policy-file: /etc/team/a } }\nfiles: [{ path: /etc/team/a, source: a }]',
      { a: `${POLICY}---\n${POLICY}` },
      /document-invalid: .*second document/,
    ],
  ]);
});

describe('a key that stands twice', () => {
  const warning = /^warning input-ignored: a has a key, kind, that stands twice \(at 3:1\)/;
  const error = /^error yaml-invalid: a has a key, kind, that stands twice/;
  expectFindings(
    [
      ['audit', POLICY, warning],
      ['pod', POD, warning],
      ['addon', CONFIG_MAP, warning],
      ['kubelet', KUBELET, warning],
      ['encryption', ENCRYPTION, error],
      ['authentication', AUTHENTICATION, error],
    ].map(([name, text, finding]) => [`in the ${name} file`, options[`${name}`], { a: `kind: A\n${text}` }, finding]),
  );
});

describe('nothing is dropped in silence:', () => {
  expectFindings([
    ['a second policy', options.audit, { a: `${POLICY}---\n${POLICY}` }, /^error .*second document/],
    ['a second encryption', options.encryption, { a: `${ENCRYPTION}---\na: b` }, /^error .*second document/],
    ['a second authentication', options.authentication, { a: `${AUTHENTICATION}---\na: b` }, /no other document/],
    ['an add-on that is empty', options.addon, { a: EMPTY }, /^warning input-ignored: a holds no object/],
    ['a tag', options.addon, { a: `${CONFIG_MAP}data: { a: !Sub b }` }, /^warning input-ignored: .*!Sub under a/],
    ['a key above a merge', options.addon, { a: `${CONFIG_MAP}data: { a: b, <<: { a: c } }` }, /later << sets/],
    ['a key below a merge is no loss', options.addon, { a: `${CONFIG_MAP}data: { <<: { a: c }, a: b }` }],
  ]);

  test('a block of a bundle that is no certificate', () => {
    const a = pem.root + pem.root.replaceAll('CERTIFICATE', 'TRUSTED CERTIFICATE');
    expect(findingsOf('trustedCaFiles: [a]', { a })).toEqual([
      expect.stringMatching(/^warning input-ignored: a holds a TRUSTED CERTIFICATE block.*openssl x509/),
    ]);
  });

  const token = /^error value-invalid: .*a holds the CDK token/;
  const unit = '[Service]\nExecStart=/bin/true\n';
  expectFindings([
    ['a CDK token in an add-on', options.addon, { a: `${CONFIG_MAP}data:\n  a: \${Token[TOKEN.12]}` }, token],
    ['one in a pod', options.pod, { a: stringify(pod({}, { args: ['${Token[AWS.Region.4]}'] })) }, token],
    ['a list in a unit', 'units: [{ name: a.service, source: a }]', { a: `${unit}# #{Token[TOKEN.1]}` }, token],
    ['a number in a file', 'files: [{ path: /opt/a, source: a }]', { a: 'port=-1.8881545897087626e+289' }, token],
  ]);
});

describe('a reader gets what was judged', () => {
  test.each([
    ['audit', POLICY, '/etc/kubernetes/audit-policy.yaml'],
    ['pod', POD, '/etc/kubernetes/manifests/a'],
    ['encryption', ENCRYPTION, '/etc/kubernetes/encryption.yaml'],
  ])('the %s file arrives as it is, but without an empty document before it', (name, text, path) => {
    const seeded = (a) => textAt(planOf(options[name], { a }).masters, path);
    expect(seeded(`# ours\n${text}`)).toBe(`# ours\n${text}`);
    expect(seeded(`${EMPTY}${text}${EMPTY}`)).toMatch(/^apiVersion: (?![^]*---)/);
  });

  test('a pod that kubelet could not parse is written anew', () => {
    const { masters } = planOf(options.pod, { a: POD.replace(/( +)image:.*/, '$&\n$1args: [--listen, :80]') });
    expect(textAt(masters, '/etc/kubernetes/manifests/a')).toMatch(/- --listen\n +- :80\n/);
  });
});
