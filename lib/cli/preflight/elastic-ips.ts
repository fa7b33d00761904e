import { CloudFormationClient, paginateListStackResources } from '@aws-sdk/client-cloudformation';
import { DescribeAddressesCommand, EC2Client } from '@aws-sdk/client-ec2';
import { stackNameOf } from '../../protocol/conventions';
import type { ClusterSpec } from '../../spec/cluster-spec';
import { absentIf, type Account, collect } from './account';
import { ELASTIC_IP_QUOTA, howToRaise, limitOf } from './quotas';
import { passed, refused, type Verdict } from './verdict';
import { DEFAULT_ZONE_COUNT } from './zones';

/** Each NAT gateway of a new VPC takes an address. */
export async function checkElasticIps(account: Account, { name, network, masters }: ClusterSpec): Promise<Verdict> {
  if (network.vpcId !== undefined) return passed('A cluster in an existing VPC needs no Elastic IP.');
  const zones = masters.zones?.length ?? DEFAULT_ZONE_COUNT;
  const needed = Math.min(network.natGateways ?? zones, zones);

  const [limit, counted, inStack] = await Promise.all([
    limitOf(account, ELASTIC_IP_QUOTA),
    countedAddresses(account),
    physicalIds(account, stackNameOf(name)),
  ]);
  const own = counted.filter((address) => inStack.includes(address)).length;
  const others = counted.length - own;

  const state = `The NAT gateways need ${needed} and others hold ${others}, of ${limit}.`;
  if (needed <= own || others + needed <= limit) return passed(state);
  const raise = howToRaise(account, ELASTIC_IP_QUOTA, others + needed);
  return refused(`${state} Release some, lower network.natGateways, or run ${raise}`);
}

/** The quota leaves out a range that the account brought, and what a service manages: jantman/awslimitchecker#594. */
async function countedAddresses({ settings }: Account): Promise<string[]> {
  const { Addresses = [] } = await new EC2Client(settings).send(new DescribeAddressesCommand());
  const counted = Addresses.filter((one) => one.PublicIpv4Pool === 'amazon' && !one.ServiceManaged);
  return counted.flatMap(({ PublicIp }) => PublicIp ?? []);
}

/** An Elastic IP's physical ID is its address. A stack that does not exist has none. */
async function physicalIds({ settings }: Account, StackName: string): Promise<string[]> {
  const pages = paginateListStackResources({ client: new CloudFormationClient(settings) }, { StackName });
  const resources = await collect(pages, (page) => page.StackResourceSummaries).catch(absentIf('ValidationError'));
  return resources?.flatMap(({ PhysicalResourceId }) => PhysicalResourceId ?? []) ?? [];
}
