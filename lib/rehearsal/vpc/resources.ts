import type { Stack } from '../stack/stack';

export interface Rule {
  readonly IpProtocol: string | number;
  readonly FromPort?: number;
  readonly ToPort?: number;
  readonly CidrIp?: string;
  readonly SourceSecurityGroupId?: string;
  readonly DestinationSecurityGroupId?: string;
  readonly SourcePrefixListId?: string;
  readonly DestinationPrefixListId?: string;
}

/** The properties that bear on traffic, by the last word of their resource's type. */
interface Properties {
  SecurityGroup: { SecurityGroupIngress?: Rule[]; SecurityGroupEgress?: Rule[] };
  SecurityGroupIngress: Rule & { GroupId: string };
  SecurityGroupEgress: Rule & { GroupId: string };
  NetworkInterface: { GroupSet?: string[] };
  LoadBalancer: { Scheme?: string; Subnets?: string[]; SecurityGroups?: string[] };
  Subnet: { VpcId: string; CidrBlock: string; MapPublicIpOnLaunch?: boolean };
  SubnetRouteTableAssociation: { SubnetId: string; RouteTableId: string };
  Route: { RouteTableId: string; DestinationCidrBlock?: string; GatewayId?: string; NatGatewayId?: string };
  NatGateway: { SubnetId: string; ConnectivityType?: string };
  InternetGateway: object;
  VPCGatewayAttachment: { VpcId: string; InternetGatewayId?: string };
  VPCEndpoint: { VpcId: string; ServiceName: string; RouteTableIds?: string[]; PrivateDnsEnabled?: boolean };
}

type Found<Type extends keyof Properties> = Readonly<Properties[Type] & { id: string; address?: string }>;

/** The network's resources, as all stacks have them now. */
export class Resources {
  constructor(private readonly stacks: ReadonlyMap<string, Stack>) {}

  all<Type extends keyof Properties>(type: Type): Found<Type>[] {
    const service = type === 'LoadBalancer' ? 'ElasticLoadBalancingV2' : 'EC2';
    return [...this.stacks.values()]
      .flatMap((stack) => [...stack.resources.values()])
      .filter((resource) => resource.type === `AWS::${service}::${type}`)
      .map(
        ({ ref, properties, attributes }) => ({ ...properties, id: ref, address: attributes?.address }) as Found<Type>,
      );
  }

  one<Type extends keyof Properties>(type: Type, id?: string): Found<Type> | undefined {
    return this.all(type).find((resource) => resource.id === id);
  }
}
