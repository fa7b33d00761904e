import { reservedIdentities } from '../../lib/plan/identities';
import { parseContent } from '../../lib/protocol/content';
import { bindClusterRole } from '../../lib/protocol/rbac';
import { documentAt, expectFindings, fileOf, findingsOf, planOf } from '../support/projects';

const IAM = 'arn:aws:iam::111122223333';
const AUTHENTICATION = '/etc/kubernetes/authentication.yaml';
const OIDC = { issuerUrl: 'https://id.example.com', clientId: 'k' };
const mapping = (username, ...groups) => [
  { authentication: { workerJoin: 'token', mapRoles: [{ roleArn: `${IAM}:role/Ops`, username, groups }] } },
  {},
];
const token = (user, ...groups) => [{ authentication: { staticTokens: [{ user, groups }] } }, {}];
const providers = (...jwt) => [
  { authentication: { configFile: 'a' } },
  {
    a: {
      apiVersion: 'apiserver.config.k8s.io/v1',
      kind: 'AuthenticationConfiguration',
      jwt: jwt.map((one, index) => ({
        issuer: { url: `https://${index}.example.com`, audiences: ['k'] },
        claimMappings: { username: { claim: 'sub', prefix: '' } },
        ...one,
      })),
    },
  },
];

/** Whom the bindings name that a master applies, with every feature on. */
const bound = planOf({ authentication: { workerJoin: 'token' } })
  .masters.files.filter(({ content }) => content.kind === 'yaml')
  .flatMap(({ content }) => parseContent(content))
  .flatMap(({ subjects = [] }) => subjects)
  .map(({ kind, name, namespace }) => [
    kind === 'Group' ? kind : 'User',
    namespace ? `system:serviceaccount:${namespace}:${name}` : name,
  ]);

const withOidc = planOf({ apiServers: {}, authentication: { workerJoin: 'token', oidc: OIDC } });

describe.each([...new Map(bound.map((one) => [one.join(), one])).values()])('the bound %s %s', (kind, name) => {
  const giving = (given) => (kind === 'User' ? mapping(given) : mapping('ops', given));

  test('cannot be the name of a session', () => {
    expect(name).toContain(':');
  });

  test('is refused to a template that can become it', () => {
    expect(findingsOf(...giving(name.replace(/[^:]+$/, '{{SessionName}}')))).toEqual([
      expect.stringMatching(/^error identity-reserved: .* can become/),
    ]);
  });

  test('is in the rule for OIDC, on every kind of API server', () => {
    const variable = kind === 'User' ? 'user.username' : 'group';
    for (const node of [withOidc.masters, withOidc.apiServers]) {
      const [{ expression }] = documentAt(node, AUTHENTICATION).jwt[0].userValidationRules;
      expect(expression).toMatch(
        name.startsWith('system:')
          ? `!${variable}.startsWith("system:")`
          : new RegExp(`!\\(${variable} in \\[[^\\]]*"${name}"`),
      );
    }
  });
});

test('the subject of a new binding is reserved', () => {
  const binding = bindClusterRole('new', 'view', { kind: 'User', name: 'newcomer' });
  expect(reservedIdentities([binding])).toContainEqual({ kind: 'User', name: 'newcomer', isGrantable: false });
});

