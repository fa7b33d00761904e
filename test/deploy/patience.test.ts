import { S3Client } from '@aws-sdk/client-s3';
import { json } from 'node:stream/consumers';
import { describe as describeError } from '../../lib/aws/errors';
import { Fleet } from '../../lib/aws/fleet';
import { whileRightsSettle } from '../../lib/aws/retry';
import { breakGlass, handler, heal, scheduledJobs } from '../../lib/deploy';
import { awsSources } from '../../lib/deploy/aws-sources';
import { AwsError } from '../../lib/rehearsal/aws/protocol';
import { awsApis, awsAt, denial, scopeOf } from '../support/aws-apis';
import { MINUTE, skipPauses } from '../support/clock';
import { S3 } from '../support/s3';
import { serve } from '../support/server';

const ANSWERS = {
  'cloudformation:DescribeStacks': { Stacks: { member: { StackStatus: 'ROLLBACK_IN_PROGRESS' } } },
  'ec2:DescribeImages': { imagesSet: { item: { architecture: 'x86_64', rootDeviceName: '/dev/sda1' } } },
  'ssm:GetParameter': { Parameter: { Value: 'ami-1' } },
  'secretsmanager:GetSecretValue': { SecretString: 'a' },
  'ecr:GetAuthorizationToken': { authorizationData: [{ authorizationToken: 't' }] },
};

/** Points the SDK at an AWS that denies everything until the rights have settled. */
async function awsThatSettlesAfter(ms, refusal = denial) {
  const elapsed = skipPauses();
  const s3 = new S3();
  s3.objects.set('a', Buffer.from('a'));
  s3.failure = () => elapsed() < ms && [403, 'AccessDenied'];
  const done = [];
  const apis = awsApis((action) => {
    if (elapsed() < ms) throw refusal(action);
    done.push(action);
    return ANSWERS[action] ?? {};
  });
  const host = await serve((request, response) =>
    (scopeOf(request).service === 's3' ? s3.listener : apis)(request, response),
  );
  jest.replaceProperty(process, 'env', { ...awsAt(host), BUCKET: 'store' });
  return { s3, done, elapsed };
}

function timeout(ms) {
  const end = Date.now() + ms;
  return { getRemainingTimeInMillis: () => end - Date.now() };
}

async function responseTo(request, context = timeout(15 * MINUTE)) {
  let body;
  const host = await serve(async (incoming, response) => {
    body = await json(incoming);
    response.end();
  });
  const ResourceProperties = { Bucket: 'store', ...request.ResourceProperties };
  await handler({ RequestType: 'Create', ...request, ResponseURL: `http://${host}/`, ResourceProperties }, context);
  return body;
}

const fleet = () => new Fleet({}, whileRightsSettle);
const sources = () => awsSources(new S3Client());

describe.each([
  ["a stack's status", () => fleet().stackStatus('stack')],
  ["lifting a stack's protection", () => fleet().allowDeletion('stack')],
  ["the targets' health", () => fleet().healthyTargets('arn')],
  ["a group's instance", () => fleet().instanceOf('group')],
  ['replacing an instance', () => fleet().replace('i-1')],
  ['an object', () => sources().s3Object('s3://store/a')],
  ['a secret', () => sources().secret('arn:aws:secretsmanager:eu-west-1:111122223333:secret:a')],
  ['a parameter', () => sources().parameter('/a')],
  ['a machine image', () => sources().machineImage('ami-1')],
  ["an instance type's zones", () => sources().zonesOffering('m7i.large', ['eu-west-1a'])],
  ['a login to ECR', () => sources().ecrLogin('eu-west-1')],
])('the call for %s', (_, call) => {
  test('outlasts a denial of almost two minutes', async () => {
    const { elapsed } = await awsThatSettlesAfter(119_000);
    await call();
    expect(elapsed()).toBeGreaterThanOrEqual(119_000);
  });

  test('gives up after two, with the denial', async () => {
    const { elapsed } = await awsThatSettlesAfter(Infinity);
    expect(await call().catch(describeError)).toMatch(/not authorized|AccessDenied/);
    expect(elapsed()).toBe(2 * MINUTE);
  });
});

test('an error that is no denial is not waited out, and the commands wait out none', async () => {
  const invalid = await awsThatSettlesAfter(Infinity, () => new AwsError('ValidationError', 'No such stack'));
  await expect(fleet().stackStatus('stack')).rejects.toThrow('No such stack');
  expect(invalid.elapsed()).toBe(0);

  const denied = await awsThatSettlesAfter(Infinity);
  await expect(new Fleet().stackStatus('stack')).rejects.toThrow('not authorized');
  expect(denied.elapsed()).toBe(0);
});

describe('the handler', () => {
  const RECORD = { ResourceType: 'Custom::KubeseedRecord', ResourceProperties: { Record: { name: 'demo' } } };

  test('waits for its rights to the store', async () => {
    const { s3 } = await awsThatSettlesAfter(100_000);
    expect(await responseTo(RECORD)).toMatchObject({ Status: 'SUCCESS' });
    expect(String(s3.objects.get('v1/cluster.json'))).toBe('{"name":"demo"}');
  });

  test('waits for its rights to the stack', async () => {
    const { done } = await awsThatSettlesAfter(100_000);
    await responseTo({ RequestType: 'Delete', ResourceType: 'Custom::KubeseedSecondTry', StackId: 'stack' });
    expect(done).toContain('cloudformation:UpdateTerminationProtection');
  });

  test('with little time left reports the denial, and not that it ran out of time', async () => {
    await awsThatSettlesAfter(Infinity);
    expect(await responseTo(RECORD, timeout(MINUTE))).toMatchObject({
      Status: 'FAILED',
      Reason: 'Cannot write v1/cluster.json to the store: AccessDenied',
    });
  });
});

test.each([
  ['heal', heal, 50_000],
  ['the scheduled jobs', scheduledJobs, 4 * MINUTE],
  ['breakGlass', breakGlass, 30_000],
])('%s waits for most of its timeout, and then fails with the denial', async (_, run, ms) => {
  const { elapsed } = await awsThatSettlesAfter(Infinity);
  const request = { Bucket: 'store', TargetGroupArn: 'arn' };
  expect(await run(request, timeout(ms)).catch(describeError)).toMatch(/not authorized|AccessDenied/);
  expect(elapsed()).toBeGreaterThan(ms / 2);
  expect(elapsed()).toBeLessThan(ms);
});
