/** AWS's limits, counted on the finished resources, to which the user's grants, tags and rules add. */
import { Stack, Stage, TagManager, Token } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as s3 from 'aws-cdk-lib/aws-s3';
import type { Construct, IConstruct } from 'constructs';
import { isDeepStrictEqual } from 'node:util';
import { judgeUsage, tagUsages, type Usage } from '../checks/aws-limits';
import { isMapping, selectMappings } from '../spec/data';
import { Findings, formatFinding } from '../spec/findings';
import { AWS_LIMITS } from '../spec/limits';
import { annotate } from './findings';
import { sizeOf, sum } from './sizes';

export interface LimitsOptions {
  readonly acknowledged?: readonly string[];
  /** What the construct adds to resources of the user's. */
  readonly elsewhere?: () => [IConstruct, Usage[]][];
}

/** Has synth judge every resource below `scope`, once the app is complete. */
export function checkLimitsAtSynth(scope: Construct, { acknowledged, elsewhere }: LimitsOptions): void {
  const validate = () => {
    const found = new Findings();
    const own = scope.node.findAll().map((construct) => [construct, usagesOf(construct)] as const);
    for (const [{ node }, usages] of [...own, ...(elsewhere?.() ?? [])])
      for (const usage of usages) judgeUsage(usage, [node.path], found, node.path);

    const findings = found.list(acknowledged);
    annotate(
      scope,
      findings.filter(({ severity }) => severity !== 'error'),
    );
    return findings.filter(({ severity }) => severity === 'error').map((one) => formatFinding(one, one.at ?? ''));
  };
  scope.node.addValidation({ validate });
}

export function usagesOf(construct: IConstruct): Usage[] {
  const usages = tagsOf(construct);
  if (construct instanceof iam.CfnRole) usages.push(...policiesOf(construct));
  if (construct instanceof ec2.CfnSecurityGroup) usages.push(...rulesOf(construct));
  if (construct instanceof ec2.CfnLaunchTemplate && isMapping(construct.launchTemplateData))
    usages.push(userDataUsage(construct, construct.launchTemplateData.userData));
  if (construct instanceof s3.CfnBucketPolicy) {
    const amount = sizeOf(construct, construct.policyDocument);
    const wayOut = "Grant in the principals' own policies instead.";
    usages.push({ subject: "The store's policy", limit: AWS_LIMITS.bucketPolicySize, amount, wayOut });
  }
  return usages;
}

export function userDataUsage(scope: IConstruct, userData: unknown): Usage {
  const wayOut = 'Move your scripts to files, which take no room in it.';
  return { subject: 'The user data', limit: AWS_LIMITS.userDataSize, amount: sizeOf(scope, userData), wayOut };
}

function tagsOf(construct: IConstruct): Usage[] {
  const tags = TagManager.of(construct)?.tagValues();
  if (!tags) return [];
  // CloudFormation hands a stack's tags down to its resources.
  const all = Object.entries({ ...Stack.of(construct).tags.tagValues(), ...tags });
  const known = all.map(([key, value]) => [key, Token.isUnresolved(value) ? '' : value] as const);
  return tagUsages('The resource', Object.fromEntries(known));
}

function policiesOf(role: iam.CfnRole): Usage[] {
  const everything = constructsAround(role);
  const isAttached = (policy: iam.CfnPolicy | iam.CfnManagedPolicy) => refersTo(policy, policy.roles, role, role.ref);
  const inline = everything.filter((one) => one instanceof iam.CfnPolicy).filter(isAttached);
  const managed = everything.filter((one) => one instanceof iam.CfnManagedPolicy).filter(isAttached);
  const embedded = listOf(role, role.policies).filter(isMapping);
  return [
    {
      subject: 'The role',
      limit: AWS_LIMITS.inlinePoliciesSize,
      amount: sum([
        ...inline.map((policy) => sizeOf(policy, policy.policyDocument)),
        ...embedded.map((policy) => sizeOf(role, policy.policyDocument)),
      ]),
      wayOut: 'Move grants of yours to managed policies, or put the worker groups in fewer stacks.',
    },
    {
      subject: 'The role',
      limit: AWS_LIMITS.managedPolicies,
      amount: managed.length + listOf(role, role.managedPolicyArns).length,
      wayOut: 'Merge some grants or files, or put the worker groups in fewer stacks.',
    },
  ];
}

function rulesOf(group: ec2.CfnSecurityGroup): Usage[] {
  const everything = constructsAround(group);
  const directions = [
    ['inbound', group.securityGroupIngress, everything.filter((one) => one instanceof ec2.CfnSecurityGroupIngress)],
    ['outbound', group.securityGroupEgress, everything.filter((one) => one instanceof ec2.CfnSecurityGroupEgress)],
  ] as const;
  return directions.map(([direction, embedded, separate]) => {
    const rules = [
      ...selectMappings(listOf(group, embedded), '*'),
      ...separate.filter((rule) => refersTo(rule, rule.groupId, group, group.attrGroupId)),
    ];
    // The quota holds for IPv4 and IPv6 apart, and a rule that names a group counts for both.
    const amount = Math.max(rules.filter((rule) => !rule.cidrIpv6).length, rules.filter((rule) => !rule.cidrIp).length);
    const subject = `The security group's ${direction} side`;
    return { subject, limit: AWS_LIMITS.securityGroupRules, amount, wayOut: 'Merge some ranges.' };
  });
}

/** Whether a property of `holder` is, or lists, a reference to `target`. The two may be in different stacks. */
function refersTo(holder: IConstruct, property: unknown, target: IConstruct, reference: string): boolean {
  const [there, atHome] = [holder, target].map((one): unknown => Stack.of(one).resolve(reference));
  // A stack that does not import the reference spells it as its own stack does, which may name another resource there.
  if (Stack.of(holder) !== Stack.of(target) && isDeepStrictEqual(there, atHome)) return false;
  return listOf(holder, property).some((one) => isDeepStrictEqual(one, there));
}

/** Every construct that can refer to this one. Another stage cannot, and may not be complete yet. */
function constructsAround(construct: IConstruct): IConstruct[] {
  return (Stage.of(construct) ?? construct.node.root).node.findAll();
}

function listOf(scope: IConstruct, property: unknown): unknown[] {
  return [Stack.of(scope).resolve(property) ?? []].flat();
}
