import * as iam from 'aws-cdk-lib/aws-iam';
import type { Construct } from 'constructs';
import { CrossStackGrants } from './cross-stack-grants';

/** A role as a grantee, for which no grant makes a cycle of stacks. */
export class AnyStackPrincipal extends iam.PrincipalBase {
  override readonly principalAccount: string | undefined;
  private readonly grants: CrossStackGrants;

  constructor(
    scope: Construct,
    private readonly role: iam.Role,
  ) {
    super();
    this.principalAccount = role.principalAccount;
    this.grants = new CrossStackGrants(scope, role, 'resource');
  }

  get policyFragment(): iam.PrincipalPolicyFragment {
    return this.role.policyFragment;
  }

  dedupeString(): string {
    return `AnyStackPrincipal:${this.role.node.path}`;
  }

  override addToPrincipalPolicy(statement: iam.PolicyStatement): iam.AddToPrincipalPolicyResult {
    return this.grants.add(statement, (part) => this.role.addToPrincipalPolicy(part));
  }
}
