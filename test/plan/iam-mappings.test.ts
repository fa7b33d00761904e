import { documentAt, expectFindings, findingsOf, planOf } from '../support/projects';

const ARN = 'arn:aws:iam::111122223333:role/Ops';
const configMap = (data) => ({ apiVersion: 'v1', kind: 'ConfigMap', data });
const imported = (file) => {
  const { masters } = planOf('authentication: { awsAuthFile: a }', { a: file });
  return documentAt(masters, '/srv/kubernetes/aws-iam-authenticator/config.yaml').server.mapRoles.at(-1);
};

test.each([
  ["EKS's spelling", configMap({ mapRoles: `- rolearn: ${ARN}\n  username: ops\n  groups: [viewers]` })],
  [
    "the authenticator's spelling",
    configMap({ mapRoles: `- roleARN: ${ARN}\n  username: ops\n  groups:\n  - viewers`, mapUsers: '' }),
  ],
  [
    'JSON inside a List',
    {
      kind: 'List',
      items: [configMap({ mapRoles: JSON.stringify([{ roleArn: ARN, username: 'ops', groups: ['viewers'] }]) })],
    },
  ],
])('aws-auth is read in %s', (_, file) => {
  expect(imported(file)).toEqual({ roleARN: ARN, username: 'ops', groups: ['viewers'] });
});

test('what aws-auth cannot carry over is said', () => {
  const findings = (data) => findingsOf('authentication: { awsAuthFile: a }', { a: configMap(data) });
  expect(findings({ mapRoles: '[]', mapAccounts: '- "111122223333"' })).toEqual([
    expect.stringMatching(/warning mapping-skipped/),
  ]);
  expect(findings({ mapRoles: '- username: ops' })).toEqual([expect.stringMatching(/without rolearn/)]);
  expect(findings({ other: '' })).toEqual([expect.stringMatching(/holds no ConfigMap/)]);
});

const AWS_AUTH = 'authentication: { awsAuthFile: a }';
const entry = (...lines) => ({ a: configMap({ mapRoles: [`- rolearn: ${ARN}`, ...lines].join('\n  ') }) });

describe('in aws-auth,', () => {
  expectFindings(
    [
      ['an unknown key of an entry is named', entry('group: [a]'), /input-ignored: .*\[0\] .*group.*Closest: groups/],
      [
        'an unknown key of the data is named',
        { a: configMap({ mapRoles: '', mapUser: '' }) },
        /input-ignored: .*mapUser,.*Closest: mapUsers/,
      ],
      ['a key that stands twice is named', entry('username: a', 'username: b'), /input-ignored: .*username.*twice/],
      ['a key in two spellings is pointed out', entry('username: a', 'userName: b'), /input-ignored: .*two spellings/],
      ['a tag is named', entry('username: !Sub a'), /input-ignored: .*!Sub/],
      ['a template needs quotes', entry('username: {{SessionName}}'), /value-invalid: .*under username. Quote/],
      ['a username cannot be a list', entry('username: [a]'), /value-invalid: .*username must be text/],
      ['a group cannot be a mapping', entry('groups:', '- system: masters'), /value-invalid: .*groups must be text/],
      ['an empty group is pointed out', entry('groups:', '-'), /input-ignored: .*empty item/],
      ['a second list is refused', { a: configMap({ mapRoles: '[]\n---\n[]' }) }, /value-invalid: .*second document/],
      ['a pair of quotes is an empty list', { a: configMap({ mapRoles: '""', mapAccounts: '[]' }) }],
      [
        'another object is pointed out',
        { a: { kind: 'List', items: [entry().a, { kind: 'Secret' }] } },
        /input-ignored: a, object 2 has neither/,
      ],
    ].map(([name, files, finding]) => [name, AWS_AUTH, files, finding]),
  );

  test('what EKS would not read, but has one meaning, is taken with a warning', () => {
    const files = entry('username: 007', 'groups: viewers');
    expect(imported(files.a)).toEqual({ roleARN: ARN, username: '007', groups: ['viewers'] });
    expect(findingsOf(AWS_AUTH, files)).toEqual([
      expect.stringMatching(/warning mapping-doubtful: .*groups is not a list/),
      expect.stringMatching(/warning mapping-doubtful: .*username .*Quote 007/),
    ]);
  });

  test('every ConfigMap counts', () => {
    const maps = [ARN, `${ARN}2`].map((arn) => JSON.stringify(configMap({ mapRoles: `- rolearn: ${arn}` })));
    const { mappings } = planOf(AWS_AUTH, { a: maps.join('\n---\n') }).masters;
    expect(mappings.map(({ arn }) => arn)).toEqual([ARN, `${ARN}2`]);
  });
});

describe('a mapping', () => {
  const role = (username, ...groups) => ({ authentication: { mapRoles: [{ roleArn: ARN, username, groups }] } });
  const user = (username) => ({ authentication: { mapUsers: [{ userArn: ARN.replace('role', 'user'), username }] } });
  expectFindings([
    ['may use every word', role('a:{{AccountID}}:{{SessionNameRaw}}:{{AccessKeyID}}', 'b:{{SessionName}}'), {}],
    ['may have a distinguished name as a group', role('a', 'CN=Site Ops,OU=Groups'), {}],
    ['has a word in the wrong case', role('a:{{AccountId}}'), {}, /mapping-doubtful: .*Closest: \{\{AccountID\}\}/],
    ['has blanks around a word', role('a', 'b:{{ SessionName }}'), {}, /Closest: \{\{SessionName\}\}/],
    ['has single braces', role('a:{SessionName}'), {}, /Closest: \{\{SessionName\}\}/],
    ['has a word that does not exist', role('a:{{Team}}'), {}, /mapping-doubtful: .*It knows/],
    ['has one in aws-auth', AWS_AUTH, entry('username: a:{{accountid}}'), /Closest: \{\{AccountID\}\}/],
    ['of a user has no session', user('a:{{SessionName}}'), {}, /mapping-doubtful: .*no session/],
    ['has two groups in one', role('a', 'b,c'), {}, /mapping-doubtful: .*"b,c"/],
    ['has a blank after the colon', role('a', 'system: masters'), {}, /mapping-doubtful: .*stray blank/],
    ['misses system:masters', role('a', 'system:master'), {}, /Closest: system:masters/],
    ['has a blank after its username', role('a '), {}, /mapping-doubtful: .*username/],
  ]);
});
