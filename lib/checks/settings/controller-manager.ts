import { parseCidr } from '../../spec/cidr';
import { absence } from './names';
import { between, excludes, oneOf, type Relation, type Rules } from './rule';

/**
 * The controllers without which no kubelet gets its certificate, so that no node joins. Each is listed under both its
 * names.
 */
const VITAL_CONTROLLERS = [
  ['certificatesigningrequest-approving-controller', 'csrapproving'],
  ['certificatesigningrequest-signing-controller', 'csrsigning'],
];

const controllers: Relation = (settings) => {
  const { release } = settings;
  const known = release.names.controllers ?? [];
  const listed = settings.list('controllers');
  for (const name of listed.map((one) => one.replace(/^-/, '')).filter((one) => one !== '*' && !known.includes(one))) {
    const subject = `The controller ${name} in ${settings.program} --controllers`;
    const [code, message] = absence(subject, name, { known }, release);
    settings.say(code, settings.given('controllers')?.key, message);
  }
  for (const names of VITAL_CONTROLLERS) {
    // The first mention of a controller decides.
    const mention = listed.find((one) => names.includes(one.replace(/^-/, '')));
    if (mention?.startsWith('-'))
      settings.report(
        'setting-breaks-boot',
        'controllers',
        `has ${mention}, so no kubelet would get its certificate. Take it out`,
      );
  }
};

const nodeMask: Relation = (settings, { spec }) => {
  const prefix = parseCidr(spec.network.podCidr)?.prefix ?? NaN;
  if (!settings.isOn('allocate-node-cidrs')) return;
  for (const name of ['node-cidr-mask-size', 'node-cidr-mask-size-ipv4'].filter((one) => settings.isSet(one))) {
    const rest = `takes ${prefix} to 32, to cut network.podCidr ${spec.network.podCidr} into the nodes' ranges`;
    if (settings.number(name) < prefix) settings.conflict(name, rest);
    if (settings.number(name) > 32) settings.report('setting-doubtful', name, rest);
  }
  if (settings.isSet('node-cidr-mask-size-ipv6'))
    settings.conflict('node-cidr-mask-size-ipv6', 'needs an IPv6 range of pods, and the cluster has none. Remove it');
  if (settings.isSet('node-cidr-mask-size') && settings.isSet('node-cidr-mask-size-ipv4'))
    settings.conflict('node-cidr-mask-size-ipv4', 'cannot be used together with --node-cidr-mask-size. Remove one');
};

export const controllerManager: Rules = {
  values: {
    'attach-detach-reconcile-sync-period': between('1s'),
    'cidr-allocator-type': oneOf('RangeAllocator'),
    'cloud-provider': oneOf('', 'external'),
    'concurrent-service-endpoint-syncs': between(1, 50),
    'max-endpoints-per-slice': between(1, 1000),
    'mirroring-concurrent-service-endpoint-syncs': between(1, 50),
    'mirroring-max-endpoints-per-subset': between(1, 1000),
  },
  relations: [excludes('cluster-signing-cert-file', /^cluster-signing-.+-(cert|key)-file$/), controllers, nodeMask],
};
