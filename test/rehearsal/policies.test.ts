import { isAllowed } from '../../lib/rehearsal/aws/policies';
import { evaluate } from '../../lib/rehearsal/stack/intrinsics';

const ACCESS = { principal: 'role/a', action: 's3:GetObject', resource: 'bucket/v1/a', context: { tag: 'owned' } };
const allow = (fields = {}) => ({ Effect: 'Allow', Action: 's3:Get*', Resource: 'bucket/v1/*', ...fields });

test.each([
  ['nothing allows it', [], false],
  ['a wildcard covers it', [allow()], true],
  ['the action is another', [allow({ Action: 's3:PutObject' })], false],
  ['a dot is only a dot', [allow({ Resource: 'bucket.v1/*' })], false],
  ['its condition holds', [allow({ Condition: { StringEquals: { tag: ['shared', 'owned'] } } })], true],
  ['an ARN is like the pattern', [allow({ Condition: { ArnLike: { 'aws:PrincipalArn': 'role/*' } } })], true],
  ['an ARN is unlike the pattern', [allow({ Condition: { ArnLike: { 'aws:PrincipalArn': 'user/*' } } })], false],
  ["its condition's key is missing", [allow({ Condition: { StringLike: { other: '*' } } })], false],
  [
    'a deny covers all but other resources',
    [allow(), { Effect: 'Deny', Action: '*', NotResource: 'bucket/v2/*' }],
    false,
  ],
  ['a deny is for someone else', [allow(), allow({ Effect: 'Deny', Principal: { AWS: 'role/b' } })], true],
])('the mock of IAM decides when %s', (_, statements, allowed) => {
  expect(isAllowed(statements, ACCESS)).toBe(allowed);
});

test('the rehearsal throws on what it does not know', () => {
  expect(() => isAllowed([allow({ Condition: { IpAddress: { a: 'b' } } })], ACCESS)).toThrow('IpAddress');
  expect(() => evaluate({ A: [{ 'Fn::Cidr': [] }] }, {})).toThrow('Fn::Cidr');
});
