import { vcpuQuotaOf } from '../../lib/cli/preflight/quotas';
import { zones } from '../support/account';
import { cases, IN_VPC, workers } from '../support/preflight';

const standard = (vcpus) => ({ quotas: { 'L-1216C47A': vcpus } });
const ours = (slot, tags = {}, cluster = 'demo') => ({
  type: 'm7i.large',
  tags: { Name: `${cluster}-${slot}`, [`kubernetes.io/cluster/${cluster}`]: 'owned', ...tags },
});
const MASTERS = [0, 1, 2].map((index) => ours(`master-${index}`));
const worker = (group) => ours(group, { 'kubeseed/worker-group': group });

cases('vcpus', [
  ['may fill the quota', { ...standard(10), instances: [{ type: 't3.xlarge' }] }, /^passed: .* 6 .* use 4, of 10\.$/],
  [
    'are refused one above it, with the request to make',
    { ...standard(9), instances: [{ type: 't3.large' }, { type: 'c5.large', state: 'pending' }] },
    /^refused: .* --region eu-west-1 --service-code ec2 --quota-code L-1216C47A --desired-value 10$/,
  ],
  [
    'of instances that are stopped, or that count elsewhere, are left out',
    {
      ...standard(6),
      instances: [
        { type: 'm5.large', state: 'stopped' },
        { type: 'm5.large', lifecycle: 'spot' },
        { type: 'm5.large', lifecycle: 'capacity-block' },
        { type: 'm5.large', tenancy: 'host' },
        { type: 'inf2.xlarge' },
      ],
    },
    /^passed: .* others use 0,/,
  ],
  [
    'of a cluster that is deployed count once, at the size that it has grown to',
    {
      ...standard(14),
      cluster: { apiServers: {}, ...workers({ max: 3 }) },
      instances: [...MASTERS, ours('api-server'), worker('w0'), worker('w0')],
    },
    /^passed: .* needs 12 vCPUs and others use 0,/,
  ],
  [
    'of a cluster that is deployed count at their new type',
    { ...standard(11), cluster: { masters: { instanceType: 'm7i.xlarge' } }, instances: MASTERS },
    /^refused: .* needs 12 vCPUs and others use 0,/,
  ],
  [
    'of another cluster, of an autoscaler and of a group that goes count as others',
    { instances: [ours('master-0', {}, 'prod'), ours('karpenter'), worker('gone'), worker('master-1')] },
    /^passed: .* needs 6 vCPUs and others use 8,/,
  ],
  [
    'of unused reservations count, unless the cluster can run in them',
    {
      reservations: [
        { instanceType: 'c5.xlarge', availableInstanceCount: 2 },
        { instanceType: 'm7i.large', availableInstanceCount: 3 },
        { instanceType: 'c5.large', availableInstanceCount: 1, ownerId: '444455556666' },
        { instanceType: 'c5.large', availableInstanceCount: 1, state: 'expired' },
        { instanceType: 'c5.large', availableInstanceCount: 1, reservationType: 'capacity-block' },
      ],
    },
    /^passed: .* others use 8,/,
  ],
  [
    'count towards the quota of their class and market',
    {
      instances: [{ type: 'c5.xlarge', lifecycle: 'spot' }],
      cluster: workers(
        { spot: true },
        { instanceType: 'g6.xlarge' },
        { instanceType: 'g6.xlarge', spot: true, min: 0, max: 2 },
      ),
    },
    /^passed: Standard on-demand: .* needs 6 vCPUs and others use 0,/,
    /^refused: Standard spot: .* needs 2 vCPUs and others use 4, of 5\. .* L-34B43A08/,
    /^refused: G and VT on-demand: .* needs 4 .* of 0\. .* L-DB2E81BA/,
    /^warning: G and VT spot: .* needs 0 .* At max it needs 8, .* L-3819A6DF --desired-value 8$/,
  ],
  [
    'of a type or a quota that is not known are not checked',
    { offerings: { 'm9z.large': [] }, cluster: workers({ instanceType: 'mac1.metal' }, { instanceType: 'm9z.large' }) },
    /^not-checked: w0: no vCPU quota is known for mac1.metal/,
    /^not-checked: Standard on-demand: .* m9z.large/,
  ],
  [
    "are not judged by the default if the account's own quota may not be read",
    { denied: ['servicequotas:GetServiceQuota'] },
    /^not-checked: .* servicequotas:GetServiceQuota/,
  ],
]);

test('a series counts towards its own quota, not that of its first letter', () => {
  const types = ['im4gn', 'is4gen', 'inf2', 'dl1', 'hpc7g', 'trn1', 'gr6', 'vt1', 'u-6tb1', 'u7i-12tb', 'x2idn'];
  expect(types.map((type) => vcpuQuotaOf(`${type}.large`).name.replace(' on-demand', '')).join()).toBe(
    'Standard,Standard,Inf,DL,HPC,Trn,G and VT,G and VT,High Memory,High Memory,X',
  );
});

const addresses = (count) => Array.from({ length: count }, (_, index) => ({ publicIp: `192.0.2.${index}` }));
const DEPLOYED = { 'kubeseed-demo': ['vpc-1', '192.0.2.0', '192.0.2.1', '192.0.2.2'] };

cases('elastic-ips', [
  ['are refused one above the quota', { addresses: addresses(3) }, /^refused: .* L-0263D0A3 --desired-value 6$/],
  [
    'are as many as the NAT gateways',
    { addresses: addresses(4), cluster: { network: { natGateways: 1 } } },
    /^passed: .* need 1 and others hold 4, of 5/,
  ],
  [
    'are no more than the zones',
    { cluster: { network: { natGateways: 3 }, masters: { count: 1, zones: zones('ab') } } },
    /^passed: .* need 2 /,
  ],
  [
    "count once if they are the cluster's own, which needs no more even above the quota",
    { addresses: addresses(7), stacks: DEPLOYED },
    /^passed: .* need 3 and others hold 4, of 5/,
  ],
  [
    "do not count if they are a service's, or from the account's own range",
    {
      addresses: [
        { publicIp: '192.0.2.1', serviceManaged: 'alb' },
        { publicIp: '192.0.2.2', publicIpv4Pool: 'ipv4pool-ec2-1' },
      ],
    },
    /^passed: .* others hold 0,/,
  ],
  ['are not needed in an existing VPC', { addresses: addresses(5), cluster: IN_VPC }, /^passed: .* needs no Elastic/],
  [
    "are not checked if the cluster's own cannot be told",
    { denied: ['cloudformation:ListStackResources'] },
    /^not-checked: .* cloudformation:ListStackResources/,
  ],
]);

cases('vcpus', [
  [
    "of a spot group's base count as on-demand ones",
    { quotas: { 'L-1216C47A': 64, 'L-34B43A08': 64 }, cluster: workers({ spot: true, min: 3, onDemandBase: 1 }) },
    /^passed: Standard on-demand: the cluster needs 8 /,
    /^passed: Standard spot: the cluster needs 4 /,
  ],
]);
