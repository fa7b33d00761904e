import { expectFindings } from '../support/projects';

const ROLE = 'arn:aws:iam::111122223333:role/Nodes';
const ZONES = ['eu-west-1a', 'eu-west-1b', 'eu-west-1c'];
const SUBNET = { id: 'subnet-9', zone: ZONES[0] };
const network = {
  vpcId: 'vpc-1',
  vpcCidr: '10.0.0.0/16',
  subnets: ZONES.map((zone, n) => ({ id: `subnet-${n}`, zone })),
};
const group = (options, cluster) => ({ ...cluster, workers: [{ name: 'general', ...options }] });
const rows = (...list) => expectFindings(list.map(([name, cluster, finding]) => [name, cluster, {}, finding]));

describe('capacity', () =>
  rows(
    [
      'spot with a base and several types passes',
      group({ spot: true, max: 5, onDemandBase: 2, instanceTypes: ['m7g.large', 'm6g.large'] }),
    ],
    ['a base needs spot', group({ onDemandBase: 1 }), /onDemandBase is for a group on spot capacity/],
    ['so does rebalancing', group({ capacityRebalance: true }), /capacityRebalance is for a group on spot capacity/],
    ['a base has to fit', group({ spot: true, onDemandBase: 2 }), /onDemandBase is more than max, 1/],
    ['one type and several conflict', group({ instanceType: 'm7i.large', instanceTypes: ['m7i.large'] }), /Keep one/],
    ['there has to be a type', group({ instanceTypes: [] }), /has 0 types/],
    ['a type stands once', group({ instanceTypes: ['m7i.large', 'm7i.large'] }), /stands twice/],
    [
      'types have one architecture',
      group({ instanceTypes: ['m7i.large', 'm7g.large'] }),
      /m7g.large is arm64, but m7i.large is amd64/,
    ],
    [
      'cluster-autoscaler wants one size',
      group({ instanceTypes: ['m7i.large', 'm7i.xlarge'] }, { addons: { clusterAutoscaler: { enabled: true } } }),
      /^warning .* m7i.xlarge is not the size of m7i.large/,
    ],
    [
      'reservations have to fit on every type',
      group({ instanceTypes: ['m7i.4xlarge', 'm7i.large'], kubelet: { flags: { 'kube-reserved': 'cpu=3' } } }),
      /2 CPUs of m7i.large/,
    ],
    ['a surge is a share', group({ surgePercent: 101 }), /surgePercent must be <= 100/],
  ));

describe('placement', () =>
  rows(
    ["a zone of the cluster's passes", group({ zones: [ZONES[0]] }, { network })],
    [
      'another is refused',
      group({ zones: ['eu-west-1d'] }, { network }),
      /no private subnet in eu-west-1d. Choose among eu-west-1a/,
    ],
    [
      'also in a new VPC',
      group({ zones: ['eu-west-1d'] }, { masters: { zones: ZONES } }),
      /no private subnet in eu-west-1d/,
    ],
    [
      'where the zones are not named, the deploy checks',
      group({ zones: [ZONES[0]] }),
      /^notice .* is checked at deploy/,
    ],
    ['no zone is refused', group({ zones: [] }), /zones is empty/],
    ['subnets need an existing VPC', group({ subnets: [SUBNET] }), /are for an existing VPC/],
    ['a subnet stands once', group({ subnets: [SUBNET, SUBNET] }, { network }), /subnet-9 stands twice/],
    ['and in the region', group({ subnets: [{ ...SUBNET, zone: 'us-east-1a' }] }, { network }), /not in the region of/],
    [
      'zones and subnets conflict',
      group({ zones: [ZONES[0]], subnets: [SUBNET] }, { network }),
      /has zones and subnets/,
    ],
  ));

describe('roles', () =>
  rows(
    ['a role implies ownRole', group({ roleArn: ROLE, ownRole: false }), /Remove ownRole: false/],
    [
      'two groups cannot have one',
      { workers: ['a', 'b'].map((name) => ({ name, roleArn: ROLE })) },
      /is the role of a too/,
    ],
    [
      'nor can it be mapped to someone else',
      group({ roleArn: ROLE }, { authentication: { mapRoles: [{ roleArn: ROLE, username: 'ops' }] } }),
      /is in authentication.mapRoles too/,
    ],
    [
      "an instance profile's ARN is none",
      group({ roleArn: ROLE.replace('role', 'instance-profile') }),
      /must be a role's ARN/,
    ],
  ));

describe("a group's kubelet", () =>
  rows(
    ['has its flags judged', group({ kubelet: { flags: { 'max-pod': '9' } } }), /flag-unknown: .*max-pod/],
    ['cannot change what the boot needs', group({ kubelet: { flags: { 'node-ip': '1.2.3.4' } } }), /flag-refused/],
    [
      'needs a hash for its download',
      group({ kubelet: { url: 'https://example.com/kubelet' } }),
      /kubelet needs sha256/,
    ],
    [
      'is warned of a folder that the EBS driver does not know',
      group({ kubelet: { flags: { 'root-dir': '/data/kubelet' } } }, { addons: { ebsCsi: { enabled: true } } }),
      /^warning .* one root-dir for all nodes/,
    ],
  ));

describe('the whole cluster', () =>
  rows(
    ['takes ordinary tags', { tags: { 'Cost centre': 'r+d/42', Name: '' } }],
    ...['aws:a', 'kubernetes.io/cluster/demo', 'ebs.csi.aws.com/cluster-name', 'kubeseed/worker-group', 'a&b'].map(
      (key) => [`refuses the tag ${key}`, { tags: { [key]: 'a' } }, /A name in tags must be/],
    ),
    [
      'leaves room for its own tags',
      { tags: Object.fromEntries(Array.from({ length: 49 }, (_, n) => [`t${n}`, 'a'])) },
      /A master's group has 51 tags/,
    ],
    [
      'refuses an alias for a key',
      { encryptionKeyArn: 'arn:aws:kms:eu-west-1:111122223333:alias/a' },
      /not that of an alias/,
    ],
    [
      'refuses a label that kubelet may not set',
      { masters: { labels: { 'node-role.kubernetes.io/a': '' } } },
      /node-role.kubernetes.io\/a/,
    ],
    [
      "needs a zone's ID for a record",
      { endpoint: { dnsRecord: { name: 'a.example.com', hostedZoneId: 'example.com' } } },
      /hosted zone's ID/,
    ],
  ));
