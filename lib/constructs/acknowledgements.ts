/** Where we depart from cdk-nag's AwsSolutions pack, and why. Each holds for one finding on one construct. */
import { Stack, Validations } from 'aws-cdk-lib';
import type { IConstruct } from 'constructs';
import { isMapping } from '../spec/data';

const RULES = {
  VPC7: 'Flow logs are billed by volume, and where they go is for the account to decide.',
  S1: 'Access logs need a second bucket. CloudTrail data events record who reads the store.',
  ELB2: 'A network load balancer logs only TLS listeners, and this one is TCP. The API server keeps an audit log.',
  AS3: 'Nodes are replaced as a matter of course. alarmTopic tells of a master that is not.',
  EC26: 'Its root volume is encrypted. The rule does not look for the launch template in a mixed instances policy.',
  CFR1: 'It serves two public documents to STS, whose addresses are not published.',
  CFR2: 'It serves two public documents, and takes no input.',
  CFR3: 'Access logs need a second bucket, and the two documents are public.',
  CFR4: "Only a domain and a certificate of your own can require a later TLS. Serve the issuer's documents there.",
  L1: 'The runtime is the major version of Node.js that the nodes run, and moves on with this library.',
};

/** By the action and resource of a statement. The first that matches holds. */
const WILDCARDS: [RegExp, string][] = [
  [/^s3:\w+ .*\*\.json$/, "A rollback reads the seed of the deploy before, whose asset's name is no longer known."],
  [/^s3:\w+ .*\*\.js$/, "It is the agent's asset, whose name changes with every release."],
  [
    /^ec2:RunInstances /,
    "Auto Scaling asks for it to change a group. A condition holds it to the masters' launch templates.",
  ],
  [/^s3:\w+ .*\/v1\//, 'Objects are named by digest, slot or time, so the right is to one folder of a store.'],
  [/^(\w+:Describe\w+|ecr:GetAuthorizationToken|ssmmessages:\w+) \*$/, 'The action takes no resource.'],
  [/^ssm:UpdateInstanceInformation /, 'It is for the instance itself, which does not exist yet.'],
  [/^ssm:GetParameter /, 'It is one parameter, and a public one belongs to no account.'],
  [/^iam:CreateServiceLinkedRole /, "A condition holds it to Elastic Load Balancing's own role."],
  [/^logs:\w+ .*:log-group:[^*]+:\*$/, 'It is one log group, whose streams are named after instances.'],
  [/^cognito-idp:/, "A condition holds it to the user pools that carry the cluster's tag."],
  [/^ecr:/, 'Which repositories will be pulled from is not known at synth.'],
  [/^kms:(Decrypt|GenerateDataKey) \*$/, 'Your key is not known at synth. The right holds only through its service.'],
  [/^autoscaling:SetInstanceHealth /, 'It is one group, whose ARN holds an ID that CloudFormation does not give.'],
  [
    /^(ec2|elasticloadbalancing|autoscaling):/,
    "It is for what does not exist yet, and what it changes is bound to the cluster's tag.",
  ],
];

export function acknowledge(construct: IConstruct, rule: keyof typeof RULES): void {
  record(construct, `AwsSolutions-${rule}`, RULES[rule]);
}

/**
 * Records an acknowledgement. A CDK from before `Validations` has no place for it, and no cdk-nag that would read it.
 */
function record(construct: IConstruct, id: string, reason: string): void {
  const validations = (Validations as typeof Validations | undefined)?.of(construct) as
    Partial<Validations> | undefined;
  validations?.acknowledge?.({ id, reason });
}

/**
 * Acknowledges the wildcards of exactly these statements, so that a wildcard that the user grants is still reported.
 */
export function acknowledgeWildcards(holder: IConstruct, [action]: string[], resources: string[]): void {
  const validate = () => {
    for (const resource of resources.filter((one) => one.includes('*'))) {
      const spelled = spell(Stack.of(holder).resolve(resource));
      const [, reason] = WILDCARDS.find(([pattern]) => pattern.test(`${action} ${spelled}`)) ?? [];
      if (reason) record(holder, `AwsSolutions-IAM5[Resource::${spelled}]`, reason);
    }
    return [];
  };
  // A finding spells out the resource, and a reference to another stack has its spelling only at synth.
  holder.node.addValidation({ validate });
}

/** As cdk-nag spells a reference in a finding's ID. */
function spell(value: unknown): string {
  if (!isMapping(value)) return String(value).replace(/\$\{([^}]*)\}/g, '<$1>');
  const [[name, argument] = []] = Object.entries(value);
  const [first, second] = [argument].flat();
  if (name === 'Fn::Join') return (second as unknown[]).map(spell).join(String(first));
  if (name === 'Fn::GetAtt') return `<${spell(first)}.${spell(second)}>`;
  if (name === 'Fn::GetStackOutput') return JSON.stringify(value);
  return name === 'Ref' ? `<${spell(first)}>` : spell(first);
}
