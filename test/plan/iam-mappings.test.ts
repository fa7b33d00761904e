import { documentAt, findingsOf, planOf } from '../support/projects';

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
