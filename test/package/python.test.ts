/** The Python package, and the calls that it makes. Python's own `jsii` package is not part of these tests. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../../lib/rehearsal/processes';
import { jsiiTool } from '../../scripts/jsii';
import { project } from '../support/projects';
import { map, startRuntime, struct } from './jsii-runtime';

let python, jsii, assembly;

beforeAll(async () => {
  const out = project();
  await jsiiTool(
    'jsii-pacmak',
    ['--targets=python', '--code-only', '--no-npmignore', `--outdir=${out}`],
    process.env.CHECKOUT,
  );
  python = join(out, 'python/src/cdk_kubeseed');
  assembly = JSON.parse(readFileSync(join(process.env.CHECKOUT, '.jsii'), 'utf8'));
  // The very tarball that the Python package loads.
  const tarball = readdirSync(join(python, '_jsii')).find((name) => name.endsWith('.tgz'));
  jsii = await startRuntime(join(python, '_jsii', tarball));
});

afterAll(() => jsii?.stop());

/** One of our structs. Python sends every field, with null for those that are not set. */
function ours(name, data) {
  const fieldsOf = (fqn) => {
    const { properties = [], interfaces = [] } = assembly.types[fqn];
    return [...properties.map((one) => [one.name, null]), ...interfaces.flatMap(fieldsOf)];
  };
  return struct(`cdk-kubeseed.${name}`, { ...Object.fromEntries(fieldsOf(`cdk-kubeseed.${name}`)), ...data });
}

async function newStack() {
  const outdir = project();
  const app = await jsii.create('aws-cdk-lib.App', struct('aws-cdk-lib.AppProps', { outdir }));
  const synth = async () => {
    await jsii.call(app, 'synth');
    const texts = readdirSync(outdir).filter((name) => /^asset\..*\.json$/.test(name));
    return {
      template: readFileSync(join(outdir, 'Python.template.json'), 'utf8'),
      assets: texts.map((name) => readFileSync(join(outdir, name), 'utf8')).join('\n'),
    };
  };
  return { stack: await jsii.create('aws-cdk-lib.Stack', app, 'Python'), synth };
}

test("the package compiles, and its type checks take an IAM role as a mapping's role", async () => {
  const script = `
import ast, sys
classes = {one.name: one for one in ast.parse(open(sys.argv[1]).read()).body if isinstance(one, ast.ClassDef)}
init = next(one for one in classes['RoleMapping'].body if getattr(one, 'name', '') == '__init__')
print(ast.unparse(next(one for one in init.args.kwonlyargs if one.arg == 'role').annotation))`;
  await run(['python3', '-m', 'compileall', '-q', python]);
  expect(await run(['python3', '-c', script, join(python, '__init__.py')])).toMatch(/aws_iam\w*\.IRole/);
});

test('a cluster with a role object, workers, a service account and a manifest synthesizes', async () => {
  const { stack, synth } = await newStack();
  const assumedBy = await jsii.create('aws-cdk-lib.aws_iam.AccountRootPrincipal');
  const role = await jsii.create(
    'aws-cdk-lib.aws_iam.Role',
    stack,
    'Ops',
    struct('aws-cdk-lib.aws_iam.RoleProps', { assumedBy }),
  );
  const byArn = ours('RoleReference', { roleArn: 'arn:aws:iam::111122223333:role/Auditor' });
  const mapRoles = [
    ours('RoleMapping', { role, username: 'ops' }),
    ours('RoleMapping', { role: byArn, username: 'auditor' }),
  ];
  const controlPlane = await jsii.create(
    'cdk-kubeseed.ControlPlane',
    stack,
    'Cluster',
    ours('ControlPlaneProps', {
      name: 'python',
      kubernetesVersion: '1.36.3',
      bootTimeout: await jsii.callStatic('aws-cdk-lib.Duration', 'minutes', 20),
      authentication: ours('AuthenticationOptions', { mapRoles }),
      apiServer: ours('CorePodOptions', { flags: map({ 'event-ttl': '7h' }) }),
      addons: ours('AddonOptions', { podNetwork: { '$jsii.enum': 'cdk-kubeseed.PodNetwork/CILIUM' } }),
      serviceAccounts: ours('ServiceAccountOptions', { iamRoles: true }),
    }),
  );
  await jsii.create(
    'cdk-kubeseed.WorkerGroup',
    stack,
    'General',
    ours('WorkerGroupProps', { controlPlane, name: 'general', max: 7 }),
  );
  const account = await jsii.call(
    controlPlane,
    'addServiceAccount',
    'Web',
    ours('PodRoleOptions', { namespace: 'web', name: 'web' }),
  );
  await jsii.call(await jsii.create('aws-cdk-lib.aws_sqs.Queue', stack, 'Jobs'), 'grantSendMessages', account);
  const settings = { apiVersion: 'v1', kind: 'ConfigMap', metadata: map({ name: 'from-python', namespace: 'web' }) };
  await jsii.call(controlPlane, 'addManifest', 'Settings', map(settings));
  expect(await jsii.get(controlPlane, 'clusterName')).toBe('python');

  const { template, assets } = await synth();
  const resources = Object.values(JSON.parse(template).Resources);
  const groups = resources.filter(({ Type }) => Type === 'AWS::AutoScaling::AutoScalingGroup');
  expect(groups.map(({ Properties }) => Properties.MaxSize)).toEqual(['1', '1', '1', '7']);
  const liveFiles = resources.filter(({ Type }) => Type === 'Custom::KubeseedLiveFiles');
  expect(JSON.stringify(liveFiles)).toMatch(/"Fn::GetAtt":\["Ops\w+","Arn"\]/);
  expect(template).toContain('sqs:SendMessage');
  for (const text of ['role/Auditor', '--event-ttl=7h', 'cilium-operator', 'from-python'])
    expect(assets).toContain(text);
  expect(assets).not.toContain('$jsii');
});

test('a NodeSeed takes a role object too, and gives back its settings for kubeadm', async () => {
  const { stack, synth } = await newStack();
  const role = await jsii.callStatic(
    'aws-cdk-lib.aws_iam.Role',
    'fromRoleArn',
    stack,
    'Ops',
    'arn:aws:iam::111122223333:role/Ops',
  );
  const seed = await jsii.create('cdk-kubeseed.NodeSeed', stack, 'Seed', ours('NodeSeedProps', {}));
  await jsii.call(seed, 'grantBoot', role);
  const mapRoles = [ours('RoleMapping', { role, username: 'ops' })];
  const settings = await jsii.call(
    seed,
    'addIamAuthenticator',
    ours('IamAuthenticatorOptions', { clusterId: 'python', mapRoles }),
  );
  const [argument] = await jsii.get(settings, 'extraArgs');
  expect(await jsii.get(argument, 'name')).toBe('authentication-token-webhook-config-file');
  expect((await synth()).assets).toContain('role/Ops');
});

test("a mistake arrives as the checks' own message", async () => {
  const { stack } = await newStack();
  const props = ours('ControlPlaneProps', {
    name: 'python',
    kubernetesVersion: '1.36.3',
    masters: ours('MasterOptions', { count: 2 }),
  });
  await expect(jsii.create('cdk-kubeseed.ControlPlane', stack, 'Cluster', props)).rejects.toThrow('masters.count');
});
