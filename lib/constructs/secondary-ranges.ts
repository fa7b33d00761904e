import { Stack, Token } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import { overlaps } from '../spec/cidr';

/**
 * The ranges that a VPC object shows beyond the `known` ones. An `IVpc` gives only its primary range, so these are the
 * blocks that its stack adds, and the subnets that lie outside all of them.
 */
export function secondaryRangesOf(vpc: ec2.IVpc, known: string[]): string[] {
  const everything = Stack.of(vpc).node.findAll();
  // For a VPC of this app, vpcCidrBlock is a token.
  const primary = everything.filter((one) => one instanceof ec2.CfnVPC).filter(({ ref }) => ref === vpc.vpcId);
  const blocks = everything
    .filter((one) => one instanceof ec2.CfnVPCCidrBlock)
    .filter(({ vpcId }) => vpcId === vpc.vpcId);
  const subnets = [...vpc.privateSubnets, ...vpc.isolatedSubnets, ...vpc.publicSubnets];

  const covered = [...known, ...primary.flatMap(({ cidrBlock }) => cidrBlock ?? [])];
  const found: string[] = [];
  for (const range of [...blocks.flatMap(({ cidrBlock }) => cidrBlock ?? []), ...rangesOf(subnets)]) {
    if (![...covered, ...found].some((one) => one === range || overlaps(one, range))) found.push(range);
  }
  return found;
}

/** The ranges of those subnets whose range synth knows. */
export function rangesOf(subnets: ec2.ISubnet[]): string[] {
  return subnets.flatMap((subnet) => {
    try {
      return Token.isUnresolved(subnet.ipv4CidrBlock) ? [] : subnet.ipv4CidrBlock;
    } catch {
      // The CDK has no other way to tell that a subnet was imported without its range.
      return [];
    }
  });
}
