import { value } from '../../protocol/conventions';
import { actionsOf, arnOf, type Statement } from '../aws-needs';

const [ec2, elb] = [actionsOf('ec2'), actionsOf('elasticloadbalancing')];

/** The controller puts this on all that it creates, with the cluster's name. */
const OWNER_TAG = 'elbv2.k8s.aws/cluster';

/** On a security group of nodes, with the cluster's name, this lets the controller admit its load balancers there. */
export const TARGETS_TAG = 'kubeseed/load-balancer-targets';

/** The controller can change only what carries one of the two tags, and nothing of the control plane does. */
export function loadBalancerPolicy(clusterName: string): Statement[] {
  const [groups, balancing] = [[arnOf('ec2', 'security-group/*')], [arnOf('elasticloadbalancing', '*')]];
  const owned = { StringEquals: { [`aws:ResourceTag/${OWNER_TAG}`]: clusterName } };
  const owning = { StringEquals: { [`aws:RequestTag/${OWNER_TAG}`]: clusterName } };
  const keepingOwner = { ...owned, Null: { [`aws:RequestTag/${OWNER_TAG}`]: 'true' } };
  const rules = ec2('AuthorizeSecurityGroupIngress', 'RevokeSecurityGroupIngress');
  return [
    {
      actions: [
        ...ec2('DescribeAccountAttributes', 'DescribeAddresses', 'DescribeAvailabilityZones', 'DescribeInstances'),
        ...ec2('DescribeInternetGateways', 'DescribeIpamPools', 'DescribeNetworkInterfaces', 'DescribeRouteTables'),
        ...ec2('DescribeSecurityGroups', 'DescribeSubnets', 'DescribeTags', 'DescribeVpcs'),
        ...ec2('DescribeVpcPeeringConnections', 'GetSecurityGroupsForVpc'),
        ...elb('DescribeLoadBalancers', 'DescribeLoadBalancerAttributes', 'DescribeCapacityReservation'),
        ...elb('DescribeListeners', 'DescribeListenerAttributes', 'DescribeListenerCertificates', 'DescribeRules'),
        ...elb('DescribeTargetGroups', 'DescribeTargetGroupAttributes', 'DescribeTargetHealth'),
        ...elb('DescribeSSLPolicies', 'DescribeTags', 'DescribeTrustStores'),
        ...[
          'acm:ListCertificates',
          'acm:DescribeCertificate',
          'iam:ListServerCertificates',
          'iam:GetServerCertificate',
        ],
      ],
      resources: ['*'],
    },
    // The answer holds the client's secret.
    {
      actions: ['cognito-idp:DescribeUserPoolClient'],
      resources: [arnOf('cognito-idp', 'userpool/*')],
      conditions: owned,
    },

    { actions: elb('CreateLoadBalancer', 'CreateTargetGroup'), resources: balancing, conditions: owning },
    {
      actions: elb('AddTags'),
      resources: balancing,
      conditions: { ...owning, Null: { 'elasticloadbalancing:CreateAction': 'false' } },
    },
    // A shared VPC is another account's.
    {
      actions: ec2('CreateSecurityGroup'),
      resources: [`arn:${value('partition')}:ec2:${value('region')}:*:vpc/${value('vpc')}`],
    },
    { actions: ec2('CreateSecurityGroup'), resources: groups, conditions: owning },
    {
      actions: ec2('CreateTags'),
      resources: groups,
      conditions: { StringEquals: { ...owning.StringEquals, 'ec2:CreateAction': 'CreateSecurityGroup' } },
    },
    {
      actions: ['iam:CreateServiceLinkedRole'],
      resources: ['*'],
      conditions: { StringEquals: { 'iam:AWSServiceName': 'elasticloadbalancing.amazonaws.com' } },
    },

    {
      actions: [
        ...elb('ModifyLoadBalancerAttributes', 'ModifyCapacityReservation', 'ModifyIpPools', 'DeleteLoadBalancer'),
        ...elb('SetIpAddressType', 'SetSecurityGroups', 'SetSubnets'),
        // IAM judges a new listener by its load balancer, and a new rule by its listener.
        ...elb('CreateListener', 'ModifyListener', 'ModifyListenerAttributes', 'DeleteListener'),
        ...elb('AddListenerCertificates', 'RemoveListenerCertificates'),
        ...elb('CreateRule', 'ModifyRule', 'SetRulePriorities', 'DeleteRule'),
        ...elb('ModifyTargetGroup', 'ModifyTargetGroupAttributes', 'DeleteTargetGroup'),
        ...elb('RegisterTargets', 'DeregisterTargets'),
      ],
      resources: balancing,
      conditions: owned,
    },
    { actions: [...rules, ...ec2('DeleteSecurityGroup')], resources: groups, conditions: owned },
    {
      actions: [...ec2('CreateTags', 'DeleteTags'), ...elb('AddTags', 'RemoveTags')],
      resources: [...groups, ...balancing],
      conditions: keepingOwner,
    },
    {
      actions: rules,
      resources: groups,
      conditions: { StringEquals: { [`aws:ResourceTag/${TARGETS_TAG}`]: clusterName } },
    },
  ];
}

/**
 * The rights for WAF and Shield, by the flag that asks for each. They reach any application load balancer, so they are
 * not given unasked.
 */
export const PROTECTIONS: Readonly<Record<string, Statement>> = {
  'enable-wafv2': {
    actions: [
      ...actionsOf('wafv2')('GetWebACL', 'GetWebACLForResource', 'AssociateWebACL', 'DisassociateWebACL'),
      ...elb('SetWebAcl'),
    ],
    resources: ['*'],
  },
  'enable-shield': {
    actions: actionsOf('shield')('GetSubscriptionState', 'DescribeProtection', 'CreateProtection', 'DeleteProtection'),
    resources: ['*'],
  },
};
