import type { RemovalPolicy } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import type { ClusterSpec } from '../spec/cluster-spec';
import type { SeedStore } from './seed-store';
import type { Values } from './values';

export interface LogGroupsProps {
  readonly spec: ClusterSpec;
  readonly store: SeedStore;
  readonly removalPolicy?: RemovalPolicy;
}

/** Adds the log groups that `logging` asks for, and gives back the values that name them. */
export function addLogGroups(_scope: Construct, _props: LogGroupsProps): Values {
  return {};
}
