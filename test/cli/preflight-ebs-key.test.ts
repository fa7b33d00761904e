import { ACCOUNT } from '../support/account';
import { cases, workers } from '../support/preflight';

const ROLE = `arn:aws:iam::${ACCOUNT}:role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling`;
const allow = (AWS, Action, Condition) => ({ Effect: 'Allow', Principal: { AWS }, Action, Resource: '*', Condition });
const USE = allow([ROLE], ['kms:Encrypt', 'kms:Decrypt', 'kms:ReEncrypt*', 'kms:GenerateDataKey*', 'kms:DescribeKey']);
const ATTACH = allow([ROLE], 'kms:CreateGrant', { Bool: { 'kms:GrantIsForAWSResource': true } });
const GRANT = {
  GranteePrincipal: ROLE,
  Operations: ['Decrypt', 'ReEncryptFrom', 'ReEncryptTo', 'GenerateDataKeyWithoutPlaintext', 'CreateGrant'],
};
const withKey = (key, owner = ACCOUNT) => ({ key, defaultKey: `arn:aws:kms:eu-west-1:${owner}:key/1234abcd` });
const withPolicy = (...statements) => withKey({ statements });
const via = (service) =>
  allow('*', 'kms:*', {
    StringEquals: { 'kms:CallerAccount': ACCOUNT, 'kms:ViaService': `${service}.eu-west-1.amazonaws.com` },
  });
const denyIf = (Condition) => ({ ...allow('*', 'kms:Decrypt', Condition), Effect: 'Deny' });

const NAMED = `arn:aws:kms:eu-west-1:${ACCOUNT}:key/1234abcd`;

cases('ebs-key', [
  [
    "is the cluster's, where the file names one",
    { key: { statements: [USE] }, keyArn: NAMED, cluster: { encryptionKeyArn: NAMED } },
    /^refused: .* CreateGrant with the key arn/,
  ],
  [
    'is judged for each group that has its own',
    { key: { statements: [USE, ATTACH] }, keyArn: NAMED, cluster: workers({ rootVolumeKeyArn: NAMED }) },
    /^passed: .* AWS's own/,
    /^passed: Auto Scaling may use the key arn/,
  ],
  ["passes if it is AWS's own, named by its ARN", withKey({ KeyManager: 'AWS' }), /^passed/],
  ['is refused if it is gone', withKey(undefined), /^refused: .* is missing/],
  ['is refused if it is disabled', withKey({ KeyState: 'Disabled', grants: [GRANT] }), /^refused: .* is Disabled/],
  [
    'is refused if its policy admits only the account, and another service',
    withPolicy(allow(`arn:aws:iam::${ACCOUNT}:root`, 'kms:*'), via('rds')),
    /^refused: Auto Scaling may not CreateGrant, Decrypt, .* Allow that to .*AWSServiceRoleForAutoScaling:/,
  ],
  [
    "passes with the statements of Auto Scaling's guide, without a look at the grants",
    { ...withPolicy(USE, ATTACH), denied: ['kms:ListGrants'] },
    /^passed/,
  ],
  ['is refused with only the first of them', withPolicy(USE), /^refused: Auto Scaling may not CreateGrant with /],
  ['passes if the whole account may use it through EC2', withPolicy(via('ec2')), /^passed/],
  [
    'is refused if a denial covers the role',
    withPolicy(USE, ATTACH, denyIf({ ArnNotLike: { 'aws:PrincipalArn': 'arn:aws:iam::*:role/Team*' } })),
    /^refused: Auto Scaling may not Decrypt with /,
  ],
  [
    'is not checked if an allowance or a denial depends on what only KMS knows',
    withPolicy(
      USE,
      allow(ROLE, 'kms:CreateGrant', { StringEquals: { 'aws:PrincipalOrgID': 'o-1' } }),
      denyIf({ NotIpAddress: { 'aws:SourceIp': '192.0.2.0/24' } }),
    ),
    /^not-checked: Whether Auto Scaling may CreateGrant, Decrypt with /,
  ],
  [
    'of another account passes with a grant',
    withKey({ grants: [{ ...GRANT, GranteePrincipal: 'other' }, GRANT] }, '444455556666'),
    /^passed/,
  ],
  [
    "of another account is refused with only another's grant",
    withKey({ grants: [{ ...GRANT, GranteePrincipal: 'other' }] }, '444455556666'),
    /^refused/,
  ],
  [
    'is not checked if its grant is for some volumes only',
    withKey({ grants: [{ ...GRANT, Constraints: { EncryptionContextSubset: { 'aws:ebs:id': 'vol-1' } } }] }),
    /^not-checked/,
  ],
  ['is not checked if its grants may not be read', { ...withPolicy(), denied: ['kms:ListGrants'] }, /^not-checked/],
]);
