import type { ClusterSpec, WorkerSpec } from '../spec/cluster-spec';
import { type Findings, formatKey, type Key, keyed } from '../spec/findings';
import { isDeployTime } from '../spec/placeholders';
import type { GivenVpc } from './network';

/**
 * Checks that a group's own zones or subnets are in the cluster's VPC. `vpc` describes a VPC that was passed as a CDK
 * object.
 */
export function checkWorkerSubnets(
  spec: ClusterSpec,
  group: WorkerSpec,
  key: Key,
  findings: Findings,
  vpc?: GivenVpc,
): void {
  const { zones, subnets } = group;
  if (zones && subnets) findings.report('keys-conflict', key, `${formatKey(key)} has zones and subnets. Keep one.`);
  for (const [name, list] of Object.entries({ zones, subnets: subnets?.map(({ id }) => id) })) {
    const at = [...key, name];
    const twice = list?.find((item, index) => list.indexOf(item) !== index);
    if (list?.length === 0)
      findings.report('subnets-unfit', at, `${formatKey(at)} is empty. Name some, or remove the key.`);
    if (twice) findings.report('subnets-unfit', at, `${twice} stands twice. Give it once.`);
  }
  if (subnets && !vpc && spec.network.vpcId === undefined) {
    const at = [...key, 'subnets'];
    findings.report(
      'subnets-unfit',
      at,
      `${formatKey(at)} are for an existing VPC, but the cluster makes its own. Give zones.`,
    );
  }

  if (vpc?.isPendingLookup) return;
  const available = vpc?.zones ?? spec.network.subnets?.map(({ zone }) => zone) ?? spec.masters.zones;
  for (const [zone, at] of keyed(zones, ...key, 'zones')) {
    const isKnown = available && !available.some(isDeployTime);
    if (isDeployTime(zone))
      findings.report('subnets-unfit', at, `${formatKey(at)} is a CDK token. Spell the zone out, or give vpcSubnets.`);
    else if (!isKnown)
      findings.report('not-checked', at, `Whether the cluster has a subnet in ${zone} is checked at deploy.`);
    else if (!available.includes(zone))
      findings.report(
        'subnets-unfit',
        at,
        `The cluster has no private subnet in ${zone}. Choose among ${available.join(', ')}.`,
      );
  }
}
