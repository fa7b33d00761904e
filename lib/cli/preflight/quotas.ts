import {
  GetAWSDefaultServiceQuotaCommand,
  GetServiceQuotaCommand,
  ServiceQuotasClient,
} from '@aws-sdk/client-service-quotas';
import { absentIf, type Account } from './account';

export const ELASTIC_IP_QUOTA = 'L-0263D0A3';

/** From "On-Demand Instance quotas" and "Spot Instance quotas" in the EC2 User Guide. */
const VCPU_QUOTAS: [name: string, series: string[], onDemand: string, spot?: string][] = [
  ['Standard', ['a', 'c', 'd', 'h', 'i', 'im', 'is', 'm', 'r', 't', 'z'], 'L-1216C47A', 'L-34B43A08'],
  ['DL', ['dl'], 'L-6E869C2A', 'L-85EED4F7'],
  ['F', ['f'], 'L-74FC7D96', 'L-88CF9481'],
  ['G and VT', ['g', 'gr', 'vt'], 'L-DB2E81BA', 'L-3819A6DF'],
  ['HPC', ['hpc'], 'L-F7808C92'],
  ['High Memory', ['u'], 'L-43DA4232'],
  ['Inf', ['inf'], 'L-1945791B', 'L-B5D1601B'],
  ['P', ['p'], 'L-417A185B', 'L-7212CCBC'],
  ['Trn', ['trn'], 'L-2C3B7624', 'L-6B0D517C'],
  ['X', ['x'], 'L-7295265B', 'L-E3A00192'],
];

export interface VcpuQuota {
  readonly name: string;
  readonly code: string;
}

/** The quota that an instance counts towards, if we know of one. */
export function vcpuQuotaOf(instanceType: string, isSpot = false): VcpuQuota | undefined {
  const letters = instanceType.replace(/[^a-z].*/, '');
  const [name, , onDemand, spot] = VCPU_QUOTAS.find(([, series]) => series.includes(letters)) ?? [];
  const code = isSpot ? spot : onDemand;
  return code === undefined ? undefined : { name: `${name} ${isSpot ? 'spot' : 'on-demand'}`, code };
}

/** The value of one of EC2's quotas. */
export async function limitOf({ settings }: Account, QuotaCode: string): Promise<number> {
  const client = new ServiceQuotasClient(settings);
  const quota = { ServiceCode: 'ec2', QuotaCode };
  // An account may have no value of its own.
  const applied = await client.send(new GetServiceQuotaCommand(quota)).catch(absentIf('NoSuchResourceException'));
  const { Quota } = applied ?? (await client.send(new GetAWSDefaultServiceQuotaCommand(quota)));
  if (Quota?.Value === undefined) throw new Error(`Service Quotas gave no value for ${QuotaCode}`);
  return Quota.Value;
}

export function howToRaise({ region }: Account, code: string, value: number): string {
  const flags = `--region ${region} --service-code ec2 --quota-code ${code} --desired-value ${value}`;
  return `aws service-quotas request-service-quota-increase ${flags}`;
}
