import { Stack } from 'aws-cdk-lib';
import type * as iam from 'aws-cdk-lib/aws-iam';
import { clusterTag } from '../protocol/conventions';
import { allow } from './policy';

const ec2 = (...actions: string[]) => actions.map((action) => `ec2:${action}`);
const elb = (...actions: string[]) => actions.map((action) => `elasticloadbalancing:${action}`);

/**
 * What the cloud controller needs for nodes and LoadBalancer Services. It can change only what carries the cluster's
 * tag, which the API's own load balancer does not, and it can touch no volume.
 */
export function grantCloudController(role: iam.Role, clusterName: string): void {
  const arn = (resource: string) => Stack.of(role).formatArn({ service: 'ec2', resource, resourceName: '*' });
  const tagged = { StringEquals: { [`aws:ResourceTag/${clusterTag(clusterName)}`]: ['owned', 'shared'] } };
  const tagging = { StringEquals: { [`aws:RequestTag/${clusterTag(clusterName)}`]: 'owned' } };

  allow(
    role,
    [
      ...ec2('DescribeInstances', 'DescribeInstanceTopology', 'DescribeRegions', 'DescribeAvailabilityZones'),
      ...ec2('DescribeRouteTables', 'DescribeSecurityGroups', 'DescribeSubnets', 'DescribeVpcs'),
      ...elb('DescribeLoadBalancers', 'DescribeLoadBalancerAttributes', 'DescribeLoadBalancerPolicies'),
      ...elb('DescribeListeners', 'DescribeTargetGroups', 'DescribeTargetGroupAttributes', 'DescribeTargetHealth'),
    ],
    ['*'],
  );

  allow(role, elb('CreateLoadBalancer', 'CreateTargetGroup', 'CreateListener'), ['*'], tagging);
  allow(role, elb('AddTags'), ['*'], { Null: { 'elasticloadbalancing:CreateAction': 'false' } });
  allow(role, ec2('CreateSecurityGroup'), [arn('vpc')]);
  allow(role, ec2('CreateSecurityGroup'), [arn('security-group')], tagging);
  allow(role, ec2('CreateTags'), [arn('security-group')], {
    StringEquals: { 'ec2:CreateAction': 'CreateSecurityGroup' },
  });
  allow(role, ['iam:CreateServiceLinkedRole'], ['*'], {
    StringEquals: { 'iam:AWSServiceName': 'elasticloadbalancing.amazonaws.com' },
  });

  const groupChanges = ec2(
    'AuthorizeSecurityGroupIngress',
    'RevokeSecurityGroupIngress',
    'DeleteSecurityGroup',
    'CreateTags',
  );
  allow(role, groupChanges, [arn('security-group')], tagged);
  allow(
    role,
    [
      ...elb('AddTags', 'DeleteLoadBalancer', 'ModifyLoadBalancerAttributes', 'ConfigureHealthCheck'),
      ...elb('AttachLoadBalancerToSubnets', 'DetachLoadBalancerFromSubnets', 'ApplySecurityGroupsToLoadBalancer'),
      ...elb('CreateLoadBalancerListeners', 'DeleteLoadBalancerListeners', 'CreateLoadBalancerPolicy'),
      ...elb('SetLoadBalancerPoliciesOfListener', 'SetLoadBalancerPoliciesForBackendServer'),
      ...elb('RegisterInstancesWithLoadBalancer', 'DeregisterInstancesFromLoadBalancer'),
      ...elb('CreateListener', 'ModifyListener', 'DeleteListener', 'RegisterTargets', 'DeregisterTargets'),
      ...elb('ModifyTargetGroup', 'ModifyTargetGroupAttributes', 'DeleteTargetGroup'),
    ],
    ['*'],
    tagged,
  );
}
