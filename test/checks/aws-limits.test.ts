import { expectFindings } from '../support/projects';

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const group = (options) => ({ workers: [{ name: 'a', ...options }] });
const labels = (count) => Object.fromEntries(times(count, (n) => [`label-${n}`, 'a']));
const longKey = (length) => `${'a'.repeat(40)}.com/`.padEnd(length, 'b');
const ranges = (count) => ({ endpoint: { allowedCidrs: times(count, (n) => `192.168.${n}.0/24`) } });
const admins = (count) => ({
  authentication: { adminPrincipals: times(count, (n) => `arn:aws:iam::111122223333:role/PlatformAdmin${n}`) },
});
const secrets = (count) => ({
  files: times(count, (n) => ({
    path: `/opt/${n}`,
    secretArn: `arn:aws:secretsmanager:eu-west-1:111122223333:secret:${'s'.repeat(50)}${n}`,
  })),
});

describe('a worker group', () => {
  expectFindings([
    ['may have labels for 50 tags', group({ labels: labels(44) }), {}],
    [
      'has no room for a taint beside them',
      group({ labels: labels(44), taints: ['a=b:NoSchedule'] }),
      {},
      /error limit-exceeded: The group a has 51 tags.*Each label/,
    ],
    ["may have a label that fills a tag's key", group({ labels: { [longKey(82)]: 'a' } }), {}],
    ['may have no longer one', group({ labels: { [longKey(83)]: 'a' } }), {}, /limit-exceeded: .* 129 characters/],
  ]);
});

describe('a cluster', () => {
  expectFindings([
    ["may fill the endpoint's security group", ranges(57), {}],
    ['is warned of one rule more', ranges(58), {}, /warning quota-exceeded: .* 61 rules.*rules per security group/],
    ['may acknowledge a quota that was raised', { ...ranges(58), acknowledge: ['quota-exceeded'] }, {}],
    ['may have 30 admins', admins(30), {}],
    ['is warned that 45 overflow the trust policy', admins(45), {}, /quota-exceeded: The admin role's trust policy/],
    ['may have 200 secrets', secrets(200), {}],
    ['is warned that 300 need too many policies', secrets(300), {}, /quota-exceeded: .* 11 managed policies/],
    [
      'has no room in user data for any URL',
      { proxy: { url: `http://proxy.example.com/${'a'.repeat(13_000)}` } },
      {},
      /limit-exceeded: .*user data/,
    ],
    [
      'has no more groups than fit in a stack',
      { workers: times(61, (n) => ({ name: `a${n}` })) },
      {},
      /limit-exceeded: There are 61 worker groups/,
    ],
  ]);
});
