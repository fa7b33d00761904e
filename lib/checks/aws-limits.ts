/** AWS's limits, as far as the options alone decide them. The constructs count the rest on the finished resources. */
import { groupTags } from '../plan/group-tags';
import { boothook } from '../plan/user-data';
import { vpcRanges } from '../plan/vpc-ranges';
import { slotName } from '../protocol/conventions';
import type { ClusterSpec } from '../spec/cluster-spec';
import type { Findings, Key } from '../spec/findings';
import { AWS_LIMITS, type AwsLimit, LIMITS } from '../spec/limits';

/** The least and the most that something takes of a limit. The two differ where a value is only known at deploy. */
export interface Amount {
  readonly least: number;
  readonly likely: number;
}

export interface Usage {
  readonly subject: string;
  readonly limit: AwsLimit;
  readonly amount: Amount | number;
  readonly wayOut: string;
}

export function checkAwsLimits(spec: ClusterSpec, findings: Findings): void {
  const judge = (key: Key, ...usages: Usage[]) => usages.forEach((usage) => judgeUsage(usage, key, findings));
  judge(['endpoint', 'allowedCidrs'], endpointRules(spec));
  judge(['authentication', 'adminPrincipals'], adminTrust(spec));
  judge(['files'], sourcePolicies(spec));
  const ours = groupTags(spec.name, slotName(0)).map(({ key, value }) => [key, value] as const);
  judge(['tags'], ...tagUsages("A master's group", { ...spec.tags, ...Object.fromEntries(ours) }).slice(0, 1));
  if (spec.proxy) judge(['proxy', 'url'], userData(spec.proxy.url));

  if (spec.workers.length > LIMITS.workerGroups) {
    const message = `There are ${spec.workers.length} worker groups, and the file takes ${LIMITS.workerGroups}, since they share a stack. Merge some, or spread WorkerGroup constructs over several stacks.`;
    findings.report('limit-exceeded', ['workers'], message);
  }
}

export function judgeUsage({ subject, limit, amount, wayOut }: Usage, key: Key, findings: Findings, at?: string): void {
  const { most, unit, quota } = limit;
  const { least, likely } = typeof amount === 'number' ? { least: amount, likely: amount } : amount;
  if (likely <= most) return;

  const has = `${subject} has ${least === likely ? least : `about ${likely}`} ${unit}`;
  if (quota) {
    const message = `${has}, and AWS allows ${most} by default. ${wayOut} Or have the quota on ${quota} raised.`;
    findings.report('quota-exceeded', key, message, at);
  } else {
    findings.report(
      least > most ? 'limit-exceeded' : 'limit-near',
      key,
      `${has}, and AWS allows ${most}. ${wayOut}`,
      at,
    );
  }
}

/** `origin` is a sentence that says where the tags come from. */
export function tagUsages(subject: string, tags: Record<string, string>, origin = ''): Usage[] {
  const shorten = `Shorten it.${origin}`;
  return [
    { subject, limit: AWS_LIMITS.tags, amount: Object.keys(tags).length, wayOut: `Drop some.${origin}` },
    ...Object.entries(tags).flatMap(([key, value]) => [
      { subject: `The tag key ${key}`, limit: AWS_LIMITS.tagKey, amount: Array.from(key).length, wayOut: shorten },
      {
        subject: `The value of the tag ${key}`,
        limit: AWS_LIMITS.tagValue,
        amount: Array.from(value).length,
        wayOut: shorten,
      },
    ]),
  ];
}

function endpointRules({ network, endpoint }: ClusterSpec): Usage {
  const nodeGroups = 2;
  return {
    subject: "The endpoint's security group",
    limit: AWS_LIMITS.securityGroupRules,
    amount: nodeGroups + new Set([...vpcRanges(network), ...endpoint.allowedCidrs]).size,
    wayOut: 'Merge some ranges.',
  };
}

function adminTrust({ authentication: { adminPrincipals = [] } }: ClusterSpec): Usage {
  const Principal = { AWS: adminPrincipals };
  const policy = { Version: '2012-10-17', Statement: [{ Action: 'sts:AssumeRole', Effect: 'Allow', Principal }] };
  return {
    subject: "The admin role's trust policy",
    limit: AWS_LIMITS.trustPolicySize,
    amount: JSON.stringify(policy).length,
    wayOut: 'Move some of adminPrincipals to mapRoles or mapUsers.',
  };
}

function sourcePolicies({ files = [] }: ClusterSpec): Usage {
  const resources = files.flatMap(({ secretArn, s3Uri }) => {
    if (secretArn) return [secretArn, `${secretArn}-??????`];
    return s3Uri?.replace('s3://', 'arn:aws:s3:::') ?? [];
  });
  return {
    subject: "The role that reads the files' secrets and objects",
    limit: AWS_LIMITS.managedPolicies,
    amount: Math.ceil(JSON.stringify([...new Set(resources)]).length / AWS_LIMITS.managedPolicySize.most),
    wayOut: 'Merge some files.',
  };
}

function userData(proxy: string): Usage {
  const hook = boothook({
    bucket: '',
    region: '',
    urlSuffix: '',
    boots: { revision: '' },
    gatedUnits: [],
    bootSeconds: 0,
    proxy,
  });
  return {
    subject: "With the proxy's URL, the user data",
    limit: AWS_LIMITS.userDataSize,
    amount: Buffer.byteLength(hook),
    wayOut: 'Shorten the URL.',
  };
}
