/** The VPC, the ranges of pods and Services, the API's endpoint and the proxy. */
import { addressAt, parseCidr } from '../../../spec/cidr';
import type { Import } from './context';
import type { Group } from './groups';
import { type Setting, textsOf } from './setting';

/** kops derives the same ranges from it as our defaults are. */
const USUAL_RANGE = '100.64.0.0/10';

export interface Subnet {
  readonly setting: Setting;
  readonly id?: string;
  readonly zone?: string;
  readonly isPublic: boolean;
}

export function importNetwork(context: Import): void {
  importVpc(context);
  importRanges(context);
  importEndpoint(context);
  importProxy(context);
}

/** The subnets that a group names, or all of the cluster's. */
export function subnetsOf(spec: Setting, group?: Group): Subnet[] {
  const named = group && textsOf(group.spec.get('subnets'));
  return spec
    .get('subnets')
    .items.filter((setting) => named?.some((name) => name === setting.get('name').text) ?? true)
    .map((setting) => ({
      setting,
      id: setting.get('id').text,
      zone: setting.get('zone').text,
      isPublic: /^(Public|Utility)$/.test(setting.get('type').text ?? 'Public'),
    }));
}

function importVpc({ spec, groups, draft }: Import): void {
  draft.copy(spec.get('networkCIDR'), 'network.vpcCidr');
  draft.copy(spec.get('networkID'), 'network.vpcId');
  // The masters take the zones in their order.
  const ofMasters = groups.filter(({ kind }) => kind === 'masters').flatMap((group) => subnetsOf(spec, group));
  const subnets = [...ofMasters, ...subnetsOf(spec)];

  if (!spec.get('networkID').text) {
    for (const { setting, zone } of subnets) {
      if (zone) draft.add('masters.zones', zone, setting.get('zone'));
      setting.leave('obsolete', 'A new VPC gets a private and a public subnet in each zone, with NAT gateways.');
    }
    spec.get('additionalNetworkCIDRs').leave('not supported', 'A new VPC has one range.');
    return;
  }

  draft.copyList(spec.get('additionalNetworkCIDRs'), 'network.secondaryCidrs');
  const chosen = new Set<string>();
  for (const { setting, id, zone, isPublic } of subnets) {
    const option = isPublic ? 'network.publicSubnets' : 'network.subnets';
    if (!id || !zone) {
      setting.leave(
        'not supported',
        `kops has created this subnet, and will delete it. Name one of yours in ${option}.`,
      );
    } else if (!chosen.has(`${option} ${zone}`)) {
      chosen.add(`${option} ${zone}`);
      draft.add(option, { id, zone });
      carrySubnet(setting, option);
    }
  }
}

export function carrySubnet(subnet: Setting, option: string): void {
  for (const name of ['id', 'zone', 'type', 'name']) subnet.get(name).carry(option);
  subnet.leave('obsolete', 'An existing subnet is used as it is.');
}

function importRanges({ spec, draft }: Import): void {
  const whole = spec.get('nonMasqueradeCIDR');
  const range = whole.text === undefined ? undefined : parseCidr(whole.text);
  const explicit = {
    podCidr: [spec.get('podCIDR'), spec.get('kubeControllerManager.clusterCIDR'), spec.get('kubeProxy.clusterCIDR')],
    serviceCidr: [spec.get('serviceClusterIPRange'), spec.get('kubeAPIServer.serviceClusterIPRange')],
    clusterDomain: [spec.get('clusterDNSDomain'), spec.get('kubelet.clusterDomain'), spec.get('kubeDNS.domain')],
  };
  if (whole.text === USUAL_RANGE) {
    whole.leave('already the default', 'Pods get 100.96.0.0/11 and Services 100.64.0.0/13, as kops would give them.');
  } else if (whole.text && range && !spec.get('networking.amazonvpc').isSet) {
    // As kops divides it: the upper half for pods, and the first eighth for Services.
    draft.set('network.podCidr', `${addressAt(whole.text, range.size / 2)}/${range.prefix + 1}`, whole);
    draft.set('network.serviceCidr', `${addressAt(whole.text, 0)}/${range.prefix + 3}`);
  } else {
    whole.leave('not supported', 'Pods get IPv4 addresses from network.podCidr, outside the VPC.');
  }
  for (const [option, settings] of Object.entries(explicit)) {
    const first = settings.find(({ text }) => text);
    if (first) draft.set(`network.${option}`, first.text, ...settings.filter(({ text }) => text === first.text));
  }
}

function importEndpoint({ spec, draft }: Import): void {
  const [balancer, dns] = [spec.get('api.loadBalancer'), spec.get('api.dns')];
  const type = balancer.get('type');
  if (type.text === 'Public') draft.set('endpoint.public', true, type);
  if (type.text === 'Internal') type.leave('already the default', 'The endpoint is internal.');
  // Without a load balancer, the API was reached at the masters' own addresses.
  if (!balancer.isSet && dns.isSet && subnetsOf(spec).every(({ isPublic }) => isPublic))
    draft.set('endpoint.public', true, dns);
  dns.leave('obsolete', 'The API is always behind a load balancer.');
  if (balancer.get('class').text === 'Network')
    balancer.get('class').leave('already the default', 'It is a network load balancer.');
  balancer.leave(
    'not supported',
    'The endpoint is a network load balancer that passes TLS through, and has no such setting.',
  );

  for (const range of spec.get('kubernetesApiAccess').items) {
    if (range.text && parseCidr(range.text)) draft.add('endpoint.allowedCidrs', range.text, range);
    else range.leave('not supported', 'Only IPv4 ranges can be allowed.');
  }

  const name = spec.get('masterPublicName');
  const note = 'It is in the serving certificate. Add endpoint.dnsRecord once the old cluster has given the name up.';
  if (name.text) name.carry('endpoint.extraNames', note);
  if (name.text) draft.add('endpoint.extraNames', name.text);
  draft.copyList(spec.get('additionalSans'), 'endpoint.extraNames');
}

function importProxy({ spec, draft }: Import): void {
  const [host, port, excludes] = [
    spec.get('egressProxy.httpProxy.host'),
    spec.get('egressProxy.httpProxy.port'),
    spec.get('egressProxy.excludes'),
  ];
  if (!host.text) return;
  const url = /^https?:\/\//.test(host.text) ? host.text : `http://${host.text}`;
  draft.set('proxy.url', port.text ? `${url}:${port.text}` : url, host, port);
  const direct = excludes.text?.split(',').flatMap((one) => one.trim() || []);
  if (direct) draft.set('proxy.noProxy', direct, excludes);
}
