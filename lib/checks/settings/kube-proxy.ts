import ipaddr from 'ipaddr.js';
import { isIP } from 'node:net';
import { between, each, listens, oneOf, oneOff, type Relation, type Rules, takes } from './rule';

/** ipaddr.js also takes short and hexadecimal addresses, which Go does not. */
const isRange = (text: string) => /^\d+(\.\d+){3}\/|:/.test(text) && ipaddr.isValidCIDR(text);
const address = takes('an IP address, with or without a port', (value) => {
  const [, host = value, port = '1'] = /^(?:\[(.*)\]|([\d.]+)):(\d+)$/.exec(value)?.filter(Boolean) ?? [];
  return value === '' || (isIP(host) && Number(port) <= 65_535);
});

const syncPeriods: Relation = (settings) => {
  const mode = settings.text('proxy-mode') === 'ipvs' ? 'ipvs' : 'iptables';
  const [least, usual] = [`${mode}-min-sync-period`, `${mode}-sync-period`];
  if (settings.number(least) > (settings.number(usual) || NaN))
    settings.conflict([least, usual], `cannot be longer than ${settings.describe(usual)}. Change one of them`);
};

const localTraffic: Relation = (settings) => {
  const needed = { BridgeInterface: 'pod-bridge-interface', InterfaceNamePrefix: 'pod-interface-name-prefix' };
  for (const [mode, name] of Object.entries(needed)) {
    if (settings.text('detect-local-mode') === mode && settings.text(name) === '')
      settings.conflict('detect-local-mode', `is ${mode}, which needs --${name}. Add it`);
  }
};

const files: Relation = (settings) => {
  for (const name of ['config', 'kubeconfig'].filter((one) => settings.isSet(one)))
    settings.report('file-not-mounted', name, 'names a file, but its pod mounts none of yours. Give flags instead');
};

export const kubeProxy: Rules = {
  values: {
    'detect-local-mode': oneOf('', 'ClusterCIDR', 'NodeCIDR', 'BridgeInterface', 'InterfaceNamePrefix'),
    'healthz-bind-address': address,
    'iptables-masquerade-bit': between(0, 31),
    'metrics-bind-address': address,
    'nodeport-addresses': takes(
      'primary, or ranges such as 10.0.0.0/16',
      (value) => /^(primary)?$/.test(value) || value.split(',').every(isRange),
    ),
    'oom-score-adj': between(-1000, 1000),
    'proxy-mode': oneOf('', 'iptables', 'ipvs', 'nftables'),
    'ipvs-exclude-cidrs': each(takes('ranges such as 10.0.0.0/16', isRange)),
    ...Object.fromEntries(
      [
        'max-per-core',
        'min',
        'tcp-timeout-close-wait',
        'tcp-timeout-established',
        'udp-timeout',
        'udp-timeout-stream',
      ].map((name) => [`conntrack-${name}`, between(0)]),
    ),
  },
  relations: [
    syncPeriods,
    localTraffic,
    files,
    oneOff('cleanup', 'init-only'),
    listens('healthz-bind-address'),
    listens('metrics-bind-address'),
  ],
};
