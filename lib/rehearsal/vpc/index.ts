/** What the stacks' security groups and routes let each instance and load balancer do. */
import type { Ec2, Instance } from '../aws/ec2';
import type { Policy } from '../machine/firewall';
import type { Stack } from '../stack/stack';
import { Resources } from './resources';
import { endpointsFor, reachesOutside } from './routes';
import { DEFAULT_GROUP, type Member, permitsOf } from './security-groups';

export function networkPolicies(stacks: ReadonlyMap<string, Stack>, ec2: Ec2): Policy[] {
  const resources = new Resources(stacks);
  const balancers = resources
    .all('LoadBalancer')
    .map(({ address = '', Scheme, Subnets = [], SecurityGroups = [] }) => ({
      address,
      isInternal: Scheme === 'internal',
      groups: SecurityGroups,
      // A balancer's address here is one of the mocks'. To a rule for a range, it is in its subnet.
      range: resources.one('Subnet', Subnets[0])?.CidrBlock,
    }));
  const instances = ec2.instances.map((instance) => ({ instance, ...memberOf(instance, resources) }));
  const members = [...balancers, ...instances];
  const internal = balancers.filter(({ isInternal }) => isInternal).map(({ address }) => address);

  const routesOf = ({ subnetId, hasPublicAddress }: Instance) =>
    reachesOutside(resources, subnetId, hasPublicAddress)
      ? undefined
      : [...internal, ...endpointsFor(resources, subnetId)];
  return [
    ...balancers.map((one) => ({ address: one.address, ...permitsOf(one, members, resources) })),
    ...instances.map((one) => ({
      address: one.address,
      ...permitsOf(one, members, resources),
      routes: routesOf(one.instance),
    })),
  ];
}

function memberOf({ address, subnetId, interfaceId, groupIds }: Instance, resources: Resources): Member {
  const groups = resources.one('NetworkInterface', interfaceId)?.GroupSet ?? groupIds ?? [];
  return {
    address,
    groups: groups.length > 0 ? groups : [DEFAULT_GROUP],
    range: resources.one('Subnet', subnetId) && `${address}/32`,
  };
}
