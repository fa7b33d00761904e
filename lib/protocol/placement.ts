/** Where one kind of machine is launched. */
export interface Placement {
  readonly InstanceType: string;
  /** Other instance types of the group. A zone that offers any of them is good enough. */
  readonly OtherTypes?: readonly string[];
  readonly Zones: readonly string[];
  /**
   * Which of the zones have to offer the type. A master cannot leave its zone, Auto Scaling moves a group's launch on
   * to another, and a group that may be empty launches nothing in a deploy.
   */
  readonly Needs: 'all' | 'any' | 'none';
}

export function typesOf({ InstanceType, OtherTypes = [] }: Placement): string[] {
  return [InstanceType, ...OtherTypes];
}

/** Why too few zones offer one of the types, or undefined if enough do. */
export function shortfallOf(placement: Placement, offering: readonly string[]) {
  const { InstanceType, OtherTypes, Zones, Needs } = placement;
  const lacking = Zones.filter((zone) => !offering.includes(zone));
  if (lacking.length === 0) return undefined;
  const isNowhere = lacking.length === Zones.length;
  const subject = OtherTypes ? `None of ${typesOf(placement).join(', ')} is` : `${InstanceType} is not`;
  return {
    cause: `${subject} offered in ${lacking.join(', ')}`,
    isNowhere,
    isFatal: Needs === 'all' || (Needs === 'any' && isNowhere),
  };
}
