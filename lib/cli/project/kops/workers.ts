/** The instance groups with the role Node. */
import type { SubnetOptions } from '../../../spec/options';
import type { Import } from './context';
import { nameOf } from './documents';
import { Section } from './draft';
import type { Group } from './groups';
import { importKubelet } from './kubelet';
import { importLabel, importMachine } from './machines';
import { carrySubnet, subnetsOf } from './network';
import { type Setting, textsOf } from './setting';

/** The size of a group that gives none, in kops. */
const USUAL_SIZE = 2;

export function importWorkers(context: Import): void {
  const { spec: cluster, groups, draft, target } = context;
  for (const group of groups.filter(({ kind }) => kind === 'workers')) {
    const { object, spec, name } = group;
    const section = new Section({ name }, `workers[${name}].`);
    if (name !== nameOf(object))
      object.get('metadata.name').carry(section.keyOf('name'), `The group is now called ${name}.`);

    importSize(spec, section);
    importCapacity(spec, section);
    importMachine(group, section, context);
    importPlacement(group, section, context);
    for (const label of spec.get('nodeLabels').fields) importLabel(label, section, target);
    section.copyList(spec.get('taints'), 'taints');
    importSecurityGroup(spec, section);
    const surge = spec.get('rollingUpdate.maxSurge');
    importSurge(surge.isSet ? surge : cluster.get('rollingUpdate.maxSurge'), section);
    importKubelet(spec.get('kubelet'), section, name, context);
    importMirrors([spec, cluster], section);
    spec
      .get('externalLoadBalancers')
      .leave('not supported', 'In code, give a target group the WorkerGroup as a target.');
    draft.add('workers', section.options);
  }
}

function importSize(spec: Setting, section: Section): void {
  const [min, max] = [spec.get('minSize'), spec.get('maxSize')];
  section.set('min', Math.min(USUAL_SIZE, max.integer ?? USUAL_SIZE));
  section.copy(min, 'min', 'integer');
  if (max.integer === 0)
    max.leave('not supported', 'A group may have one node at least. Remove a group that should have none.');
  else section.copy(max, 'max', 'integer');
}

function importCapacity(spec: Setting, section: Section): void {
  const [policy, price] = [spec.get('mixedInstancesPolicy'), spec.get('maxPrice')];
  section.copyList(policy.get('instances'), 'instanceTypes');
  if (section.get('instanceTypes'))
    spec.get('machineType').leave('obsolete', 'mixedInstancesPolicy.instances takes its place.');

  const share = policy.get('onDemandAboveBase');
  const isSpot = policy.isSet ? share.integer === 0 : price.isSet;
  if (!isSpot) {
    const isOnDemand = (share.integer ?? 100) === 100;
    for (const setting of [
      share,
      policy.get('onDemandBase'),
      policy.get('spotAllocationStrategy'),
      spec.get('capacityRebalance'),
      price,
    ]) {
      if (isOnDemand) setting.leave('obsolete', 'The group has no spot instances.');
      else
        setting.leave(
          'not supported',
          'Above its base, a group is all spot or all on-demand. This one is now on-demand.',
        );
    }
    return;
  }
  price.carry(section.keyOf('spot'), 'The highest price is now the on-demand one.');
  section.set('spot', true, share);
  section.copy(policy.get('onDemandBase'), 'onDemandBase', 'integer');
  section.copy(spec.get('capacityRebalance'), 'capacityRebalance', 'boolean');
}

/** A group keeps its zones. In an existing VPC it also keeps private subnets that are not the cluster's. */
function importPlacement(group: Group, section: Section, { spec, draft }: Import): void {
  const subnets = subnetsOf(spec, group);
  const ofCluster = (draft.get('network.subnets') ?? []) as SubnetOptions[];
  const areExisting = spec.get('networkID').isSet && subnets.every(({ id, zone, isPublic }) => id && zone && !isPublic);
  const areOwn = areExisting && subnets.some(({ id }) => !ofCluster.some((one) => one.id === id));
  const option = areOwn ? 'subnets' : 'zones';

  for (const { setting, id, zone, isPublic } of subnets) {
    if (!zone) continue;
    const named = group.spec.get('subnets').items.find(({ text }) => text === setting.get('name').text);
    named?.carry(
      section.keyOf(option),
      isPublic ? 'Its nodes move from a public subnet to a private one in that zone.' : undefined,
    );
    section.add(option, areOwn ? { id, zone } : zone);
    if (areOwn) carrySubnet(setting, section.keyOf(option));
  }
  group.spec.get('subnets').leave('not supported', 'The Cluster has no subnet of this name.');
}

function importSecurityGroup(spec: Setting, section: Section): void {
  const [first, ...others] = [spec.get('securityGroupOverride'), ...spec.get('additionalSecurityGroups').items].filter(
    ({ text }) => text,
  );
  if (first) section.copy(first, 'securityGroupId');
  for (const other of others) other.leave('not supported', 'A group takes one security group of yours.');
}

function importSurge(surge: Setting, section: Section): void {
  const max = Number(section.get('max') ?? section.get('min'));
  const percent =
    surge.integer === undefined ? Number(/^(\d+)%$/.exec(surge.text ?? '')?.[1]) : (100 * surge.integer) / max;
  if (percent === 0) surge.leave('already the default', 'A roll replaces one node at a time.');
  // A roll rounds the share up to whole nodes.
  else if (percent > 0) section.set('surgePercent', Math.min(100, Math.max(1, Math.floor(percent))), surge);
}

/** The first owner that names a registry decides its mirrors. */
function importMirrors(owners: Setting[], section: Section): void {
  const registries = owners.flatMap((owner) => owner.get('containerd.registryMirrors').fields);
  for (const registry of registries.filter((one) => one === registries.find(({ name }) => name === one.name))) {
    if (registry.name === '*') registry.leave('not supported', 'A mirror is for one registry. Name each.');
    else if (registry.items.length > 0)
      section.add('containerd.mirrors', { registry: registry.name, urls: textsOf(registry) }, ...registry.items);
  }
}
