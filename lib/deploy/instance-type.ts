import { isDeepStrictEqual } from 'node:util';
import { type Placement, shortfallOf, typesOf } from '../protocol/placement';
import type { Request } from './custom-resource';
import type { Services } from './services';

/** Refuses an instance type that cannot be launched. A roll would find that out only after it had ended a node. */
export async function guardInstanceType(request: Request, { fleet, sources }: Services): Promise<void> {
  // The templates of 0.1.0 have no placement. An upgrade comes from one, and its rollback goes to one.
  const before = request.OldResourceProperties?.Placement as Placement | undefined;
  const after = request.ResourceProperties.Placement as Placement | undefined;
  if (!after || isDeepStrictEqual(before, after)) return;
  if (request.RequestType === 'Update' && (await fleet.stackStatus(request.StackId)).includes('ROLLBACK')) return;

  const offering = await Promise.all(typesOf(after).map((type) => sources.zonesOffering(type, after.Zones)));
  const shortfall = shortfallOf(after, offering.flat());
  if (!shortfall) return;
  // A group that may be empty can still have nodes, which a new type rolls.
  const isNewType = before !== undefined && !isDeepStrictEqual(typesOf(before), typesOf(after));
  if (shortfall.isFatal || (isNewType && shortfall.isNowhere)) {
    const wayOut = 'Choose another instanceType; kubeseed preflight lists the zones that offer this one.';
    throw new Error(`Refused; none of these nodes was touched. ${shortfall.cause}. ${wayOut}`);
  }
  console.warn(`${shortfall.cause}, so this group will have no nodes there.`);
}
