import { addonsOf, filledIn } from '../support/addons';
import { placesOf } from '../support/node-kinds';
import { documentAt, expectFindings, flagsOf, planOf, textAt } from '../support/projects';

const on = (more = {}, options = {}) => ({ addons: { metricsServer: { enabled: true, ...options } }, ...more });
const deploymentIn = (cluster) => addonsOf(cluster).object('Deployment', 'metrics-server');
const containerIn = (cluster) => deploymentIn(cluster).spec.template.spec.containers[0];

test('it is off unless asked for', () => {
  expect(addonsOf(on()).names).toContain('metrics-server');
  expect(addonsOf({}).names).not.toContain('metrics-server');
  expect(addonsOf(on({}, { enabled: false })).names).not.toContain('metrics-server');
});

test('it needs nothing of AWS', () => {
  expect(filledIn(planOf(on()).masters.aws)).toEqual(filledIn(planOf({}).masters.aws));
});

test('it calls each kubelet by the address in its certificate, and trusts the authority that signed it', () => {
  const { masters, workers } = planOf(on({ workers: [{ name: 'general' }] }));
  const { args } = containerIn(on());
  expect(args).toContain('--kubelet-preferred-address-types=InternalIP');
  expect(args).toContain('--kubelet-certificate-authority=/var/run/secrets/kubernetes.io/serviceaccount/ca.crt');
  expect(args.join(' ')).not.toContain('insecure');

  const controllerManager = flagsOf(masters, 'kube-controller-manager');
  expect(textAt(masters, controllerManager['root-ca-file'])).toBe('<kubeseed:authority-certificate:cluster>');
  expect(textAt(masters, controllerManager['cluster-signing-cert-file'])).toBe('<kubeseed:authority-signer:cluster>');
  expect(documentAt(workers[0], '/var/lib/kubelet/config.yaml').serverTLSBootstrap).toBe(true);
  expect(masters.leaves['kubelet/server']).toMatchObject({
    authority: 'cluster',
    names: [expect.stringContaining('slot-address')],
  });
});

test('the API server is led to the port that it listens on', () => {
  const { object } = addonsOf(on());
  const { name } = object('APIService', 'v1beta1.metrics.k8s.io').spec.service;
  const { selector, ports } = object('Service', name).spec;
  const { metadata, spec } = object('Deployment', 'metrics-server').spec.template;
  expect(metadata.labels).toMatchObject(selector);
  expect(ports).toMatchObject([{ port: 443, targetPort: spec.containers[0].ports[0].name }]);
  expect(spec.containers[0].args).toContain(`--secure-port=${spec.containers[0].ports[0].containerPort}`);
});

test("the API server verifies it by its Service's name", () => {
  const { object } = addonsOf(on());
  const { service, caBundle, insecureSkipTLSVerify } = object('APIService', 'v1beta1.metrics.k8s.io').spec;
  const leaf = planOf(on()).masters.addons.find(({ name }) => name === 'metrics-server').leaves['metrics-server'];
  expect(leaf.names).toEqual([`${service.name}.${service.namespace}.svc`]);
  expect([caBundle, insecureSkipTLSVerify]).toEqual([`authority-certificate-base64 ${leaf.authority}`, false]);

  const { containers, volumes } = object('Deployment', 'metrics-server').spec.template.spec;
  expect(object('Secret', volumes[0].secret.secretName).stringData['tls.crt']).toBe('leaf-certificate metrics-server');
  expect(containers[0].args).toContain(`--tls-cert-file=${containers[0].volumeMounts[0].mountPath}/tls.crt`);
});

test('it needs no worker, and has no more pods than there are masters', () => {
  expect(placesOf(deploymentIn(on()))).toEqual(['masters', 'apiServers', 'workers']);
  expect([1, 3, 5].map((count) => deploymentIn(on({ masters: { count } })).spec.replicas)).toEqual([1, 2, 2]);
});

test("it follows the cluster's version, the user's registry and the user's flags", () => {
  expect(containerIn(on({ kubernetesVersion: '1.33.4' })).image).toMatch(/:v0\.8\./);
  const more = { artifacts: { imageRegistry: 'example.com/m' } };
  const { image, args } = containerIn(on(more, { flags: { 'metric-resolution': '60s' } }));
  expect(image).toMatch(/^example\.com\/m\/metrics-server\/metrics-server:v0\.9\./);
  expect(args.filter((arg) => arg.includes('resolution'))).toEqual(['--metric-resolution=60s']);
});

const noTokens = { 'kubelet.yaml': { authentication: { webhook: { enabled: false } } } };

expectFindings([
  ['the switch alone gives no finding', on({ workers: [{ name: 'general' }] })],
  ['it needs no cloud controller', on({ cloudController: { enabled: false } })],
  [
    'verification cannot be turned off',
    on({}, { flags: { 'kubelet-insecure-tls': 'true' } }),
    {},
    /^error flag-refused: metrics-server --kubelet-insecure-tls cannot be set/,
  ],
  [
    'a kubelet that takes no tokens is a warning',
    on({ kubelet: { configFile: 'kubelet.yaml' } }),
    noTokens,
    /^warning setting-doubtful: .*refuses the token of metrics-server/,
  ],
  ['but only with the switch', { kubelet: { configFile: 'kubelet.yaml' } }, noTokens],
]);
