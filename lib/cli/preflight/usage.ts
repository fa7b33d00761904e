import {
  type EC2Client,
  paginateDescribeCapacityReservations,
  paginateDescribeInstances,
  paginateDescribeInstanceTypes,
} from '@aws-sdk/client-ec2';
import { collect } from './account';

/** Instances of one type that count towards a vCPU quota. */
export interface Usage {
  readonly type: string;
  readonly count: number;
  readonly spot: boolean;
  readonly isReservation?: boolean;
  readonly tags: Partial<Record<string, string>>;
}

/** Without a page size, EC2 tries to answer for a whole account at once. */
const pageSize = 1000;

export async function runningInstances(client: EC2Client): Promise<Usage[]> {
  // One that is pending will count by the time of the deploy.
  const Filters = [{ Name: 'instance-state-name', Values: ['pending', 'running'] }];
  const pages = paginateDescribeInstances({ client, pageSize }, { Filters });
  const instances = await collect(pages, (page) => page.Reservations?.flatMap(({ Instances = [] }) => Instances));
  // Dedicated Hosts and Capacity Blocks have quotas of their own.
  return instances
    .filter(
      ({ Placement, InstanceLifecycle }) => Placement?.Tenancy !== 'host' && InstanceLifecycle !== 'capacity-block',
    )
    .map(({ InstanceType = '', InstanceLifecycle, Tags = [] }) => ({
      type: InstanceType,
      count: 1,
      spot: InstanceLifecycle === 'spot',
      tags: Object.fromEntries(Tags.map(({ Key = '', Value }) => [Key, Value])),
    }));
}

/** A Capacity Reservation counts towards its owner's on-demand quota even where nothing runs in it. */
export async function unusedReservations(client: EC2Client, accountId: string): Promise<Usage[]> {
  const Filters = [
    { Name: 'state', Values: ['active'] },
    { Name: 'owner-id', Values: [accountId] },
  ];
  const pages = paginateDescribeCapacityReservations({ client, pageSize }, { Filters });
  return (await collect(pages, (page) => page.CapacityReservations))
    .filter(({ ReservationType }) => ReservationType !== 'capacity-block')
    .map(({ InstanceType = '', AvailableInstanceCount = 0 }) => ({
      type: InstanceType,
      count: AvailableInstanceCount,
      spot: false,
      isReservation: true,
      tags: {},
    }));
}

/** The vCPUs of those of the types that the region has. */
export async function vcpusByType(
  client: EC2Client,
  types: string[],
): Promise<Map<string | undefined, number | undefined>> {
  // A filter passes over a type that the region lacks, where `InstanceTypes` would fail the call.
  const Filters = [{ Name: 'instance-type', Values: [...new Set(types)] }];
  const found = await collect(paginateDescribeInstanceTypes({ client }, { Filters }), (page) => page.InstanceTypes);
  return new Map(found.map(({ InstanceType, VCpuInfo }) => [InstanceType, VCpuInfo?.DefaultVCpus]));
}