describe('a mapping', () => {
  const refused = /^error identity-reserved/;
  expectFindings([
    ['may be named by the session alone', ...mapping('{{SessionName}}', '{{SessionNameRaw}}')],
    ['may grant the admins’ groups by name', ...mapping('ops', 'system:masters', 'kubeseed:admins')],
    [
      'may be that of nodes in aws-auth',
      ...mapping('system:node:{{EC2PrivateDNSName}}', 'system:bootstrappers', 'system:nodes'),
      /warning mapping-of-nodes/,
    ],
    ['may share a prefix that it cannot complete', ...mapping('kubeseed:{{SessionName}}', 'kubeseed:{{AccountID}}')],
    ['may have what a pattern would misread', ...mapping('(.*{{SessionName}}', 'system.{{SessionName}}')],
    ['cannot let a session choose system:masters', ...mapping('ops', 'system:mas{{SessionNameRaw}}'), refused],
    ['cannot count on a session to have a name', ...mapping('ops', 'kubeseed:admins{{SessionName}}'), refused],
    ['cannot hide behind two variables', ...mapping('ops', '{{SessionName}}:{{SessionNameRaw}}'), refused],
    ['cannot give the group that gets nodes’ certificates', ...mapping('ops', 'kubeseed:bootstrappers'), refused],
    ['cannot give the kubelet client’s user', ...mapping('kube-apiserver-kubelet-client'), refused],
    [
      'in aws-auth is judged too',
      { authentication: { awsAuthFile: 'a' } },
      { a: { data: { mapUsers: `- { userarn: '${IAM}:user/ci', groups: ['kubeseed:kubelet-clients'] }` } } },
      /identity-reserved: The mapping gives the group kubeseed:kubelet-clients/,
    ],
  ]);
});

describe('a static token', () => {
  expectFindings([
    ['may be an admin’s', ...token('root', 'system:masters', 'kubeseed:admins')],
    ['cannot be the cloud controller’s', ...token('system:cloud-controller-manager'), /identity-reserved/],
    ['cannot be in the kubelet clients’ group', ...token('a', 'b', 'kubeseed:kubelet-clients'), /identity-reserved/],
    [
      'in a file of the user’s is judged too, and not shown',
      {
        apiServer: { flags: { 'token-auth-file': '/opt/tokens' } },
        files: [{ path: '/opt/tokens', content: 'hunter1,a,1\r\nhunter2,"b,c",2,"d,kubeseed:bootstrappers"\r\n' }],
        acknowledge: ['secret-in-assembly'],
      },
      {},
      /^(?!.*hunter).*identity-reserved: The static token in line 2 of \/opt\/tokens gives the group kubeseed:boot/,
    ],
  ]);
});

describe('an OIDC provider', () => {
  const rulesOf = (...project) =>
    documentAt(planOf(...project).masters, AUTHENTICATION).jwt.map((one) => one.userValidationRules);
  const [[ours]] = rulesOf({ authentication: { oidc: OIDC } });

  test('in the user’s file gets our rule after its own, and only once', () => {
    const own = { expression: 'true' };
    expect(rulesOf(...providers({}, { userValidationRules: [own] }, { userValidationRules: [ours] }))).toEqual([
      [ours],
      [own, ours],
      [ours],
    ]);
  });

  test('keeps an admins’ group that its expression spells out, and no other', () => {
    const groups = { expression: `claims.admin ? ['system:masters', "kubeseed:bootstrappers"] : []` };
    const [[{ expression }]] = rulesOf(
      ...providers({ claimMappings: { username: { claim: 'sub', prefix: '' }, groups } }),
    );
    expect(expression).toContain('all(group, (group in ["system:masters"] || !group.startsWith("system:")');
  });

  test('has the same rule whichever add-ons are on, so that they roll no master', () => {
    const addons = { podNetwork: 'none', coreDns: { enabled: false } };
    const [all, few] = [{}, addons].map((one) => planOf({ addons: one, authentication: { oidc: OIDC } }).masters);
    expect(fileOf(few, AUTHENTICATION)).toEqual(fileOf(all, AUTHENTICATION));
  });

  expectFindings([
    ['has no notice for our rule', { authentication: { oidc: OIDC } }, {}],
    ['has a notice for a rule of its own', ...providers({ userValidationRules: [{ expression: 'true' }] }), /CEL/],
    ['with rules that are no list is refused', ...providers({ userValidationRules: 'none' }), /must be a list/],
    [
      'with a prefix for groups but no claim gets a warning',
      ...providers({ claimMappings: { username: { claim: 'sub', prefix: '' }, groups: { prefix: 'oidc:' } } }),
      /document-field-ignored: .*groups has a prefix but no claim/,
    ],
    [
      'whose prefix would have all its logins refused is refused',
      { authentication: { oidc: { ...OIDC, usernamePrefix: 'system:oidc:' } } },
      {},
      /identity-reserved: .*username has a prefix that starts with system:/,
    ],
  ]);
});
