import { EC2Client } from '@aws-sdk/client-ec2';
import { zonesOffering } from '../../aws/offerings';
import { placementOf } from '../../plan/placement';
import { type Placement, shortfallOf, typesOf } from '../../protocol/placement';
import type { ClusterSpec } from '../../spec/cluster-spec';
import type { Account } from './account';
import { groupsIn } from './groups';
import { notChecked, passed, refused, type Verdict, warning } from './verdict';

export async function checkInstanceTypes(account: Account, spec: ClusterSpec, zones?: string[]): Promise<Verdict[]> {
  if (!zones) return [notChecked('The zones have to be settled first.')];
  const client = new EC2Client(account.settings);
  const offerings = new Map<string, string[]>();
  const verdicts: Verdict[] = [];
  for (const { name, machine, zones: wanted, subnets } of groupsIn(spec)) {
    const absent = wanted?.find((zone) => !zones.includes(zone));
    if (absent) {
      verdicts.push(
        refused(`${name}: the cluster has no subnet in ${absent}. Choose zones among ${zones.join(', ')}.`),
      );
      continue;
    }
    const placement = placementOf(spec, machine, subnets?.map(({ zone }) => zone) ?? wanted ?? zones);
    for (const type of typesOf(placement))
      offerings.set(type, offerings.get(type) ?? (await zonesOffering(client, type)));
    verdicts.push(
      judge(name, placement, [...new Set(typesOf(placement).flatMap((type) => offerings.get(type) ?? []))]),
    );
  }
  return verdicts;
}

function judge(group: string, placement: Placement, offering: string[]): Verdict {
  const shortfall = shortfallOf(placement, offering);
  if (!shortfall)
    return passed(`${group}: ${typesOf(placement).join(' or ')} is offered in ${placement.Zones.join(', ')}.`);

  const wayOut =
    offering.length > 0
      ? `Choose another instanceType, or for a new cluster zones among ${offering.join(', ')}.`
      : 'No zone of the region offers it, so choose another instanceType.';
  if (shortfall.isFatal) return refused(`${group}: ${shortfall.cause}. ${wayOut}`);
  const effect = shortfall.isNowhere ? 'can never launch a node' : 'will have no nodes there';
  return warning(`${group}: ${shortfall.cause}, so the group ${effect}. ${wayOut}`);
}
