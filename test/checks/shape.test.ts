import { expectFindings } from '../support/projects';

const subnets = (...zones) => zones.map((zone, n) => ({ id: `subnet-${n}`, zone: `eu-west-1${zone}` }));
const existing = (network, rest = {}) => [
  { network: { vpcId: 'vpc-1', vpcCidr: '172.16.0.0/12', subnets: subnets('a', 'b', 'c'), ...network }, ...rest },
  {},
];

describe('the network', () => {
  expectFindings([
    [
      'keeps pods out of the VPC',
      'network: { podCidr: 10.0.0.0/8 }',
      {},
      /ranges-overlap: .*10.0.0.0\/8 .*10.0.0.0\/16/,
    ],
    ['keeps Services out of the pods', 'network: { serviceCidr: 100.100.0.0/16 }', {}, /ranges-overlap/],
    ['may have ranges that only touch', 'network: { podCidr: 10.1.0.0/16, serviceCidr: 10.2.0.0/16 }', {}],
    ['has ranges that start at their start', 'network: { vpcCidr: 10.0.0.1/16 }', {}, /Write 10.0.0.0\/16/],
    ['has room for its subnets', 'network: { vpcCidr: 10.0.0.0/24 }', {}, /between \/16 and \/22/],
    ['has IPv4 ranges', 'network: { podCidr: "fd00::/48" }', {}, /an IPv4 range/],
    ['may exist already', ...existing({})],
    ['that exists needs its subnets', ...existing({ subnets: undefined }), /needs network.subnets/],
    ['that exists needs its range', ...existing({ vpcCidr: undefined }), /needs network.vpcCidr/],
    ['that is new takes no subnets', { network: { subnets: subnets('a') } }, {}, /no network.vpcId/],
    ['has three zones for three masters', ...existing({ subnets: subnets('a', 'b') }), /zones-too-few/],
    ['has three zones for five', 'masters: { count: 5, zones: [eu-west-1a, eu-west-1b, eu-west-1c] }', {}],
    ['has one zone for one', ...existing({ subnets: subnets('a') }, { masters: { count: 1 } })],
    ['has one subnet in a zone', ...existing({ subnets: subnets('a', 'b', 'c', 'c') }), /stands twice/],
    [
      "has a subnet in each of the masters' zones",
      ...existing({}, { masters: { count: 1, zones: ['eu-west-1d'] } }),
      /no private subnet in eu-west-1d/,
    ],
    [
      'has public subnets for a public endpoint',
      ...existing({}, { endpoint: { public: true, allowedCidrs: ['203.0.113.0/24'] } }),
      /needs public subnets/,
    ],
  ]);
});

describe('the machines', () => {
  const ARM_IMAGE = '/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-arm64';
  expectFindings([
    ['are odd in number', 'masters: { count: 4 }', {}, /masters-even/],
    [
      'fit their image',
      { masters: { image: ARM_IMAGE } },
      {},
      /architecture-mismatch: .*arm64, but m7i.large is amd64/,
    ],
    ['on Graviton fit an arm64 image', { masters: { image: ARM_IMAGE, instanceType: 'c7gn.large' } }, {}],
    [
      'with a GPU are not taken for Graviton',
      { workers: [{ name: 'gpu', image: ARM_IMAGE, instanceType: 'g4dn.xlarge' }] },
      {},
      /architecture-mismatch/,
    ],
    ['with an AMI ID are checked at deploy', 'masters: { image: ami-0123abcd }', {}, /notice not-checked/],
    [
      'fit their downloads',
      { artifacts: { runc: { url: 'https://example.com/runc.arm64', sha256: '0'.repeat(64) } } },
      {},
      /download of runc is for arm64/,
    ],
    [
      'of two architectures need two downloads',
      { apiServers: { instanceType: 'm7g.large' }, artifacts: { runc: { sha256: '0'.repeat(64) } } },
      {},
      /artifacts.runc.arm64/,
    ],
    ['are on Nitro', 'masters: { instanceType: m4.large }', {}, /instance-type-unfit/],
    ['have a size that can be', 'workers: [{ name: a, min: 3, max: 2 }]', {}, /max is less than min/],
    ['have a name each', 'workers: [{ name: a }, { name: a }]', {}, /name a is taken/],
    [
      'have labels that kubelet takes',
      'workers: [{ name: a, labels: { team: "blue and green" } }]',
      {},
      /labels.team must be up to 63/,
    ],
    ['are not ahead of the masters', 'workers: [{ name: a, kubernetesVersion: 1.35.7 }]', {}, /version-skew/],
  ]);
});
