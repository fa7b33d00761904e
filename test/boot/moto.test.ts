/** The real CDK CLI deploys the sample to moto, whose reading of the templates is not ours. */
import { AutoScaling } from '@aws-sdk/client-auto-scaling';
import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { EC2 } from '@aws-sdk/client-ec2';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { run, start, stop, until } from '../../lib/rehearsal/processes';
import { sealedWorkspace } from '../../lib/rehearsal/seal';
import { REGION } from '../../lib/rehearsal/site';
import { readAssembly } from '../../lib/rehearsal/stack/assembly';
import { evaluate } from '../../lib/rehearsal/stack/intrinsics';
import { moto } from '../../scripts/programs';
import { project } from '../support/projects';

const PORT = '5000';
const endpoint = `http://127.0.0.1:${PORT}`;
const settings = { endpoint, region: REGION, credentials: { accessKeyId: 'moto', secretAccessKey: 'moto' } };
const folder = project();
const [assembly, log] = [join(folder, 'cdk.out'), join(folder, 'resolved.jsonl')];

let server, stacks, entries;

function cdk(...args) {
  const env = {
    ...process.env,
    CDK_HOME: folder,
    AWS_REGION: REGION,
    AWS_ACCESS_KEY_ID: 'moto',
    AWS_SECRET_ACCESS_KEY: 'moto',
    AWS_ENDPOINT_URL: endpoint,
    AWS_ENDPOINT_URL_S3_FOR_CLOUDFORMATION: `https://s3.${REGION}.amazonaws.com`,
  };
  return run(['npx', '--no', '--', 'cdk', '--no-notices', ...args], { env });
}

/** Names and IDs are moto's. All that is computed from them is ours. */
function scopeOf(stack) {
  const answer = (reference) =>
    entries.findLast((one) => one.stack === stack && isDeepStrictEqual(one.reference, reference)).answer ?? undefined;
  return {
    ref: (name) => answer({ Ref: name }),
    attribute: (...names) => answer({ 'Fn::GetAtt': names }),
    imported(name) {
      const [first] = stacks;
      const { Value } = Object.values(first.template.Outputs).find(({ Export }) => Export?.Name === name);
      return evaluate(Value, scopeOf(first.name));
    },
  };
}

beforeAll(async () => {
  sealedWorkspace();
  await run(['ip', 'link', 'set', 'lo', 'up']);
  server = start([join(await moto(), 'python'), join(__dirname, 'moto_server.py'), PORT, log], join(folder, 'log'));
  await Promise.all([until('moto', () => fetch(`${endpoint}/moto-api/`)), cdk('synth', '--quiet', '-o', assembly)]);
  await cdk('bootstrap', '--app', assembly);
  const unattended = ['--require-approval=never', '--method=direct', '--no-previous-parameters'];
  await cdk('deploy', '--all', '--app', assembly, ...unattended).catch((cause) => {
    throw new Error(`${cause.message}\nmoto says:\n${readFileSync(join(folder, 'log'), 'utf8').slice(-4000)}`);
  });

  stacks = readAssembly(assembly);
  entries = readFileSync(log, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
});

afterAll(() => server && stop(server));

test('both stacks are created, with three masters and a group of workers', async () => {
  const { Stacks } = await new CloudFormation(settings).describeStacks({});
  expect(Object.fromEntries(Stacks.map((stack) => [stack.StackName, stack.StackStatus]))).toMatchObject({
    'kubeseed-demo': 'CREATE_COMPLETE',
    'kubeseed-demo-workers': 'CREATE_COMPLETE',
  });
  const { AutoScalingGroups } = await new AutoScaling(settings).describeAutoScalingGroups({});
  expect(AutoScalingGroups.map(({ MaxSize }) => MaxSize).sort()).toEqual([1, 1, 1, 5]);
});

test('our evaluator gives every resource the properties that moto does', () => {
  const compared = stacks.flatMap(({ name, template }) =>
    entries
      .filter(({ stack, logicalId }) => stack === name && logicalId)
      .map(({ logicalId, properties }) => {
        const ours = evaluate(template.Resources[logicalId].Properties ?? {}, scopeOf(name));
        expect({ [logicalId]: ours }).toEqual({ [logicalId]: properties });
        return template.Resources[logicalId].Type;
      }),
  );
  expect(compared.length).toBeGreaterThan(80);
  expect(compared).toEqual(expect.arrayContaining(['AWS::EC2::LaunchTemplate', 'Custom::KubeseedRevision']));
});

test('the user data that EC2 holds is what the rehearsal would boot', async () => {
  const ec2 = new EC2(settings);
  const held = (await ec2.describeLaunchTemplates({})).LaunchTemplates.map(async ({ LaunchTemplateId }) => {
    const { LaunchTemplateVersions } = await ec2.describeLaunchTemplateVersions({ LaunchTemplateId });
    return LaunchTemplateVersions[0].LaunchTemplateData.UserData;
  });
  const ours = stacks.flatMap(({ name, template }) =>
    Object.values(template.Resources)
      .filter(({ Type }) => Type === 'AWS::EC2::LaunchTemplate')
      .map(({ Properties }) => evaluate(Properties.LaunchTemplateData.UserData, scopeOf(name))),
  );
  expect(ours).toHaveLength(4);
  expect((await Promise.all(held)).sort()).toEqual(ours.sort());
});
