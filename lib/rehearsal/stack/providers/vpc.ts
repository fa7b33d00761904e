import type { Mapping } from '../../../spec/data';
import { newId } from '../../aws/ec2';
import { description, harmless, labels, only, used, type Vocabulary } from '../vocabulary';
import { inPlace, type Provider, type Providers } from './provider';

const names = harmless('The mocks are found by a hosts file, and nodes by their addresses.');
const TRAFFIC = { IpProtocol: used, FromPort: used, ToPort: used, CidrIp: used, CidrIpv6: used };
const INGRESS = { ...TRAFFIC, SourceSecurityGroupId: used, SourcePrefixListId: used };
const EGRESS = { ...TRAFFIC, DestinationSecurityGroupId: used, DestinationPrefixListId: used };

/** A resource that is its ID and its properties. A change of one of `fixed` replaces it. */
function record(prefix: string, fixed: Vocabulary, changeable: Vocabulary = {}): Provider {
  return {
    properties: { ...fixed, ...changeable },
    replacedBy: Object.keys(fixed),
    create({ VpcId, CidrBlock, AvailabilityZone }: Mapping) {
      const ref = newId(prefix);
      const ids = { GroupId: ref, AllocationId: ref, VpcId: VpcId ?? ref, DefaultSecurityGroup: 'default' };
      return { ref, attributes: { ...ids, CidrBlock, AvailabilityZone } };
    },
    update: inPlace,
  };
}

export const vpc: Providers = {
  'AWS::EC2::VPC': record(
    'vpc',
    { CidrBlock: used },
    { EnableDnsHostnames: names, EnableDnsSupport: only(true), InstanceTenancy: only('default'), Tags: labels },
  ),
  'AWS::EC2::Subnet': record(
    'subnet',
    { VpcId: used, CidrBlock: used, AvailabilityZone: used },
    { MapPublicIpOnLaunch: used, Tags: labels },
  ),
  'AWS::EC2::RouteTable': record('rtb', { VpcId: used }, { Tags: labels }),
  'AWS::EC2::SubnetRouteTableAssociation': record('rtbassoc', { RouteTableId: used, SubnetId: used }),
  'AWS::EC2::Route': record(
    'route',
    { RouteTableId: used, DestinationCidrBlock: used },
    { GatewayId: used, NatGatewayId: used },
  ),
  'AWS::EC2::InternetGateway': record('igw', {}, { Tags: labels }),
  'AWS::EC2::VPCGatewayAttachment': record('attachment', { VpcId: used }, { InternetGatewayId: used }),
  'AWS::EC2::EIP': record('eipalloc', {}, { Domain: only('vpc'), Tags: labels }),
  'AWS::EC2::NatGateway': record(
    'nat',
    { SubnetId: used, AllocationId: used, ConnectivityType: used },
    { Tags: labels },
  ),
  'AWS::EC2::VPCEndpoint': record(
    'vpce',
    { VpcId: used, ServiceName: used, VpcEndpointType: harmless('Its route tables or its private DNS say as much.') },
    { RouteTableIds: used, PrivateDnsEnabled: used, Tags: labels },
  ),
  'AWS::EC2::SecurityGroup': record(
    'sg',
    { VpcId: used, GroupDescription: description },
    {
      SecurityGroupIngress: { ...INGRESS, Description: description },
      SecurityGroupEgress: { ...EGRESS, Description: description },
      Tags: labels,
    },
  ),
  'AWS::EC2::SecurityGroupIngress': record('sgr', { GroupId: used, ...INGRESS }, { Description: description }),
  'AWS::EC2::SecurityGroupEgress': record('sgr', { GroupId: used, ...EGRESS }, { Description: description }),
};
