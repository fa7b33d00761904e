import { EC2Client } from '@aws-sdk/client-ec2';
import type { ClusterSpec } from '../../spec/cluster-spec';
import type { Account } from './account';
import { type Group, groupsIn } from './groups';
import { howToRaise, limitOf, type VcpuQuota, vcpuQuotaOf } from './quotas';
import { runningInstances, unusedReservations, type Usage, vcpusByType } from './usage';
import { notChecked, passed, refused, type Verdict, warning } from './verdict';

type Instances = Pick<Usage, 'type' | 'count'>;

/** What draws on one quota. */
interface Demand {
  /** The cluster as a deploy leaves it, and with every group at its `max`. */
  readonly deployed: Instances[];
  readonly grown: Instances[];
  readonly others: Instances[];
}

/** Gives a verdict for each quota that the cluster draws on. */
export async function checkVcpus(account: Account, spec: ClusterSpec): Promise<Verdict[]> {
  const client = new EC2Client(account.settings);
  const usage = (await Promise.all([runningInstances(client), unusedReservations(client, account.id)])).flat();
  const groups = groupsIn(spec).flatMap(byMarket);

  const verdicts: Verdict[] = [];
  const quotas = new Map<string, VcpuQuota>();
  for (const group of groups) {
    const quota = quotaOf(group);
    if (quota) quotas.set(quota.code, quota);
    else verdicts.push(notChecked(`${group.name}: no vCPU quota is known for ${group.machine.instanceType}.`));
  }
  for (const quota of quotas.values())
    verdicts.push(await judge(account, client, quota, demandOn(quota, groups, usage)));
  return verdicts;
}

/** The on-demand base of a spot group draws on another quota than the rest of it. */
function byMarket(group: Group): Group[] {
  const { min, max, onDemandBase: base } = group;
  if (!base) return [group];
  return [
    { ...group, spot: false, min: Math.min(min, base), max: base },
    { ...group, min: Math.max(min - base, 0), max: max - base },
  ];
}

function quotaOf({ machine, spot }: Group): VcpuQuota | undefined {
  return vcpuQuotaOf(machine.instanceType, spot);
}

function demandOn({ code }: VcpuQuota, groups: Group[], usage: Usage[]): Demand {
  const drawing = groups.filter((group) => quotaOf(group)?.code === code);
  const at = (size: (group: Group) => number) =>
    drawing.map((group) => ({ type: group.machine.instanceType, count: size(group) }));
  // A deploy leaves a group at the size that scaling has given it.
  const present = ({ owns, spot, onDemandBase }: Group) =>
    usage.filter((one) => owns(one.tags) && (!onDemandBase || one.spot === spot)).length;
  // The cluster's instances give way to their successors, which can also run in a reservation of their type.
  const isAvailable = ({ type, tags, isReservation }: Usage) =>
    drawing.some((group) => (isReservation ? group.machine.instanceType === type : group.owns(tags)));
  return {
    deployed: at((group) => Math.min(Math.max(group.min, present(group)), group.max)),
    grown: at((group) => group.max),
    others: usage.filter((one) => vcpuQuotaOf(one.type, one.spot)?.code === code && !isAvailable(one)),
  };
}

async function judge(account: Account, client: EC2Client, { name, code }: VcpuQuota, demand: Demand): Promise<Verdict> {
  const types = [...demand.grown, ...demand.others].map(({ type }) => type);
  const [limit, vcpus] = await Promise.all([limitOf(account, code), vcpusByType(client, types)]);
  const total = (list: Instances[]) => list.reduce((sum, { type, count }) => sum + count * (vcpus.get(type) ?? 0), 0);
  const [deployed, grown, others] = [total(demand.deployed), total(demand.grown), total(demand.others)];

  const state = `${name}: the cluster needs ${deployed} vCPUs and others use ${others}, of ${limit}.`;
  const wayOut = `Choose fewer or smaller instances, or run ${howToRaise(account, code, others + grown)}`;
  if (deployed > 0 && others + deployed > limit) return refused(`${state} ${wayOut}`);
  const unknown = types.find((type) => vcpus.get(type) === undefined);
  if (unknown) return notChecked(`${name}: EC2 does not say how many vCPUs ${unknown} has in ${account.region}.`);
  if (others + grown <= limit) return passed(state);
  return warning(`${state} At max it needs ${grown}, so scaling can stall, as can a roll that adds a node. ${wayOut}`);
}
