/** These add-ons' programs cannot be had here. A real API server judges their objects, and the pods that they make. */
import { join } from 'node:path';
import { createAuthority, issueLeaf } from '../../lib/pki/certificates';
import { generateKey } from '../../lib/pki/keys';
import { run, start, stop, until } from '../../lib/rehearsal/processes';
import { installTools } from '../../lib/rehearsal/tools';
import { stringifyYaml } from '../../lib/spec/yaml';
import { bareApiServer, startEtcd, TOKEN } from '../../scripts/bare-api-server';
import { filledIn } from '../support/addons';
import { planOf } from '../support/projects';

const ACCESS = ['--server=https://127.0.0.1:6443', '--insecure-skip-tls-verify', `--token=${TOKEN}`];
const on = { enabled: true };

const { folder, flags } = bareApiServer();
let servers, kubectl;

beforeAll(async () => {
  const tools = await installTools();
  const more = ['--allow-privileged', '--service-cluster-ip-range=100.64.0.0/13'];
  servers = [
    await startEtcd(tools.etcd, folder),
    start([join(tools.kubernetes, 'kube-apiserver'), ...flags, ...more], join(folder, 'api.log')),
  ];
  kubectl = (words, objects = []) =>
    run([join(tools.kubernetes, 'kubectl'), ...ACCESS, ...words], {
      input: stringifyYaml(objects),
      env: { HOME: folder },
    });
  await until('the API server', () => kubectl(['get', '--raw=/readyz']));
  await until('the system priority classes', () => kubectl(['get', 'priorityclass', 'system-node-critical']));
});

afterAll(() => Promise.all(servers.map(stop)));

/** With real certificates, which the API server parses. */
async function objectsOf({ objects, leaves = {} }) {
  const [authority, key] = [await createAuthority('webhooks'), generateKey('ecdsa')];
  const [leaf] = Object.values(leaves);
  const contents = {
    'authority-certificate-base64': Buffer.from(authority.certificate).toString('base64'),
    'leaf-certificate': leaf && (await issueLeaf(authority, key, leaf)),
    'leaf-key': key,
  };
  return filledIn(objects, ({ kind }) => contents[kind]);
}

const apply = (objects) =>
  kubectl(['apply', '--server-side', '--validate=strict', '--warnings-as-errors', '--filename=-'], objects);

async function install(name, addons) {
  const objects = await objectsOf(planOf({ addons }).masters.addons.find((addon) => addon.name === name));
  const definitions = objects.filter(({ kind }) => kind === 'CustomResourceDefinition');
  if (definitions.length > 0) {
    await apply(definitions);
    await kubectl(['wait', '--for=condition=Established', '--filename=-'], definitions);
  }
  expect((await apply(objects)).match(/serverside-applied/g)).toHaveLength(objects.length);
  return objects;
}

/** The object as the API server would store it. */
async function admitted(apiVersion, kind, spec) {
  const object = { apiVersion, kind, metadata: { name: 'example' }, spec };
  return JSON.parse(await kubectl(['create', '--dry-run=server', '--output=json', '--filename=-'], [object]));
}

function podOf({ metadata: { name, namespace }, spec: { template } }) {
  return { apiVersion: 'v1', kind: 'Pod', metadata: { ...template.metadata, name, namespace }, spec: template.spec };
}

test("Calico's definitions keep the free addresses of a block, and give a pool its default", async () => {
  await install('calico', { podNetwork: 'calico' });
  const [block, pool] = [{ cidr: '100.96.0.0/30', allocations: [0, null, null, 1] }, { cidr: '100.96.0.0/11' }];
  expect((await admitted('crd.projectcalico.org/v1', 'IPAMBlock', block)).spec).toEqual(block);
  expect((await admitted('crd.projectcalico.org/v1', 'IPPool', pool)).spec.assignmentMode).toBe('Automatic');
});

test('a load balancer controller that is down holds up only its own kinds', async () => {
  await install('load-balancer-controller', { loadBalancerController: on });
  const binding = () =>
    admitted('elbv2.k8s.aws/v1beta1', 'TargetGroupBinding', { serviceRef: { name: 'a', port: 80 } });
  await until('the webhooks', () => binding().then(() => false, Boolean));
  await expect(binding()).rejects.toThrow('failed calling webhook');

  await kubectl(['label', 'namespace', 'default', 'elbv2.k8s.aws/pod-readiness-gate-inject=enabled']);
  await apply([{ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default' } }]);
  await admitted('v1', 'Pod', { containers: [{ name: 'web', image: 'example.com/web:1' }] });
  const defaultBackend = { service: { name: 'web', port: { number: 80 } } };
  await admitted('networking.k8s.io/v1', 'Ingress', { ingressClassName: 'alb', defaultBackend });
  const service = await admitted('v1', 'Service', { type: 'LoadBalancer', ports: [{ port: 80 }] });
  expect(service.spec).not.toHaveProperty('loadBalancerClass');
});

test.each([
  ['ebs-csi', { ebsCsi: on }],
  ['cluster-autoscaler', { clusterAutoscaler: on }],
  ['cilium', { podNetwork: 'cilium' }],
  ['calico', { podNetwork: 'calico' }],
  ['load-balancer-controller', { loadBalancerController: on }],
  // Last, since kubectl complains of an aggregated API that nothing serves.
  ['metrics-server', { metricsServer: on }],
])('the API server takes the objects and the pods of %s', async (name, addons) => {
  const objects = await install(name, addons);
  const pods = objects.filter(({ spec }) => spec?.template).map(podOf);
  expect(pods).not.toEqual([]);
  const created = await kubectl(['create', '--dry-run=server', '--warnings-as-errors', '--filename=-'], pods);
  expect(created.match(/created/g)).toHaveLength(pods.length);
});
