import { DescribeAvailabilityZonesCommand, EC2Client, paginateDescribeSubnets } from '@aws-sdk/client-ec2';
import type { ClusterSpec } from '../../spec/cluster-spec';
import { type Account, collect } from './account';
import { passed, refused, type Verdict } from './verdict';

/** How many zones a new VPC takes unless `masters.zones` names them, however few masters there are. */
export const DEFAULT_ZONE_COUNT = 3;

interface Zones {
  readonly verdict: Verdict;
  /** The zones of the private subnets, unless they are refused. */
  readonly names?: string[];
}

export function checkZones(account: Account, spec: ClusterSpec): Promise<Zones> {
  const client = new EC2Client(account.settings);
  if (spec.network.vpcId !== undefined) return existingSubnets(client, account, spec);
  return spec.masters.zones ? namedZones(client, account, spec.masters.zones) : firstZones(client, account);
}

function accepted(names: string[]): Zones {
  return { names, verdict: passed(`The cluster is in ${names.join(', ')}.`) };
}

/** Follows Fn::GetAZs, which gives no Local Zone, and only the zones with a default subnet if any has one. */
async function firstZones(client: EC2Client, { region }: Account): Promise<Zones> {
  const all = await zoneNames(client, 'availability-zone');
  const defaults = await subnetsWith(client, 'default-for-az', ['true']);
  const withDefault = all.filter((name) => defaults.some(({ AvailabilityZone }) => AvailabilityZone === name));
  const given = withDefault.length > 0 ? withDefault : all;
  if (given.length >= DEFAULT_ZONE_COUNT) return accepted(given.slice(0, DEFAULT_ZONE_COUNT));

  const cause =
    given.length < all.length
      ? `CloudFormation sees only those with a default subnet: ${given.join(', ')}`
      : `this account has ${all.length} in ${region}`;
  const wayOut =
    all.length >= DEFAULT_ZONE_COUNT
      ? `Set masters.zones to three of ${all.join(', ')}.`
      : `Choose another region, or set masters.zones to [${all.join(', ')}] and masters.count to 1.`;
  return { verdict: refused(`A new VPC takes three zones, but ${cause}. ${wayOut}`) };
}

async function namedZones(client: EC2Client, { region }: Account, names: string[]): Promise<Zones> {
  const all = await zoneNames(client);
  const missing = names.filter((name) => !all.includes(name));
  if (missing.length === 0) return accepted(names);
  const cause = `masters.zones has ${missing.join(', ')}, which this account lacks in ${region}`;
  return { verdict: refused(`${cause}. Check --region, or choose from ${all.join(', ')}.`) };
}

/** Synth makes no look-up, so it has taken the file's word for each subnet's zone. */
async function existingSubnets(client: EC2Client, { region }: Account, { network }: ClusterSpec): Promise<Zones> {
  const { vpcId = '', subnets = [], publicSubnets = [] } = network;
  const found = await subnetsWith(client, 'vpc-id', [vpcId]);
  const faults = [...subnets, ...publicSubnets].flatMap(({ id, zone }) => {
    const actual = found.find(({ SubnetId }) => SubnetId === id)?.AvailabilityZone;
    if (actual === undefined) return `${vpcId} has no ${id} in ${region}.`;
    return actual === zone ? [] : `${id} is in ${actual}, not ${zone}.`;
  });
  if (faults.length === 0) return accepted(subnets.map(({ zone }) => zone));
  return { verdict: refused(`${faults.join(' ')} Check --region, or correct network.`) };
}

async function zoneNames(client: EC2Client, type?: string): Promise<string[]> {
  const Filters = type ? [{ Name: 'zone-type', Values: [type] }] : undefined;
  const { AvailabilityZones = [] } = await client.send(new DescribeAvailabilityZonesCommand({ Filters }));
  return AvailabilityZones.flatMap(({ ZoneName }) => ZoneName ?? []).sort();
}

function subnetsWith(client: EC2Client, Name: string, Values: string[]) {
  return collect(paginateDescribeSubnets({ client }, { Filters: [{ Name, Values }] }), (page) => page.Subnets);
}
