/** What a real API server makes of pods under our admission policy. */
import { applyObject } from '../../lib/agent/api';
import { PATHS } from '../../lib/protocol/conventions';
import { until } from '../../lib/rehearsal/processes';
import { filledIn } from '../support/addons';
import { fileOf, flagsOf, planOf } from '../support/projects';
import { startBareApi } from './bare-api';

const ARN = 'arn:aws:iam::111122223333:role/reader';
const FOLDER = '/var/run/secrets/eks.amazonaws.com/serviceaccount';
const VARIABLES = {
  AWS_ROLE_ARN: ARN,
  AWS_WEB_IDENTITY_TOKEN_FILE: `${FOLDER}/token`,
  AWS_STS_REGIONAL_ENDPOINTS: 'regional',
  AWS_REGION: 'eu-west-1',
  AWS_DEFAULT_REGION: 'eu-west-1',
};

let server;

const container = (name, more) => ({ name, image: 'example.com/app:1', ...more });
const variablesOf = ({ env = [] }) => Object.fromEntries(env.map(({ name, value }) => [name, value]));
const namesOf = (list = []) => list.map(({ name }) => name);

async function admitted(spec, annotations, namespace = 'default') {
  const pod = {
    metadata: { name: 'pod', annotations },
    spec: { serviceAccountName: 'reader', automountServiceAccountToken: false, containers: [container('a')], ...spec },
  };
  return (await server.ask(`/api/v1/namespaces/${namespace}/pods?dryRun=All`, 'POST', pod)).spec;
}

beforeAll(async () => {
  const { masters } = planOf({ serviceAccounts: { iamRoles: true } });
  server = await startBareApi(
    ...['feature-gates', 'runtime-config'].map((name) => `--${name}=${flagsOf(masters)[name]}`),
  );
  const objects = filledIn(fileOf(masters, PATHS.objects).content.documents).filter(({ kind }) =>
    /^Mutating/.test(kind),
  );
  for (const object of objects) {
    const plural = `${object.kind.toLowerCase().replace(/y$/, 'ie')}s`;
    await applyObject(
      server.api,
      `/apis/${object.apiVersion}/${plural}/${object.metadata.name}`,
      JSON.stringify(object),
    );
  }
  for (const [namespace, metadata] of [
    ['default', { name: 'reader', annotations: { 'eks.amazonaws.com/role-arn': ARN } }],
    ['default', { name: 'default' }],
    ['default', { name: 'annotated', annotations: { other: 'x' } }],
    ['kube-system', { name: 'reader' }],
  ])
    await server.ask(`/api/v1/namespaces/${namespace}/serviceaccounts`, 'POST', { metadata });
  await until('the policy', async () => (await admitted()).volumes);
});

afterAll(() => server?.stop());

test("each container of a pod gets its account's role, the region and a token for STS", async () => {
  const { containers, initContainers, volumes } = await admitted({ initContainers: [container('b'), container('c')] });
  for (const one of [...containers, ...initContainers]) {
    expect(variablesOf(one)).toEqual(VARIABLES);
    expect(one.volumeMounts).toEqual([{ name: 'aws-iam-token', mountPath: FOLDER, readOnly: true }]);
  }
  const token = { audience: 'sts.amazonaws.com', expirationSeconds: 86_400, path: 'token' };
  expect(volumes).toMatchObject([{ name: 'aws-iam-token', projected: { sources: [{ serviceAccountToken: token }] } }]);
});

test('what a pod has stays, even a repeated variable', async () => {
  const env = ['A', 'A', 'AWS_DEFAULT_REGION', 'AWS_ROLE_ARN'].map((name) => ({ name, value: 'own' }));
  const spec = await admitted({ containers: [container('a', { env })], automountServiceAccountToken: true });
  expect(spec.containers[0].env).toEqual([...env, { name: 'AWS_STS_REGIONAL_ENDPOINTS', value: 'regional' }]);
  expect(namesOf(spec.volumes)).toEqual([expect.stringMatching(/^kube-api-access/), 'aws-iam-token']);
  expect(namesOf(spec.containers[0].volumeMounts)).toEqual(namesOf(spec.volumes));
});

test('a pod that spells the token out, as our add-ons do, is left as it is', async () => {
  const once = await admitted();
  expect(await admitted(once)).toEqual(once);
});

test("EKS's annotation keeps the role from the containers that it names", async () => {
  const containers = ['a', 'b', 'c'].map((name) => container(name));
  const spec = await admitted({ containers }, { 'eks.amazonaws.com/skip-containers': 'a, c' });
  expect(spec.containers.map(variablesOf)).toEqual([{}, VARIABLES, {}]);
  expect(spec.containers.map(({ volumeMounts }) => volumeMounts?.length)).toEqual([undefined, 1, undefined]);
});

test.each([
  ['the default account', { serviceAccountName: undefined }],
  ['an account with other annotations', { serviceAccountName: 'annotated' }],
  ['an account of the same name in another namespace', {}, undefined, 'kube-system'],
  [
    'no account, as the mirror of a static pod',
    { serviceAccountName: undefined, nodeName: 'a' },
    { 'kubernetes.io/config.mirror': 'x' },
  ],
  [
    'no account in its whole namespace',
    { serviceAccountName: undefined, nodeName: 'a' },
    { 'kubernetes.io/config.mirror': 'x' },
    'kube-public',
  ],
])('a pod with %s gets nothing', async (_, ...pod) => {
  const { containers, volumes } = await admitted(...pod);
  expect([containers[0].env, volumes]).toEqual([undefined, undefined]);
});
