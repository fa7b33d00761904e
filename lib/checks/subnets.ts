import type { Findings, Key } from '../spec/findings';
import type { ClusterOptions } from '../spec/options';

/** The zones in which the cluster has subnets. */
export interface Zones {
  readonly zones: readonly string[];
  readonly publicZones: readonly string[];
}

/** Whether a VPC's subnets can hold the masters and the load balancers. `key` is the option that they come from. */
export function checkSubnets(
  { masters, endpoint }: ClusterOptions,
  available: Zones,
  key: Key,
  findings: Findings,
): void {
  const { count = 3, zones = available.zones } = masters ?? {};
  const zonesKey = masters?.zones ? ['masters', 'zones'] : key;

  for (const zone of zones.filter((one) => !available.zones.includes(one))) {
    findings.report(
      'subnets-unfit',
      zonesKey,
      `There is no private subnet in ${zone}. Add one, or choose another zone.`,
    );
  }
  for (const list of [zones, available.zones, available.publicZones]) {
    const twice = list.find((zone, index) => list.indexOf(zone) !== index);
    if (twice) findings.report('subnets-unfit', zonesKey, `The zone ${twice} stands twice. Give each zone once.`);
  }
  if (zones.length === 0) {
    findings.report('subnets-unfit', zonesKey, 'The masters have no zone. Give at least one.');
  } else if (new Set(zones).size < Math.min(count, 3)) {
    const message = `${count} masters in ${new Set(zones).size} zone(s) lose quorum with a single zone. Give three zones.`;
    findings.report('zones-too-few', zonesKey, message);
  }
  if (endpoint?.public && available.publicZones.length === 0) {
    const message = 'A public endpoint needs public subnets. Give network.publicSubnets, or a vpc that has some.';
    findings.report('subnets-unfit', ['endpoint', 'public'], message);
  }
}
