import { withAddonListing } from '../../lib/plan/addons/listing';
import { stringify } from 'yaml';
import { INVALID_OBJECTS, object, VALID_OBJECTS, workload } from '../support/object-cases';
import { expectFindings, findingsOf, planOf, pod, textAt } from '../support/projects';

const adding = (objects, cluster = {}) => [
  { ...cluster, addons: { manifests: ['extra.yaml'], ...cluster.addons } },
  { 'extra.yaml': objects.map((one) => stringify(one, { version: '1.1' })).join('---\n') },
];
const judged = (...args) => findingsOf(...args).filter((finding) => !finding.includes('secret-in-assembly'));

test.each(INVALID_OBJECTS)('an add-on is refused with "%s": %j', (words, one) => {
  const errors = judged(...adding([one])).filter((finding) => /^error object-invalid: .* in extra.yaml/.test(finding));
  expect(errors).toContainEqual(expect.stringContaining(words));
});

test.each(VALID_OBJECTS.map((one) => [one]))('an add-on is accepted: %j', (one) => {
  expect(judged(...adding([one]))).toEqual([]);
});

describe('an API version', () => {
  const candidate = [object('coordination.k8s.io/v1beta1', 'LeaseCandidate')];
  const switched = (value) => ({ apiServer: { flags: { 'runtime-config': value } } });
  const later = { kubernetesVersion: '1.36.3' };
  const deviceClass = [object('resource.k8s.io/v1', 'DeviceClass')];
  expectFindings([
    ['may be turned on', ...adding(candidate, switched('coordination.k8s.io/v1beta1=true'))],
    ['may be turned on with its stage', ...adding(candidate, switched('api/beta=true'))],
    ['is not turned on with another stage', ...adding(candidate, switched('api/alpha=true')), /turned off/],
    ['of a custom resource is left alone', ...adding([object('gateway.networking.k8s.io/v1', 'Gateway', { a: 1 })])],
    ['is served by one release', ...adding(deviceClass)],
    ['and not by the one before', ...adding(deviceClass, { kubernetesVersion: '1.33.4' }), /error .*1.33 serves no/],
    [
      'may be new in a release that was not run',
      ...adding([object('admissionregistration.k8s.io/v1', 'MutatingAdmissionPolicy')], later),
      /^warning .*unless it is new/,
    ],
    ['may have new fields there', ...adding([workload('Deployment', { novelty: 1 })], later), /^warning .*novelty/],
    ['stays removed there', ...adding([object('batch/v1beta1', 'CronJob')], later), /^error .*Use batch\/v1/],
    ['has its kinds spelled right there', ...adding([object('v1', 'Configmap')], later), /^error .*ConfigMap/],
  ]);
});

describe('an object', () => {
  const [map, namespace] = [(metadata) => object('v1', 'ConfigMap', {}, metadata), object('v1', 'Namespace')];
  expectFindings([
    ['should not stand twice', ...adding([map(), map({ namespace: 'default' })]), /warning .*in extra.yaml already/],
    ['may have a namesake elsewhere', ...adding([map(), map({ namespace: 'web' }), namespace])],
    ['should not be one of ours', ...adding([map({ name: 'coredns', namespace: 'kube-system' })]), /our own objects/],
    ['should have its namespace', ...adding([map({ namespace: 'web' })]), /warning .*which no add-on creates/],
    [
      'may take its address from a range of its own',
      ...adding([
        object('networking.k8s.io/v1', 'ServiceCIDR', { spec: { cidrs: ['10.96.0.0/24'] } }),
        object('v1', 'Service', { spec: { clusterIP: '10.96.0.10', ports: [{ port: 80 }] } }),
      ]),
    ],
    ['of a custom kind has labels of text', ...adding([object('a.b/v1', 'C', {}, { labels: { d: 1 } })]), /Quote it/],
  ]);
});

describe('another pod network', () => {
  const volumes = [{ name: 'cni', hostPath: { path: '/etc/cni/net.d' } }];
  const template = { metadata: { labels: { app: 'web' } }, spec: pod({ volumes }).spec };
  const plugin = (name) => [workload('DaemonSet', { template }, { name })];
  expectFindings([
    ['is warned of beside Flannel', ...adding(plugin('net')), /warning .*addons.podNetwork: none/],
    ['may come by an operator', ...adding([workload('Deployment', {}, { name: 'tigera-operator' })]), /podNetwork/],
    ['is welcome without Flannel', ...adding(plugin('net'), { addons: { podNetwork: 'none', podNetworkPorts: [] } })],
    ['is not a plugin that adds to ours', ...adding(plugin('kube-multus-ds'))],
  ]);
});

test.each(['1.33.4', '1.34.3'])("our own objects pass as a user's would on %s", (kubernetesVersion) => {
  const { masters } = planOf({ kubernetesVersion, workers: [{ name: 'a' }] });
  const paths = [`/etc/kubeseed/addons/${kubernetesVersion}.yaml`, '/etc/kubeseed/objects.yaml'];
  const files = { a: paths.map((path) => textAt({ files: withAddonListing(masters) }, path)).join('---\n') };
  const findings = judged({ kubernetesVersion, addons: { manifests: ['a'] } }, files);
  expect(findings).toHaveLength(files.a.split('---\n').length);
  expect(findings.filter((finding) => !finding.includes('stands in our own objects'))).toEqual([]);
});
