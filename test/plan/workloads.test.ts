import { gzipSync } from 'node:zlib';
import { issuerCautions, issuerRefusals } from '../../lib/checks/login-changes';
import { concealOptions } from '../../lib/plan/concealment';
import { filledIn } from '../support/addons';
import { documentAt, expectFindings, fileOf, findingsOf, flagsOf, planOf } from '../support/projects';

const CHART = { 'web/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n', 'web.tgz': gzipSync('') };
const REMOTE = { repository: 'https://charts.example.com', version: '1.2.3' };
const IN_CLUSTER = 'https://kubernetes.default.svc.cluster.local';
const ROLE = { namespace: 'app', name: 'a' };

const charts = (...all) => [{ addons: { charts: all.map((one) => ({ name: 'web', chart: 'web', ...one })) } }, CHART];
const accounts = (serviceAccounts, more) => [{ serviceAccounts, ...more }, {}];

describe('a chart', () => {
  expectFindings([
    ['may be a folder', ...charts({})],
    ['may be an archive', ...charts({ chart: 'web.tgz' })],
    ['may be in a repository', ...charts(REMOTE)],
    ['has to exist', ...charts({ chart: 'wbe' }), /source-unreadable: Cannot read .*wbe/],
    ['needs its Chart.yaml', ...charts({ chart: '.' }), /has no Chart.yaml/],
    ['is no other file', ...charts({ chart: 'web/Chart.yaml' }), /is no chart's archive/],
    ['is no URL', ...charts({ chart: 'oci://example.com/web' }), /Give it as repository, chart and version/],
    ['from a repository is pinned', ...charts({ repository: REMOTE.repository }), /key-missing: .* needs version/],
    ['is not pinned to a range', ...charts({ ...REMOTE, version: '^1.2' }), /must be one exact version/],
    ['has no alias before its name', ...charts({ ...REMOTE, chart: 'bitnami/web' }), /the chart's name alone/],
    ['shows no password', ...charts({ ...REMOTE, repository: 'https://a:b@example.com' }), /a query, but it is not\.$/],
    ['in a folder has no version', ...charts({ version: '1.0.0' }), /keys-conflict: .*version is for a chart from/],
    ['has a name that Helm takes', ...charts({ name: 'x'.repeat(54) }), /up to 53 lower-case/],
    ['stands once', ...charts({}, {}), /Two charts are called web in default/],
    ['may stand in two namespaces', ...charts({}, { namespace: 'other' })],
  ]);

  test.each(['- ', ''])('has values of the types that Helm would read, in a list or alone', (dash) => {
    const values = '{ n: 2, on: true, tag: \'1.10\', none: null, x-y: [1, { a: b }], line: "a\\n" }';
    const { addons } = planOf(
      `addons:\n  charts:\n    ${dash}{ name: web, chart: web, values: ${values} }`,
      CHART,
    ).masters;
    expect(addons.at(-1).chart.files['/values.yaml'].documents).toEqual([
      { false: 2, true: true, tag: '1.10', none: null, 'x-y': [1, { a: 'b' }], line: 'a\n' },
    ]);
  });

  test('with values that are no mapping is refused', () => {
    expect(findingsOf(...charts({ values: 'values.yaml' }))).toEqual([
      expect.stringMatching(/values must be a mapping/),
    ]);
  });

  test('keeps its values out of the outline', () => {
    const shown = JSON.stringify(
      concealOptions({ addons: { charts: [{ values: { a: ['hunter2'], password: 7654321 } }] } }),
    );
    expect(shown).not.toMatch(/hunter2|7654321/);
  });

  test("changes nothing in the masters' files", () => {
    expect(planOf(...charts({})).masters.files).toEqual(planOf({}).masters.files);
  });
});

describe('IAM roles for pods', () => {
  const OWN = { iamRoles: true, issuer: 'https://id.example.com', issuerDocuments: 's3://oidc' };
  const gateOff = { apiServer: { flags: { 'feature-gates': 'MutatingAdmissionPolicy=false' } } };

  expectFindings([
    ['follow from a role', ...accounts({ roles: [ROLE] })],
    [
      'cannot be off beside one',
      ...accounts({ iamRoles: false, roles: [ROLE] }),
      /keys-conflict: .*Remove serviceAccounts.iamRoles: false/,
    ],
    ['give an account one role', ...accounts({ roles: [ROLE, ROLE] }), /app\/a, which has a role already/],
    [
      'take only the ARNs of policies',
      ...accounts({ roles: [{ ...ROLE, policyArns: ['ReadOnly'] }] }),
      /a managed policy's ARN/,
    ],
    [
      'take only a name that Kubernetes does',
      ...accounts({ roles: [{ ...ROLE, name: 'a b' }] }),
      /name must be up to 150/,
    ],
    ["may be at the user's URL", ...accounts(OWN)],
    ['need that URL', ...accounts({ ...OWN, issuer: undefined }), /issuerDocuments needs issuer/],
    [
      'need it as IAM takes it',
      ...accounts({ ...OWN, issuer: 'https://id.example.com/' }),
      /no port, query or final slash/,
    ],
    [
      'do not work under another issuer',
      ...accounts({ iamRoles: true, issuer: IN_CLUSTER }),
      /^warning .*No pod can assume a role yet/,
    ],
    ['are what the documents are for', ...accounts({ ...OWN, iamRoles: undefined }), /input-ignored/],
    [
      'are not injected by 1.33',
      ...accounts({ iamRoles: true }, { kubernetesVersion: '1.33.4' }),
      /^warning .*1.33 cannot give pods/,
    ],
    [
      'need their feature gate',
      ...accounts({ iamRoles: true }, gateOff),
      /flags-conflict: IAM roles for pods need MutatingAdmissionPolicy/,
    ],
  ]);

  test.each([
    ['1.33.4', [], undefined],
    ['1.35.7', ['v1beta1', 'v1beta1'], 'MutatingAdmissionPolicy=true'],
    ['1.36.3', ['v1', 'v1'], undefined],
  ])('on %s the policy has the API that is served', (kubernetesVersion, versions, gates) => {
    const { masters, apiServers } = planOf({ kubernetesVersion, serviceAccounts: { iamRoles: true }, apiServers: {} });
    const objects = fileOf(masters, '/etc/kubeseed/objects.yaml').content.documents.filter(({ kind }) =>
      /^Mutating/.test(kind),
    );
    expect(objects.map(({ apiVersion }) => apiVersion.split('/')[1])).toEqual(versions);
    expect([masters, apiServers].map((node) => flagsOf(node)['feature-gates'])).toEqual([gates, gates]);
  });

  const serverOf = (serviceAccounts) =>
    filledIn(documentAt(planOf({ serviceAccounts }).masters, '/etc/kubernetes/manifests/kube-apiserver.yaml'));
  const [off, accepting, on] = [undefined, { iamRoles: true, issuer: IN_CLUSTER }, { iamRoles: true }].map(serverOf);

  test('can be turned on in one deploy, and in two without a window', () => {
    expect([issuerRefusals(off, on), issuerCautions(off, on)]).toEqual([[], [expect.stringMatching(/not rolled yet/)]]);
    for (const step of [
      [off, accepting],
      [accepting, on],
      [on, accepting],
    ])
      expect([...issuerRefusals(...step), ...issuerCautions(...step)]).toEqual([]);
  });

  test('can be turned off only in two', () => {
    expect([issuerRefusals(on, off), issuerRefusals(accepting, off)]).toEqual([
      [expect.stringMatching(/would be refused/)],
      [],
    ]);
  });
});
