import { parseEcrRegistry } from '../../lib/spec/image-reference';
import { addonsOf } from '../support/addons';
import { documentAt, expectFindings, planOf, pod } from '../support/projects';

const reservedOn = (node) => {
  const { kubeReserved, systemReserved } = documentAt(node, '/var/lib/kubelet/config.yaml');
  return [kubeReserved, systemReserved].map((one) => one && `${one.cpu} ${one.memory}`);
};

describe('reservations', () => {
  test.each([
    ['t3.micro', ['25m 128Mi', '75m 192Mi'], ['25m 128Mi', '25m 64Mi']],
    ['m7i.large', ['50m 512Mi', '150m 768Mi'], ['50m 512Mi', '50m 256Mi']],
    ['c7i.xlarge', ['100m 1024Mi', '300m 1536Mi'], ['100m 1024Mi', '100m 512Mi']],
    ['r7i.48xlarge', ['200m 2048Mi', '600m 3072Mi'], ['200m 2048Mi', '200m 1024Mi']],
    ['m7i.metal-24xl', ['200m 2048Mi', '600m 3072Mi'], ['200m 2048Mi', '200m 1024Mi']],
  ])('follow the size of %s, and are larger beside etcd', (instanceType, onMaster, onWorker) => {
    const { masters, workers } = planOf({ masters: { instanceType }, workers: [{ name: 'general', instanceType }] });
    expect([reservedOn(masters), reservedOn(workers[0])]).toEqual([onMaster, onWorker]);
  });

  test("give way to any of the user's, in a file or as a flag", () => {
    const file = { 'kubelet.yaml': { kubeReserved: { cpu: '1', memory: '1Gi' } } };
    expect(reservedOn(planOf({ kubelet: { configFile: 'kubelet.yaml' } }, file).masters)).toEqual(['1 1Gi', undefined]);
    const flags = { '--system-reserved': 'memory=1Gi' };
    expect(reservedOn(planOf({ kubelet: { flags } }).masters)).toEqual([undefined, undefined]);
  });
});

test.each([
  ['dkr.ecr.eu-west-1.amazonaws.com', 'eu-west-1'],
  ['dkr-ecr.eu-west-1.on.aws', 'eu-west-1'],
  ['dkr.ecr-fips.us-east-1.amazonaws.com', 'us-east-1'],
  ['dkr-ecr-fips.us-east-1.on.aws', 'us-east-1'],
  ['dkr.ecr.cn-north-1.amazonaws.com.cn', 'cn-north-1'],
  ['dkr-ecr.cn-north-1.on.amazonwebservices.com.cn', 'cn-north-1'],
])('kubelet and the deploy both know %s for ECR', (suffix, region) => {
  const [{ matchImages }] = documentAt(planOf().masters, '/etc/kubernetes/credential-providers.yaml').providers;
  expect(matchImages).toContain(`*.${suffix.replace(region, '*')}`);
  expect(parseEcrRegistry(`111122223333.${suffix}`)).toEqual({ account: '111122223333', region });
});

test("kube-proxy's mode is named, and can be changed", () => {
  const modeWith = (flags) => {
    const { spec } = addonsOf({ addons: { kubeProxy: { flags } } }).object('DaemonSet', 'kube-proxy');
    return spec.template.spec.containers[0].args.filter((flag) => flag.startsWith('--proxy-mode'));
  };
  expect([modeWith({}), modeWith({ 'proxy-mode': 'nftables' })]).toEqual([
    ['--proxy-mode=iptables'],
    ['--proxy-mode=nftables'],
  ]);
});

expectFindings(
  [21362, 21363, 21364].map((containerPort) => [
    `a static pod cannot have port ${containerPort}, which IAM login takes`,
    'staticPods: [pod.yaml]',
    { 'pod.yaml': pod({}, { ports: [{ containerPort }] }) },
    new RegExp(`port-conflict: .*${containerPort}`),
  ]),
);
