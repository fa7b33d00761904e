import { overlaps } from '../../spec/cidr';
import type { Permit, Policy } from '../machine/firewall';
import type { Resources, Rule } from './resources';

/** An instance or a load balancer. */
export interface Member {
  readonly address: string;
  readonly groups: readonly string[];
  /**
   * The address range that the member would have on AWS. It is unknown in a subnet that no stack made, and then every
   * range matches.
   */
  readonly range?: string;
}

/** What an instance is in if it is given no group. */
export const DEFAULT_GROUP = 'default';

const ANYWHERE = '0.0.0.0/0';
const EVERYTHING: Rule = { IpProtocol: '-1', CidrIp: ANYWHERE };
const WITH_PORTS = ['tcp', 'udp', '6', '17'];

/** What a member's groups permit together. A balancer that has no group is open. */
export function permitsOf(
  { groups }: Member,
  members: readonly Member[],
  resources: Resources,
): Pick<Policy, 'ingress' | 'egress'> {
  if (groups.length === 0) return {};
  const rules = groups.map((id) => rulesOf(id, resources));
  return {
    ingress: rules.flatMap(({ ingress }) => ingress).map((rule) => permit(rule, members)),
    egress: rules.flatMap(({ egress }) => egress).map((rule) => permit(rule, members)),
  };
}

function rulesOf(id: string, resources: Resources): Record<'ingress' | 'egress', Rule[]> {
  if (id === DEFAULT_GROUP) return { ingress: [{ IpProtocol: '-1', SourceSecurityGroupId: id }], egress: [EVERYTHING] };
  const group = resources.one('SecurityGroup', id);
  // The rules of a group that no stack made are unknown.
  if (!group) return { ingress: [EVERYTHING], egress: [EVERYTHING] };

  const [ingress = [], egress = []] = (['SecurityGroupIngress', 'SecurityGroupEgress'] as const).map((type) => [
    ...(group[type] ?? []),
    ...resources.all(type).filter(({ GroupId }) => GroupId === id),
  ]);
  return { ingress, egress: egress.length > 0 ? egress : [EVERYTHING] };
}

function permit(rule: Rule, members: readonly Member[]): Permit {
  const { FromPort = 0, ToPort = 0 } = rule;
  const protocol = String(rule.IpProtocol).toLowerCase();
  return {
    peers: peersOf(rule, members),
    protocol: protocol === '-1' ? undefined : protocol,
    ports: WITH_PORTS.includes(protocol) ? [FromPort, ToPort] : undefined,
  };
}

/** The addresses and ranges that a rule admits. A rule for IPv6 admits none. */
function peersOf(rule: Rule, members: readonly Member[]): string[] {
  const addresses = (isPeer: (member: Member) => boolean) => members.filter(isPeer).map(({ address }) => address);
  const { CidrIp } = rule;
  const group = rule.SourceSecurityGroupId ?? rule.DestinationSecurityGroupId;
  if (group) return addresses(({ groups }) => groups.includes(group));
  if (CidrIp) return [CidrIp, ...addresses(({ range }) => !range || overlaps(CidrIp, range))];
  // The ranges of a prefix list are unknown.
  return (rule.SourcePrefixListId ?? rule.DestinationPrefixListId) ? [ANYWHERE] : [];
}
