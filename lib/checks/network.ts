import type { ClusterSpec } from '../spec/cluster-spec';
import { selectWithKeys } from '../spec/data';
import type { Findings, Key } from '../spec/findings';
import { ZONES } from '../spec/formats';
import { isDeployTime } from '../spec/placeholders';
import { checkRanges, checkSecondaryRanges } from './ranges';

/** The zones in which a VPC has subnets. */
export interface GivenVpc {
  readonly zones: readonly string[];
  readonly publicZones: readonly string[];
  /** The VPC's secondary ranges that hold no node. */
  readonly unusedRanges?: readonly string[];
  /** On its first pass, a CDK look-up gives dummy values, which are not worth judging. */
  readonly isPendingLookup?: boolean;
}

/** `vpc` describes a VPC that was passed as a CDK object. */
export function checkNetwork(spec: ClusterSpec, findings: Findings, vpc?: GivenVpc): void {
  if (vpc?.isPendingLookup) return;
  const { network, masters } = spec;
  const isNew = !vpc && network.vpcId === undefined;
  checkRanges(spec, findings, isNew);
  checkSecondaryRanges(spec, findings, isNew, vpc?.unusedRanges);
  checkRegion(spec, findings);

  const given = spec.given.network ?? {};
  const unused = (['vpcId', 'subnets', 'publicSubnets', 'natGateways'] as const).filter(
    (name) => given[name] !== undefined && (vpc !== undefined || isNew === (name !== 'natGateways')),
  );
  for (const name of unused) {
    const cause = vpc
      ? 'vpc is given too'
      : isNew
        ? 'there is no network.vpcId'
        : 'network.vpcId names an existing VPC';
    findings.report(
      'keys-conflict',
      ['network', name],
      `network.${name} has no effect, because ${cause}. Drop it, or set the other.`,
    );
  }

  if (vpc) {
    checkZones(spec, vpc, ['vpc'], findings);
  } else if (isNew) {
    if (masters.zones) checkZones(spec, { zones: masters.zones, publicZones: masters.zones }, [], findings);
  } else {
    for (const name of (['vpcCidr', 'subnets'] as const).filter((one) => !given[one])) {
      findings.report(
        'key-missing',
        ['network', 'vpcId'],
        `An existing VPC is not looked up, so it needs network.${name} too.`,
      );
    }
    const [zones = [], publicZones = []] = [network.subnets, network.publicSubnets].map((list) =>
      list?.map(({ zone }) => zone),
    );
    if (network.subnets) checkZones(spec, { zones, publicZones }, ['network', 'subnets'], findings);
  }
}

/** A VPC lies in one region, whose name starts the name of each of its zones. */
export function checkRegion(spec: ClusterSpec, findings: Findings): void {
  const zones = ZONES.flatMap((path) => selectWithKeys(spec, path))
    .map(([zone, key]) => ({ zone: String(zone), key, region: /^[a-z-]+\d+/.exec(String(zone))?.[0] }))
    .filter(({ region }) => region);
  const shareOf = ({ region }: (typeof zones)[number]) => zones.filter((one) => one.region === region).length;
  const [usual] = zones.toSorted((a, b) => shareOf(b) - shareOf(a));
  for (const { zone, key } of zones.filter(({ region }) => region !== usual?.region)) {
    const message = `${zone} is not in the region of ${usual?.zone}, but a cluster lies in one. Choose zones of one region.`;
    findings.report('subnets-unfit', key, message);
  }
}

/** `source` is the option that the subnets come from. */
function checkZones({ masters, endpoint }: ClusterSpec, available: GivenVpc, source: Key, findings: Findings): void {
  const { count, zones = available.zones } = masters;
  const key = masters.zones ? ['masters', 'zones'] : source;
  const unfit = (message: string, at = key) => findings.report('subnets-unfit', at, message);

  for (const zone of zones.filter((one) => !available.zones.includes(one) && !isDeployTime(one))) {
    unfit(`There is no private subnet in ${zone}. Add one, or choose another zone.`);
  }
  for (const list of [zones, available.zones, available.publicZones]) {
    const twice = list.find((zone, index) => list.indexOf(zone) !== index);
    if (twice) unfit(`The zone ${twice} stands twice, but a load balancer takes one subnet in each. Give it once.`);
  }
  if (endpoint.public && available.publicZones.length === 0) {
    unfit('A public endpoint needs public subnets. Give network.publicSubnets, or a vpc that has some.', [
      'endpoint',
      'public',
    ]);
  }

  const distinct = new Set(zones).size;
  if (distinct === 0 || distinct > 7) {
    unfit(`The masters have ${distinct} zones. Give 1 to 7.`);
  } else if (distinct < Math.min(count, 3)) {
    findings.report(
      'zones-too-few',
      key,
      `${count} masters in ${distinct === 1 ? 'one zone' : 'two zones'} lose quorum when a single zone fails. Give three zones.`,
    );
  }
}
