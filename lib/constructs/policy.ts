import * as iam from 'aws-cdk-lib/aws-iam';

export function allow(
  grantee: iam.IGrantable,
  actions: string[],
  resources: string[],
  conditions?: iam.Conditions,
): void {
  grantee.grantPrincipal.addToPrincipalPolicy(new iam.PolicyStatement({ actions, resources, conditions }));
}
