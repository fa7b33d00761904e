import { expectFindings, pod } from '../support/projects';

const ADMISSION = 'apiVersion: apiserver.config.k8s.io/v1\nkind: AdmissionConfiguration\nplugins: []\n';
const admissionFlag = (path) => ({ flags: { 'admission-control-config-file': path } });
const file = (path, rest = {}) => ({ path, content: 'a', ...rest });

/** A cluster with one static pod that mounts a hostPath at /mnt. */
function mounting(hostPath, { cluster = {}, spec = {}, container = {}, mount = {} } = {}) {
  const volumeMounts = [{ name: 'v', mountPath: '/mnt', ...mount }];
  return [
    { staticPods: ['pod.yaml'], ...cluster },
    { 'pod.yaml': pod({ volumes: [{ name: 'v', hostPath }], ...spec }, { volumeMounts, ...container }) },
  ];
}

describe('a path that a flag names', () => {
  expectFindings([
    [
      'must be written, and the closest is suggested',
      { apiServer: admissionFlag('/opt/admission.yaml'), files: [file('/opt/admission.yml')] },
      {},
      /flag-file-missing: .*--admission-control-config-file names \/opt\/admission.yaml, .* Closest: \/opt\/admission.yml/,
    ],
    [
      'may have its namesake in another folder',
      { apiServer: admissionFlag('/opt/admission.yaml'), files: [file('/srv/deep/down/here/admission.yaml')] },
      {},
      /Closest: \/srv\/deep/,
    ],
    [
      'points to the option that would do',
      'apiServer: { flags: { audit-policy-file: /opt/audit.yaml } }',
      {},
      /or use audit.policyFile/,
    ],
    [
      'is checked for a service too',
      'kubelet: { flags: { resolv-conf: /opt/resolv.conf } }',
      {},
      /kubelet --resolv-conf names/,
    ],
    [
      'must be on the nodes that run the program',
      {
        apiServers: {},
        apiServer: admissionFlag('/opt/a'),
        files: [{ path: '/opt/a', content: ADMISSION, nodes: ['masters'] }],
      },
      {},
      /flag-file-missing/,
    ],
    ['may be provided by the image', { apiServer: admissionFlag('/opt/a'), providedPaths: ['/opt/a'] }, {}],
    ['may be acknowledged', { apiServer: admissionFlag('/opt/a'), acknowledge: ['flag-file-missing'] }, {}],
    ['must not be a folder', { apiServer: admissionFlag('/opt/a'), files: [file('/opt/a/b')] }, {}, /that is a folder/],
    ['must be absolute', { apiServer: admissionFlag('admission.yaml') }, {}, /path-invalid: .*not absolute/],
    ['must not climb', { apiServer: admissionFlag('/opt/../a') }, {}, /path-invalid: .*\.\./],
    [
      'is followed into the file',
      {
        apiServer: admissionFlag('/opt/a.yaml'),
        files: [{ path: '/opt/a.yaml', content: ADMISSION.replace('[]', '[{ name: ResourceQuota, path: x.yaml }]') }],
      },
      {},
      /\/opt\/a.yaml \(path, read by kube-apiserver.*names \/opt\/x.yaml/,
    ],
    [
      'must be readable by the authenticator',
      {
        authenticator: { flags: { kubeconfig: '/opt/k' } },
        files: [file('/opt/k', { s3Uri: 's3://b/k', content: undefined, mode: '0600' })],
      },
      {},
      [/not-checked/, /file-unreadable: .*user 10000/, /not-checked/],
    ],
    ['must not put a log at the root', 'audit: { logPath: /audit.log }', {}, /mount-conflict/],
    [
      'must not write over a seeded file',
      { audit: { logPath: '/opt/a' }, files: [file('/opt/a')] },
      {},
      /path-conflict: .*to write to/,
    ],
  ]);
});

describe("a file's own path", () => {
  expectFindings([
    [
      'has one owner',
      { files: [file('/opt/a'), file('/opt/a')] },
      {},
      /path-conflict: .*both files\[0\] and files\[1\]/,
    ],
    [
      'is not one of ours',
      { files: [file('/etc/kubernetes/authn.config', { content: undefined, s3Uri: 's3://b/k' })] },
      {},
      [/both IAM login and files\[0\]/],
    ],
    [
      'is no folder of another',
      { files: [file('/opt/a'), file('/opt/a/b')] },
      {},
      /files\[0\] writes \/opt\/a as a file, but files\[1\] needs a folder/,
    ],
    ['is no folder of ours', { files: [file('/srv/kubernetes')] }, {}, /IAM login needs a folder/],
    [
      'may stand twice for different nodes',
      { apiServers: {}, files: [file('/opt/a', { nodes: ['masters'] }), file('/opt/a', { nodes: ['apiServers'] })] },
      {},
    ],
    ...['opt/a', '/opt/../a', '/opt/./a', '/opt//a', '/opt/a/'].map((path) => [
      `is not ${path}`,
      { files: [file(path)] },
      {},
      /path-invalid/,
    ]),
    ['outlasts a reboot', { files: [file('/run/a')] }, {}, /path-reserved: .*reboot/],
    ['is not under the etcd volume', { files: [file('/var/lib/etcd/a')] }, {}, /path-reserved: .*etcd volume/],
  ]);
});

describe("a static pod's hostPath", () => {
  const key = (rest) => ({ files: [file('/opt/key', { mode: '0640', ...rest })] });
  const as = (securityContext) => ({ securityContext: { runAsUser: 4000, ...securityContext } });
  expectFindings([
    [
      'that looks like a file must exist',
      ...mounting({ path: '/opt/conf.yaml' }),
      /host-path-missing: .*create an empty folder/,
    ],
    ['of type File must exist', ...mounting({ path: '/opt/conf', type: 'File' }), /host-path-missing/],
    ['of type Directory must exist', ...mounting({ path: '/opt/conf', type: 'Directory' }), /host-path-missing/],
    [
      'that is read-only must hold something',
      ...mounting({ path: '/opt/conf' }, { mount: { readOnly: true } }),
      /host-path-missing/,
    ],
    [
      'must be of the right kind',
      ...mounting({ path: '/opt/key', type: 'Directory' }, { cluster: key() }),
      /it is a file/,
    ],
    ['may be a folder for the pod to fill', ...mounting({ path: '/var/run/helper' })],
    [
      'may be on every Linux',
      ...mounting({ path: '/etc/ssl/certs', type: 'Directory' }, { mount: { readOnly: true } }),
    ],
    ['is readable through the root group', ...mounting({ path: '/opt/key' }, { cluster: key(), spec: as() })],
    [
      'is not readable by a stranger',
      ...mounting({ path: '/opt/key' }, { cluster: key({ owner: '0:7' }), spec: as() }),
      /file-unreadable: .*user 4000.*\/opt\/key/,
    ],
    [
      'is readable by its owner',
      ...mounting({ path: '/opt/key' }, { cluster: key({ owner: '4000:7' }), container: as() }),
    ],
    [
      'is readable by its group',
      ...mounting({ path: '/opt/key' }, { cluster: key({ owner: '0:7' }), spec: as({ supplementalGroups: [7] }) }),
    ],
    [
      'is not readable by a root without capabilities',
      ...mounting(
        { path: '/opt/key' },
        { cluster: key({ owner: '7:7' }), container: { securityContext: { capabilities: { drop: ['ALL'] } } } },
      ),
      /file-unreadable/,
    ],
    [
      "leads the pod's flags to the host",
      ...mounting(
        { path: '/srv/app' },
        { cluster: { files: [file('/srv/app/a.yml')] }, container: { args: ['--config', '/mnt/a.yaml'] } },
      ),
      /is \/srv\/app\/a.yaml on the host.*Closest: \/srv\/app\/a.yml/,
    ],
    [
      'may get a file from the pod itself',
      ...mounting({ path: '/srv/app' }, { container: { args: ['--state-file=/mnt/state'] } }),
      /warning file-doubtful/,
    ],
    [
      "must cover a seeded file that the pod's flag names",
      ...mounting({ path: '/srv/app' }, { cluster: key(), container: { args: ['--key-file=/opt/key'] } }),
      /file-not-mounted/,
    ],
    [
      'need not cover what is in the image',
      ...mounting({ path: '/srv/app' }, { container: { args: ['--config=/etc/helper.yaml'] } }),
    ],
    [
      'has its mount path to itself',
      ...mounting(
        { path: '/srv/app' },
        {
          container: {
            volumeMounts: [
              { name: 'v', mountPath: '/mnt' },
              { name: 'v', mountPath: '/mnt/' },
            ],
          },
        },
      ),
      /mount-conflict/,
    ],
  ]);
});

describe('an acknowledgement', () => {
  expectFindings([
    ['of an unknown code is pointed out', 'acknowledge: [masters-evn]', {}, /Closest: masters-even/],
    [
      'does not get a broken plan through',
      { files: [file('a')], acknowledge: ['path-invalid'] },
      {},
      [/error path-invalid/, /cannot be acknowledged/],
    ],
  ]);
});
