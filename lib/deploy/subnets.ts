import type { SubnetsProperties } from '../protocol/resources';

/** The ID of the subnet in each zone that a group asks for. */
export function subnetsByZone({ Zones, Subnets }: SubnetsProperties): Record<string, string> {
  const idIn = (zone: string) => {
    const subnet = Subnets.find(({ Zone }) => Zone === zone);
    if (subnet) return subnet.Id;
    const choices = Subnets.map(({ Zone }) => Zone).join(', ');
    throw new Error(`The cluster has no private subnet in ${zone}. Choose the group's zones among ${choices}.`);
  };
  return Object.fromEntries(Zones.map((zone) => [zone, idIn(zone)]));
}
