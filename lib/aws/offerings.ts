import { type EC2Client, paginateDescribeInstanceTypeOfferings } from '@aws-sdk/client-ec2';

/** The zones that offer an instance type: of those given, or of the whole region. */
export async function zonesOffering(client: EC2Client, type: string, among?: readonly string[]): Promise<string[]> {
  const Filters = [{ Name: 'instance-type', Values: [type] }];
  if (among) Filters.push({ Name: 'location', Values: [...among] });

  const zones: string[] = [];
  const pages = paginateDescribeInstanceTypeOfferings({ client }, { LocationType: 'availability-zone', Filters });
  for await (const { InstanceTypeOfferings = [] } of pages)
    zones.push(...InstanceTypeOfferings.flatMap(({ Location }) => Location ?? []));
  return zones.sort();
}
