import type * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as kms from 'aws-cdk-lib/aws-kms';
import type { Construct } from 'constructs';
import { usesKeyEverywhere } from '../spec/cluster-spec';
import type { Blueprint } from './blueprint';
import type { ControlPlaneProps } from './control-plane-props';
import { ConfigurationError } from './findings';
import { Issuer } from './issuer';
import { addLogGroups } from './log-groups';
import type { Cluster } from './machines';
import { networkOfSpec } from './network';
import { addOrigin } from './origin';
import { securityGroups } from './security-groups';
import { SeedStore } from './seed-store';

export interface Foundation {
  readonly cluster: Cluster;
  readonly workerSecurityGroup: ec2.ISecurityGroup;
  readonly issuer?: Issuer;
}

/** Adds what comes before any node: the network, the store, the security groups, the log groups and the issuer. */
export function addFoundation(
  scope: Construct,
  blueprint: Blueprint,
  { encryptionKey, removalPolicy }: ControlPlaneProps,
): Foundation {
  const { plan, spec, tokens } = blueprint;
  const network = blueprint.network ?? networkOfSpec(scope, spec);
  if (encryptionKey && spec.encryptionKeyArn)
    throw new ConfigurationError(`${scope.node.path}: The cluster has encryptionKey and encryptionKeyArn. Keep one.`);
  const key = spec.encryptionKeyArn ? kms.Key.fromKeyArn(scope, 'Key', spec.encryptionKeyArn) : encryptionKey;
  const store = new SeedStore(scope, 'Store', {
    encryptionKey: key,
    removalPolicy,
    encryptsLog: usesKeyEverywhere(spec),
  });
  addOrigin(scope, store, spec);
  const { servers, workers } = securityGroups(scope, network.vpc, spec, plan.masters.aws.openings);
  const logGroups = addLogGroups(scope, { spec, store, removalPolicy });
  const issuer = spec.iamRoles ? new Issuer(scope, 'Issuer', { spec, store }) : undefined;
  const values = { vpc: network.vpc.vpcId, key: store.key.keyArn, issuer: issuer?.url, ...logGroups };
  return {
    cluster: { spec, tokens, store, network, securityGroup: servers, values },
    workerSecurityGroup: workers,
    issuer,
  };
}
