import type { Construct, IDependable } from 'constructs';
import { isDeepStrictEqual } from 'node:util';
import { checkCluster, type Surroundings } from '../checks';
import type { ClusterPlan } from '../plan/plan-cluster';
import type { Finding } from '../spec/findings';
import type { ClusterFile, ClusterOptions } from '../spec/options';
import type { Addons } from './addons';
import { acceptedPlan } from './findings';
import type { Cluster } from './machines';
import type { NodeRole } from './node-role';
import { type Part, partWords, type Rewording, startsWith } from './prop-names';
import type { UserTokens } from './user-tokens';

/** What worker groups and add-ons read from their `ControlPlane`. It is kept here to be no part of the public API. */
export interface Base {
  /** With the workers' security group. */
  readonly cluster: Cluster;
  /** The workers'. */
  readonly identity: NodeRole;
  readonly addons: Addons;
  /** The control plane's options, with their CDK tokens. */
  readonly options: ClusterOptions;
  readonly surroundings: Surroundings;
  /** What the control plane has found already, and how it words a finding. */
  readonly findings: readonly Finding[];
  readonly reword: Rewording;
  readonly endpoint: string;
  /** Workers are created, and rolled, only after these. */
  readonly masters: IDependable[];
  /** The names of the groups so far. */
  readonly groups: Set<string>;
}

export const bases = new WeakMap<Construct, Base>();

export function baseOf(controlPlane: Construct): Base {
  const base = bases.get(controlPlane);
  if (!base) throw new Error('controlPlane has to be a ControlPlane.');
  return base;
}

/** Plans the cluster again with the props of one more construct among its options, and reports what is new. */
export function planPart(
  owner: Construct,
  controlPlane: Construct,
  tokens: UserTokens,
  options: Partial<ClusterFile>,
  part: Part,
): ClusterPlan {
  const base = baseOf(controlPlane);
  const { plan, findings } = checkCluster(tokens.extract({ ...base.options, ...options }), base.surroundings);
  const fresh = findings.filter((one) => !base.findings.some((said) => isDeepStrictEqual(said, one)));
  const reword = partWords(part);
  // A prop of the control plane's, such as a file for workers, may be judged here for the first time.
  return acceptedPlan({ plan, findings: fresh }, (one) => ({
    ...reword(base.reword(one)),
    owner: one.key.length === 0 || startsWith(one.key, part.key.slice(0, -1)) ? owner : controlPlane,
  }));
}

/** The names in the options' `nodes` that can only be worker groups. */
export function groupsNamedIn({ files = [], units = [] }: ClusterOptions): string[] {
  const names = [...files, ...units].flatMap(({ nodes = [] }) => nodes);
  return [...new Set(names)].filter((name) => !['masters', 'apiServers', 'workers'].includes(name));
}
