import { account } from './account';

const ROLES = { A: { Type: 'AWS::IAM::Role' }, B: { Type: 'AWS::IAM::Role' } };

let stack;
beforeEach(() => {
  stack = account().stack('Test');
});

const deploy = (resources) => stack.deploy({ Resources: { ...ROLES, ...resources } });
const documentFor = (Action, Resource = '*') => ({ Statement: [{ Effect: 'Allow', Action, Resource }] });
/** A document of exactly so many characters, not counting white space. */
const sized = (size) => documentFor('a', ' '.padEnd(1 + size - JSON.stringify(documentFor('a', '')).length, 'x'));
const refs = (roles) => [...roles].map((Ref) => ({ Ref }));
const inline = (PolicyName, PolicyDocument, roles = 'A') => ({
  Type: 'AWS::IAM::Policy',
  Properties: { PolicyName, PolicyDocument, Roles: refs(roles) },
});
const managed = (PolicyDocument, roles = 'A') => ({
  Type: 'AWS::IAM::ManagedPolicy',
  Properties: { PolicyDocument, Roles: refs(roles) },
});
const role = (Properties) => ({ Type: 'AWS::IAM::Role', Properties });
const rightsOf = (name) =>
  ['read', 'write'].filter((action) =>
    stack.rehearsal.iam.allows({ roleArn: stack.attribute(name, 'Arn') }, action, 'x'),
  );

describe.each([
  ['an inline policy', (document, roles) => inline('Name', document, roles)],
  ['a managed policy', managed],
])('%s', (_, policy) => {
  beforeEach(() => deploy({ Policy: policy(documentFor('read'), 'AB') }));

  test('allows nothing once it is deleted', async () => {
    expect(rightsOf('A')).toEqual(['read']);
    await deploy({});
    expect(rightsOf('A')).toEqual([]);
  });

  test('allows nothing to a role that is taken off it', async () => {
    await deploy({ Policy: policy(documentFor('write'), 'B') });
    expect([rightsOf('A'), rightsOf('B')]).toEqual([[], ['write']]);
  });
});

test('a renamed inline policy leaves nothing under its old name', async () => {
  await deploy({ Policy: inline('Old', documentFor('read')) });
  await deploy({ Policy: inline('New', documentFor('write')) });
  expect(rightsOf('A')).toEqual(['write']);
});

test('an inline policy that keeps its name under a new logical ID is deleted by the clean-up', async () => {
  await deploy({ Old: inline('Name', documentFor('read')) });
  await deploy({ New: inline('Name', documentFor('read')) });
  expect(rightsOf('A')).toEqual([]);
});

test("a role's own lists of policies are followed through an update", async () => {
  const Policy = managed(documentFor('read'), '');
  const Policies = [{ PolicyName: 'Own', PolicyDocument: documentFor('write') }];
  await deploy({ Policy, A: role({ ManagedPolicyArns: refs(['Policy']), Policies }) });
  expect(rightsOf('A')).toEqual(['read', 'write']);
  await deploy({ Policy });
  expect(rightsOf('A')).toEqual([]);
});

test("a deleted role's sessions end", async () => {
  await deploy({ C: role() });
  const { iam } = stack.rehearsal;
  const { accessKeyId } = iam.assumeRole(stack.attribute('C', 'Arn'), 'session');
  await deploy({});
  expect(iam.session(accessKeyId)).toBeUndefined();
});

const many = (count) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`P${n}`, managed(sized(99))]));
const bucketPolicy = (PolicyDocument) => ({
  Type: 'AWS::S3::BucketPolicy',
  Properties: { Bucket: 'b', PolicyDocument },
});

test.each([
  ["a role's inline policies", 10_240, (size) => ({ P: inline('P', sized(6000)), Q: inline('Q', sized(size - 6000)) })],
  ['a managed policy', 6144, (size) => ({ P: managed(sized(size)) })],
  ['a trust policy', 2048, (size) => ({ A: role({ AssumeRolePolicyDocument: sized(size) }) })],
  ['a bucket policy', 20_480, (size) => ({ P: bucketPolicy(sized(size)) })],
  ["the number of a role's managed policies", 10, many],
])('%s may reach %d and no more', async (_, limit, resources) => {
  await deploy(resources(limit));
  await expect(deploy(resources(limit + 1))).rejects.toThrow(String(limit));
  expect(stack.statusOf()).toBe('UPDATE_ROLLBACK_COMPLETE');
});

test('an inline policy that an update removes still counts while its successor is created', async () => {
  await deploy({ Old: inline('Old', sized(6000)) });
  await expect(deploy({ New: inline('New', sized(6000)) })).rejects.toThrow('Maximum policy size');
});
