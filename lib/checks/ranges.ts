import { addressAt, overlaps, parseCidr } from '../spec/cidr';
import type { ClusterSpec } from '../spec/cluster-spec';
import { type Findings, keyed } from '../spec/findings';
import { isDeployTime } from '../spec/placeholders';

type RangeName = 'vpcCidr' | 'podCidr' | 'serviceCidr';

/** The prefix lengths that each range may have. */
const SIZES: Record<RangeName, [number, number, string]> = {
  vpcCidr: [16, 22, 'AWS allows no larger VPC, and a smaller one has no room for its subnets'],
  podCidr: [8, 28, 'each node takes a part of it'],
  serviceCidr: [12, 28, 'the API server allocates from it'],
};

/** Addresses with a meaning of their own, which no range may cover. */
const SPECIAL: Record<string, string> = {
  '169.254.169.0/24': 'where a node reaches the metadata service, DNS and the time',
  '127.0.0.0/8': "which is each node's own loopback",
  '0.0.0.0/8': 'which stands for no address',
  '224.0.0.0/4': 'which is for multicast',
};
const LINK_LOCAL = '169.254.0.0/16';

export function checkRanges({ network, given }: ClusterSpec, findings: Findings, isNewVpc: boolean): void {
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
    checkSpecial(name, cidr, findings);
    for (const other of names.slice(0, index).filter((one) => overlaps(cidr, network[one]))) {
      const message = `network.${name} ${cidr} overlaps network.${other} ${network[other]}. Move one of them.`;
      findings.report('ranges-overlap', given.network?.[name] ? key : ['network', other], message);
    }
  });
}

function checkSpecial(name: RangeName, cidr: string, findings: Findings): void {
  const key = ['network', name];
  const wayOut = 'Take a range from 10.0.0.0/8, 100.64.0.0/10, 172.16.0.0/12 or 192.168.0.0/16.';
  const [range, meaning] = Object.entries(SPECIAL).find(([special]) => overlaps(cidr, special)) ?? [];
  if (range) {
    findings.report('range-unfit', key, `network.${name} ${cidr} overlaps ${range}, ${meaning}. ${wayOut}`);
  } else if (overlaps(cidr, LINK_LOCAL)) {
    // AWS refuses such a VPC, and Kubernetes such an endpoint. A Service's address never leaves its node.
    const message = `network.${name} ${cidr} is link-local, which is not meant to be routed. ${wayOut}`;
    findings.report(name === 'serviceCidr' ? 'setting-doubtful' : 'range-unfit', key, message);
  }
}

export function checkSecondaryRanges(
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
      // A cluster can live with an overlap where no node is, and a cluster that exists cannot move its ranges.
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
