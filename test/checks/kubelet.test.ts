import { documentAt, expectFindings, planOf } from '../support/projects';
import { HEADERS, withFields, withFlags } from '../support/settings/inputs';
import { KUBEADM } from '../support/settings/kubelet';

const file = (fields, more = {}) => {
  const [options, files] = withFields('kubelet', fields);
  return [{ ...options, ...more }, files];
};
const flags = (given, more = {}) => [{ ...withFlags('kubelet', given)[0], ...more }, {}];
const configurationOf = (node) => documentAt(node, '/var/lib/kubelet/config.yaml');

test("a user's file is merged field by field", () => {
  const { masters } = planOf(...file({ authentication: { webhook: { cacheTTL: '1m' } }, authorization: null }));
  expect(configurationOf(masters)).toMatchObject({
    authentication: {
      anonymous: { enabled: false },
      webhook: { enabled: true, cacheTTL: '1m' },
      x509: { clientCAFile: '/etc/kubernetes/pki/ca.crt' },
    },
    authorization: { mode: 'Webhook' },
  });
});

test("kubeadm's file serves workers that join by IAM too", () => {
  const { masters, workers } = planOf(...file(KUBEADM, { workers: [{ name: 'w' }] }));
  expect([masters, ...workers].map((node) => configurationOf(node).rotateCertificates)).toEqual([true, false]);
});

describe('a file may not change what the boot depends on:', () => {
  expectFindings([
    [
      'a nested field',
      ...file({ authentication: { x509: { clientCAFile: '/etc/ca.crt' } } }),
      /changes authentication.x509.clientCAFile/,
    ],
    ['a whole block', ...file({ authorization: 'Webhook' }), /keys-conflict: .*changes authorization,/],
    ['the renewal of its certificate', ...file({ rotateCertificates: false }), /keys-conflict/],
  ]);
});

describe('what kubelet would pass over is said:', () => {
  expectFindings([
    [
      'a nested field that it does not know',
      ...file({ logging: { verbosty: 2 } }),
      /document-field-ignored: .*Closest: verbosity/,
    ],
    [
      'a field that our flag overrides',
      ...file({ registerWithTaints: [{ key: 'a', effect: 'NoSchedule' }] }),
      /input-ignored: .*--register-with-taints/,
    ],
    ['an empty file', { kubelet: { configFile: 'a' } }, { a: '' }, /input-ignored: a is empty/],
    ['a field of a later release', ...file({ memoryReservationPolicy: 'None' }), /document-field-ignored/],
    ['but not in that release', ...file({ memoryReservationPolicy: 'None' }, { kubernetesVersion: '1.36.3' })],
  ]);
});

describe('what boots, but is unsafe or doubtful, is a warning:', () => {
  expectFindings([
    [
      'anonymous access in the file',
      ...file({ authentication: { anonymous: { enabled: true } } }),
      /warning access-wide-open/,
    ],
    ['the same as a flag', ...flags({ 'anonymous-auth': 'true' }), /warning access-wide-open/],
    ['an open port', ...file({ readOnlyPort: 10255 }), /warning access-wide-open: kubelet's readOnlyPort/],
    ['another domain', ...flags({ 'cluster-domain': 'example.com' }), /warning setting-doubtful/],
    ['but not a DNS cache on the node', ...file({ clusterDNS: ['169.254.20.10'] })],
  ]);
});

describe("reservations are held to each group's own instance type:", () => {
  const reserved = { 'kube-reserved': 'cpu=3,memory=9Gi' };
  const large = { masters: { instanceType: 'm7i.2xlarge' } };
  expectFindings([
    ['one that has room', ...flags(reserved, large)],
    ['one whose name does not tell', ...flags(reserved, { masters: { instanceType: 'm7i.metal-24xl' } })],
    [
      'a group that has none',
      ...flags(reserved, { ...large, workers: [{ name: 'w', instanceType: 'c7i.xlarge' }] }),
      /8 GiB of c7i.xlarge/,
    ],
  ]);
});

describe('drop-ins are judged on top of the file:', () => {
  expectFindings([
    [
      'a threshold against the one beneath it',
      {
        kubelet: { configFile: 'a', flags: { 'config-dir': '/etc/kubelet.d' } },
        files: [{ path: '/etc/kubelet.d/10.conf', source: 'b' }],
      },
      {
        a: { ...HEADERS.kubelet, imageGCLowThresholdPercent: 50 },
        b: { ...HEADERS.kubelet, imageGCHighThresholdPercent: 40 },
      },
      /imageGCLowThresholdPercent \(50\)/,
    ],
  ]);
});
