import { Fn, Stack, Tags } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import { Construct } from 'constructs';
import { clusterTag } from '../protocol/conventions';
import { required } from '../required';
import { addressAt, parseCidr } from '../spec/cidr';
import { acknowledge } from './acknowledgements';

export interface DefaultVpcProps {
  readonly clusterName: string;
  readonly cidr: string;
  readonly zones?: readonly string[];
  readonly natGateways?: number;
}

/**
 * A private and a public subnet in each zone. It is not an `ec2.Vpc`, which has two zones in a stack without `env`,
 * and needs credentials at synth in a stack with one.
 */
export class DefaultVpc extends Construct {
  readonly vpc: ec2.IVpc;
  readonly privateSubnets: ec2.ISubnet[] = [];
  readonly publicSubnets: ec2.ISubnet[] = [];

  constructor(scope: Construct, id: string, props: DefaultVpcProps) {
    super(scope, id);
    const zones = props.zones ?? [0, 1, 2].map((index) => Fn.select(index, Fn.getAzs()));
    const vpc = new ec2.CfnVPC(this, 'Vpc', {
      cidrBlock: props.cidr,
      enableDnsHostnames: true,
      enableDnsSupport: true,
    });
    acknowledge(vpc, 'VPC7');
    const gateway = new ec2.CfnInternetGateway(this, 'Gateway');
    const attachment = new ec2.CfnVPCGatewayAttachment(this, 'Attachment', {
      vpcId: vpc.ref,
      internetGatewayId: gateway.ref,
    });

    const nats: ec2.CfnNatGateway[] = [];
    zones.forEach((availabilityZone, index) => {
      const ranges = subnetRanges(props.cidr, index);
      const shared = { vpcId: vpc.ref, availabilityZone, mapPublicIpOnLaunch: false };

      const outer = new ec2.PublicSubnet(this, `Public${index}`, { ...shared, cidrBlock: ranges.public });
      outer.addDefaultInternetRoute(gateway.ref, attachment);
      if (index < (props.natGateways ?? zones.length)) nats.push(outer.addNatGateway());

      const inner = new ec2.PrivateSubnet(this, `Private${index}`, { ...shared, cidrBlock: ranges.private });
      inner.addDefaultNatRoute(required(nats[index % nats.length], 'A NAT gateway').ref);

      Tags.of(outer).add('kubernetes.io/role/elb', '1', SUBNETS_ONLY);
      Tags.of(inner).add('kubernetes.io/role/internal-elb', '1', SUBNETS_ONLY);
      this.publicSubnets.push(outer);
      this.privateSubnets.push(inner);
    });
    Tags.of(this).add(clusterTag(props.clusterName), 'owned', SUBNETS_ONLY);
    Tags.of(vpc).add('Name', props.clusterName);

    const routeTables = (subnets: ec2.ISubnet[]) => subnets.map((subnet) => subnet.routeTable.routeTableId);
    new ec2.CfnVPCEndpoint(this, 'S3', {
      vpcId: vpc.ref,
      serviceName: `com.amazonaws.${Stack.of(this).region}.s3`,
      routeTableIds: routeTables(this.privateSubnets),
    });

    this.vpc = ec2.Vpc.fromVpcAttributes(this, 'Attributes', {
      vpcId: vpc.ref,
      vpcCidrBlock: props.cidr,
      availabilityZones: [...zones],
      privateSubnetIds: this.privateSubnets.map((subnet) => subnet.subnetId),
      privateSubnetRouteTableIds: routeTables(this.privateSubnets),
      publicSubnetIds: this.publicSubnets.map((subnet) => subnet.subnetId),
      publicSubnetRouteTableIds: routeTables(this.publicSubnets),
    });
  }
}

const SUBNETS_ONLY = { includeResourceTypes: ['AWS::EC2::Subnet'] };

/**
 * Each zone's private subnet is an eighth of the range, from the start. The public ones share the last eighth.
 * This must never change: a subnet that moves is replaced, and the master in it too.
 */
function subnetRanges(cidr: string, zone: number): { private: string; public: string } {
  const { size = 0, prefix = 0 } = parseCidr(cidr) ?? {};
  const eighth = size / 8;
  return {
    private: `${addressAt(cidr, zone * eighth)}/${prefix + 3}`,
    public: `${addressAt(cidr, 7 * eighth + (zone * eighth) / 8)}/${prefix + 6}`,
  };
}
