import * as iam from 'aws-cdk-lib/aws-iam';
import { Names } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { acknowledgeWildcards } from './acknowledgements';

export function allow(
  grantee: iam.IGrantable,
  actions: string[],
  resources: string[],
  conditions?: iam.Conditions,
): void {
  grantee.grantPrincipal.addToPrincipalPolicy(new iam.PolicyStatement({ actions, resources, conditions }));
  const holder = [grantee.grantPrincipal, grantee].find((one) => Construct.isConstruct(one));
  if (holder) acknowledgeWildcards(holder, actions, resources);
}

/** A policy on a role that may be in another stack, which it leaves as it is. */
export function attachPolicy(scope: Construct, id: string, role: iam.IRole): iam.Policy {
  return new iam.Policy(scope, id, { roles: [role], policyName: policyNameOf(scope, id) });
}

/** Policies of one role need names of their own, and two stacks can have the same logical ID. */
export function policyNameOf(scope: Construct, id: string): string {
  return `${id}-${Names.uniqueId(scope).slice(-100)}`;
}
