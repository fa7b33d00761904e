/** Where one kind of machine is launched. */
export interface Placement {
  readonly InstanceType: string;
  readonly Zones: readonly string[];
  /**
   * Which of the zones have to offer the type. A master cannot leave its zone, Auto Scaling moves a group's launch on
   * to another, and a group that may be empty launches nothing in a deploy.
   */
  readonly Needs: 'all' | 'any' | 'none';
}

/** What the zones that offer the type leave wanting, if anything. */
export function shortfallOf({ InstanceType, Zones, Needs }: Placement, offering: readonly string[]) {
  const lacking = Zones.filter((zone) => !offering.includes(zone));
  if (lacking.length === 0) return undefined;
  const isNowhere = lacking.length === Zones.length;
  return {
    cause: `${InstanceType} is not offered in ${lacking.join(', ')}`,
    isNowhere,
    isFatal: Needs === 'all' || (Needs === 'any' && isNowhere),
  };
}
