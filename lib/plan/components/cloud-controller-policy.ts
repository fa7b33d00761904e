import { clusterTag } from '../../protocol/conventions';
import { actionsOf, arnOf, type Statement } from '../aws-needs';

const [ec2, elb] = [actionsOf('ec2'), actionsOf('elasticloadbalancing')];

/**
 * What the cloud controller needs for nodes and LoadBalancer Services. It can change only what carries the cluster's
 * tag, which the API's own load balancer does not, and it can touch no volume.
 */
export function cloudControllerPolicy(clusterName: string): Statement[] {
  const groups = [arnOf('ec2', 'security-group/*')];
  const tagged = { StringEquals: { [`aws:ResourceTag/${clusterTag(clusterName)}`]: ['owned', 'shared'] } };
  const tagging = { StringEquals: { [`aws:RequestTag/${clusterTag(clusterName)}`]: 'owned' } };
  return [
    {
      actions: [
        ...ec2('DescribeInstances', 'DescribeInstanceTopology', 'DescribeRegions', 'DescribeAvailabilityZones'),
        ...ec2('DescribeRouteTables', 'DescribeSecurityGroups', 'DescribeSubnets', 'DescribeVpcs'),
        ...elb('DescribeLoadBalancers', 'DescribeLoadBalancerAttributes', 'DescribeLoadBalancerPolicies'),
        ...elb('DescribeListeners', 'DescribeTargetGroups', 'DescribeTargetGroupAttributes', 'DescribeTargetHealth'),
      ],
      resources: ['*'],
    },

    {
      actions: elb('CreateLoadBalancer', 'CreateTargetGroup', 'CreateListener'),
      resources: ['*'],
      conditions: tagging,
    },
    {
      actions: elb('AddTags'),
      resources: ['*'],
      conditions: { Null: { 'elasticloadbalancing:CreateAction': 'false' } },
    },
    { actions: ec2('CreateSecurityGroup'), resources: [arnOf('ec2', 'vpc/*')] },
    { actions: ec2('CreateSecurityGroup'), resources: groups, conditions: tagging },
    {
      actions: ec2('CreateTags'),
      resources: groups,
      conditions: { StringEquals: { 'ec2:CreateAction': 'CreateSecurityGroup' } },
    },
    {
      actions: ['iam:CreateServiceLinkedRole'],
      resources: ['*'],
      conditions: { StringEquals: { 'iam:AWSServiceName': 'elasticloadbalancing.amazonaws.com' } },
    },

    {
      actions: ec2('AuthorizeSecurityGroupIngress', 'RevokeSecurityGroupIngress', 'DeleteSecurityGroup', 'CreateTags'),
      resources: groups,
      conditions: tagged,
    },
    {
      actions: [
        ...elb('AddTags', 'DeleteLoadBalancer', 'ModifyLoadBalancerAttributes', 'ConfigureHealthCheck'),
        ...elb('AttachLoadBalancerToSubnets', 'DetachLoadBalancerFromSubnets', 'ApplySecurityGroupsToLoadBalancer'),
        ...elb('CreateLoadBalancerListeners', 'DeleteLoadBalancerListeners', 'CreateLoadBalancerPolicy'),
        ...elb('SetLoadBalancerPoliciesOfListener', 'SetLoadBalancerPoliciesForBackendServer'),
        ...elb('RegisterInstancesWithLoadBalancer', 'DeregisterInstancesFromLoadBalancer'),
        ...elb('CreateListener', 'ModifyListener', 'DeleteListener', 'RegisterTargets', 'DeregisterTargets'),
        ...elb('ModifyTargetGroup', 'ModifyTargetGroupAttributes', 'DeleteTargetGroup'),
      ],
      resources: ['*'],
      conditions: tagged,
    },
  ];
}
