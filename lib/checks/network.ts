import { addressAt, overlaps, parseCidr } from '../spec/cidr';
import type { ClusterSpec } from '../spec/cluster-spec';
import { type Findings, type Key, keyed } from '../spec/findings';
import { isDeployTime } from '../spec/placeholders';

/** The zones in which a VPC has subnets. */
export interface GivenVpc {
  readonly zones: readonly string[];
  readonly publicZones: readonly string[];
  /** The secondary ranges that were found on it, and that hold no node. */
  readonly unusedRanges?: readonly string[];
  /** A look-up's first pass gives stand-ins, which are not worth judging. */
  readonly isPendingLookup?: boolean;
}

type RangeName = 'vpcCidr' | 'podCidr' | 'serviceCidr';

/** The prefix lengths that each range may have. */
const SIZES: Record<RangeName, [number, number, string]> = {
  vpcCidr: [16, 22, 'AWS allows no larger VPC, and a smaller one has no room for its subnets'],
  podCidr: [8, 24, 'each node takes a /24 of it'],
  serviceCidr: [12, 28, 'the API server allocates from it'],
};

/** `vpc` describes a VPC that was passed as a CDK object. */
export function checkNetwork(spec: ClusterSpec, findings: Findings, vpc?: GivenVpc): void {
  if (vpc?.isPendingLookup) return;
  const { network, masters } = spec;
  const isNew = !vpc && network.vpcId === undefined;
  checkRanges(spec, findings, isNew);
  checkSecondaryRanges(spec, findings, isNew, vpc?.unusedRanges);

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

function checkRanges({ network, given }: ClusterSpec, findings: Findings, isNewVpc: boolean): void {
  const names = Object.keys(SIZES) as RangeName[];
  names.forEach((name, index) => {
    const [cidr, key, [largest, smallest, reason]] = [network[name], ['network', name], SIZES[name]];
    const range = parseCidr(cidr);
    if (isDeployTime(cidr) && name === 'vpcCidr') {
      if (isNewVpc)
        findings.report('value-invalid', key, "A new VPC's range cannot be a CDK token. Give the range itself.");
      else
        findings.report(
          'not-checked',
          key,
          "The VPC's range is only known at deploy, so it is not checked for overlaps.",
        );
    }
    if (!range) return;

    const start = `${addressAt(cidr, 0)}/${range.prefix}`;
    if (start !== cidr)
      findings.report(
        'value-invalid',
        key,
        `network.${name} ${cidr} does not start at its first address. Write ${start}.`,
      );
    if ((isNewVpc || name !== 'vpcCidr') && (range.prefix < largest || range.prefix > smallest)) {
      findings.report(
        'value-invalid',
        key,
        `network.${name} ${cidr} must be between /${largest} and /${smallest}: ${reason}.`,
      );
    }
    for (const other of names.slice(0, index).filter((one) => overlaps(cidr, network[one]))) {
      const message = `network.${name} ${cidr} overlaps network.${other} ${network[other]}. Move one of them.`;
      findings.report('ranges-overlap', given.network?.[name] ? key : ['network', other], message);
    }
  });
}

function checkSecondaryRanges(
  { network }: ClusterSpec,
  findings: Findings,
  isNewVpc: boolean,
  unused: readonly string[] = [],
): void {
  if (isNewVpc && network.secondaryCidrs?.length) {
    const message =
      'network.secondaryCidrs describes an existing VPC, but there is no network.vpcId. Drop it, or set the other.';
    findings.report('keys-conflict', ['network', 'secondaryCidrs'], message);
    return;
  }
  for (const [cidr, key] of keyed(network.secondaryCidrs, 'network', 'secondaryCidrs')) {
    if (isDeployTime(cidr))
      findings.report('not-checked', key, 'The range is only known at deploy, so it is not checked for overlaps.');
    for (const name of (['podCidr', 'serviceCidr'] as const).filter((one) => overlaps(cidr, network[one]))) {
      const overlap = `network.${name} ${network[name]} overlaps the VPC's range ${cidr}`;
      // A cluster can live with that, and one that exists cannot move its ranges.
      if (unused.includes(cidr))
        findings.report(
          'range-hidden',
          ['network', name],
          `${overlap}, so the cluster may not reach what is there. In a new cluster, move it.`,
        );
      else findings.report('ranges-overlap', key, `${overlap}. Move network.${name}.`);
    }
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
