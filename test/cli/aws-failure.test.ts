import { join } from 'node:path';
import { awsFailure } from '../../lib/cli/aws-failure';
import { timeline } from '../../lib/cli/boots';
import { runCli } from '../support/cli';
import { clusterFile, project } from '../support/projects';

const home = project({ '.aws/config': '[profile production]\nregion = eu-west-1\n[sso-session team]\n' });
const env = { HOME: home, AWS_EC2_METADATA_DISABLED: 'true' };

test.each([
  [
    ['status', '--stack=a'],
    ['--profile=nope'],
    {},
    'There is no AWS profile nope. Check --profile. The profiles are production.',
  ],
  [['preflight', clusterFile()], ['--profile=producton'], {}, 'Closest: production.'],
  [
    ['diff', clusterFile(), '--deployed'],
    [],
    { AWS_PROFILE: 'nope' },
    'There is no AWS profile nope. Check AWS_PROFILE.',
  ],
])('%j names a profile that does not exist', async (command, options, more, message) => {
  const { status, stderr } = await runCli([...command, ...options], {
    env: { ...env, ...more },
    cwd: join(home, '.aws'),
  });
  expect([status, stderr]).toEqual([1, expect.stringContaining(message)]);
});

test.each([
  [new Error('getaddrinfo EAI_AGAIN sts.eu-west-1.amazonaws.com'), /^AWS's name does not resolve. .*sts.eu-west-1/],
  [
    new Error('v1/cluster.json', { cause: new Error('getaddrinfo ENOTFOUND s3.eu-west-9.amazonaws.com') }),
    /spelling of the region/,
  ],
  [Object.assign(new Error(''), { code: 'ECONNREFUSED' }), /^AWS cannot be reached/],
  [Object.assign(new Error('The request socket did not connect'), { name: 'TimeoutError' }), /^AWS cannot be reached/],
])('a network failure says what it is: %s', (error, message) => {
  expect(awsFailure(error).message).toMatch(message);
});

test('the timeline of a node that is ready has no unfinished step, and that of one that failed does', () => {
  const steps = [
    { name: 'node', began: 0, ended: 9 },
    { name: 'signal', began: 9 },
  ];
  expect(['ready', 'failed'].map((outcome) => timeline({ outcome, steps }))).toEqual([
    'node 9s',
    'node 9s, signal (unfinished)',
  ]);
});
