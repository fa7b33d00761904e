import { Annotations } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import { type Construct, DependencyGroup, type IDependable } from 'constructs';
import type { GivenVpc } from '../checks/network';
import { overlaps } from '../spec/cidr';
import type { ClusterSpec } from '../spec/cluster-spec';
import type { NetworkOptions, SubnetOptions } from '../spec/options';
import { DefaultVpc } from './default-vpc';
import { rangesOf, secondaryRangesOf } from './secondary-ranges';

/** Where a cluster runs. Each list has one subnet for each zone. */
export interface Network {
  readonly vpc: ec2.IVpc;
  readonly subnets: ec2.ISubnet[];
  readonly publicSubnets: ec2.ISubnet[];
  /** Exists once a node in the subnets can reach AWS. */
  readonly connected: IDependable;
  /** The VPC, if it is ours. */
  readonly created?: Construct;
  /** The VPC is a stand-in, until the CDK has looked it up and synthesizes again. */
  readonly isPendingLookup?: boolean;
}

interface NetworkOfVpc extends Network {
  readonly zones: GivenVpc;
  /** The user's network options, with the VPC's ranges filled in. */
  readonly options: NetworkOptions;
}

export function networkOfVpc(vpc: ec2.IVpc, selection?: ec2.SubnetSelection, given: NetworkOptions = {}): NetworkOfVpc {
  const { subnets, internetConnectivityEstablished, isPendingLookup } = selectSubnets(vpc, {
    ...selection,
    onePerAz: true,
  });
  const publicSubnets =
    vpc.publicSubnets.length > 0
      ? vpc.selectSubnets({ subnetType: ec2.SubnetType.PUBLIC, onePerAz: true }).subnets
      : [];

  const { vpcCidr = vpc.vpcCidrBlock, secondaryCidrs = [] } = given;
  const found = isPendingLookup ? [] : secondaryRangesOf(vpc, [vpcCidr, ...secondaryCidrs]);
  const options = { ...given, vpcCidr, secondaryCidrs: [...secondaryCidrs, ...found] };
  const unusedRanges = found.filter((range) => !rangesOf(subnets).some((own) => overlaps(own, range)));

  const zonesOf = (list: ec2.ISubnet[]) => list.map((subnet) => subnet.availabilityZone);
  const zones = { zones: zonesOf(subnets), publicZones: zonesOf(publicSubnets), unusedRanges, isPendingLookup };
  return { vpc, subnets, publicSubnets, connected: internetConnectivityEstablished, isPendingLookup, zones, options };
}

/**
 * Selects subnets. On its first pass, a CDK look-up has none of those that a name or an ID selects, and any will do to
 * let the pass reach its end.
 */
export function selectSubnets(vpc: ec2.IVpc, selection: ec2.SubnetSelection): ec2.SelectedSubnets {
  const selected = vpc.selectSubnets(selection);
  return selected.isPendingLookup && selected.subnets.length === 0 ? vpc.selectSubnets({ onePerAz: true }) : selected;
}

export function subnetOptionsOf(subnets: ec2.ISubnet[]): SubnetOptions[] {
  return subnets.map(({ subnetId, availabilityZone }) => ({ id: subnetId, zone: availabilityZone }));
}

/** The VPC that the options name by ID, or else a new one. */
export function networkOfSpec(scope: Construct, { name, network, masters }: ClusterSpec): Network {
  const { vpcId, vpcCidr, subnets = [], publicSubnets = [], natGateways } = network;
  if (vpcId === undefined) {
    const created = new DefaultVpc(scope, 'Network', {
      clusterName: name,
      cidr: vpcCidr,
      zones: masters.zones,
      natGateways,
    });
    return {
      vpc: created.vpc,
      subnets: created.privateSubnets,
      publicSubnets: created.publicSubnets,
      connected: created,
      created,
    };
  }

  const imported = (list: SubnetOptions[], prefix: string) =>
    list.map(({ id, zone }, index) => {
      const subnet = ec2.Subnet.fromSubnetAttributes(scope, `${prefix}${index}`, {
        subnetId: id,
        availabilityZone: zone,
      });
      Annotations.of(subnet).acknowledgeWarning(
        '@aws-cdk/aws-ec2:noSubnetRouteTableId',
        'No route is read or changed.',
      );
      return subnet;
    });
  const availabilityZones = subnets.map(({ zone }) => zone);
  return {
    vpc: ec2.Vpc.fromVpcAttributes(scope, 'Vpc', { vpcId, vpcCidrBlock: vpcCidr, availabilityZones }),
    subnets: imported(subnets, 'Subnet'),
    publicSubnets: imported(publicSubnets, 'PublicSubnet'),
    connected: new DependencyGroup(),
  };
}
