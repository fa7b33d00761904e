import * as iam from 'aws-cdk-lib/aws-iam';
import { Names } from 'aws-cdk-lib';
import type { Construct } from 'constructs';

export function allow(
  grantee: iam.IGrantable,
  actions: string[],
  resources: string[],
  conditions?: iam.Conditions,
): void {
  grantee.grantPrincipal.addToPrincipalPolicy(new iam.PolicyStatement({ actions, resources, conditions }));
}

/** A policy on a role that may be in another stack, which it leaves as it is. */
export function attachPolicy(scope: Construct, id: string, role: iam.IRole | undefined): iam.Policy {
  // Policies of one role need names of their own, and two stacks can have the same logical ID.
  return new iam.Policy(scope, id, { roles: role && [role], policyName: `${id}-${Names.uniqueId(scope).slice(-100)}` });
}
