import type { Construct, IDependable } from 'constructs';
import type { Surroundings } from '../checks';
import type { Finding } from '../spec/findings';
import type { ClusterOptions } from '../spec/options';
import type { Cluster } from './machines';
import type { NodeRole } from './node-role';
import type { Rewording } from './prop-names';

/** What a `WorkerGroup` reads from its `ControlPlane`. It is kept here so that it is no part of the public API. */
export interface WorkerBase {
  /** With the workers' security group. */
  readonly cluster: Cluster;
  readonly identity: NodeRole;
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

export const workerBases = new WeakMap<Construct, WorkerBase>();

export function workerBaseOf(controlPlane: Construct): WorkerBase {
  const base = workerBases.get(controlPlane);
  if (!base) throw new Error('controlPlane has to be a ControlPlane.');
  return base;
}

/** The names in the options' `nodes` that can only be worker groups. */
export function groupsNamedIn({ files = [], units = [] }: ClusterOptions): string[] {
  const names = [...files, ...units].flatMap(({ nodes = [] }) => nodes);
  return [...new Set(names)].filter((name) => !['masters', 'apiServers', 'workers'].includes(name));
}
