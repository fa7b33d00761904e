import * as iam from 'aws-cdk-lib/aws-iam';
import type { Construct } from 'constructs';
import { CrossStackGrants } from './cross-stack-grants';

/** A role that only EC2 can assume. */
export class InstanceRole extends iam.Role {
  private crossStackGrants?: CrossStackGrants;

  constructor(scope: Construct, id: string) {
    super(scope, id, { assumedBy: new iam.ServicePrincipal('ec2.amazonaws.com') });
  }

  /**
   * From this call on, a grant on a resource of a later stack goes into that stack. Our own grants come before the
   * call, and stay with the role.
   */
  takeGrantsFromAnyStack(): void {
    this.crossStackGrants = new CrossStackGrants(this, this, 'role');
  }

  override addToPrincipalPolicy(statement: iam.PolicyStatement): iam.AddToPrincipalPolicyResult {
    const addToRole = (part: iam.PolicyStatement) => super.addToPrincipalPolicy(part);
    return this.crossStackGrants?.add(statement, addToRole) ?? addToRole(statement);
  }
}
