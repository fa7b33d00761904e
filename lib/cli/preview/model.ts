import type { NodePlan } from '../../plan/model';
import type { Shape } from '../../protocol/resources';
import type { Mapping } from '../../spec/data';
import type { WorkerJoin } from '../../spec/options';

/**
 * One side of a comparison: a cluster or a `NodeSeed`, from a file, an assembly or AWS. Where a part cannot be known, an
 * error says why.
 */
export interface Configuration {
  /** The options, with secrets concealed. The workers' options are with their groups. */
  readonly options: Mapping | Error;
  /** The few options that the templates show without an outline. */
  readonly evidentOptions?: Mapping;
  readonly groups: readonly NodeGroup[];
  /** What the deploy's guards are told. A `NodeSeed` has none. */
  readonly guards?: {
    readonly shape: Shape;
    readonly retiredKeys: readonly string[];
    readonly workerJoins: readonly WorkerJoin[];
  };
  /** The names of the stacks that a deploy of it reaches. */
  readonly stacks: readonly string[];
  /** What CloudFormation knows it by. A file that was not synthesized has none. */
  readonly identity?: { readonly stack: string; readonly store: string };
}

export interface NodeGroup {
  readonly name: string;
  readonly kind: string;
  readonly stack: string;
  readonly plan: NodePlan | Error;
  /** The group's own options, which only workers have. */
  readonly options?: Mapping | Error;
  /** One machine for each master, or one for the group. */
  readonly machines: readonly Machine[];
  readonly size: Readonly<Record<string, string>>;
  /** A group of the user's own, with no policy that replaces its instances. */
  readonly staysAsLaunched?: boolean;
}

/** What cannot change without a new instance. The values are concealed. */
export interface Machine {
  readonly settings: Readonly<Record<string, string>>;
  /** What names other resources, and so compares only within one app. */
  readonly references?: Readonly<Record<string, string>>;
  /** What a deployed machine's `image` was resolved to. */
  readonly imageId?: string;
}

export type Topic = 'access' | 'retention' | 'other';

export interface Change {
  readonly topic: Topic;
  readonly type: 'option' | 'mapping' | 'object' | 'machine' | 'size' | 'unit' | 'file' | 'flag' | 'field';
  readonly action: 'added' | 'removed' | 'changed';
  readonly name: string;
  readonly from?: unknown;
  readonly to?: unknown;
  readonly object?: { readonly kind: string; readonly namespace?: string; readonly name: string };
  /** A file that nodes take without a roll. */
  readonly live?: boolean;
  readonly note?: string;
  /** The groups that a change of access or retention among the files and flags is for. */
  readonly nodes?: readonly string[];
}

export type Verdict = 'nothing' | 'in place' | 'replaced' | 'created' | 'removed' | 'unknown';

export interface GroupChanges {
  readonly name: string;
  readonly kind: string;
  readonly verdict: Verdict;
  readonly changes: readonly Change[];
}

export interface Preview {
  /** Those of access come first, and then those of retention. */
  readonly changes: readonly Change[];
  readonly nodes: readonly GroupChanges[];
  readonly unknown: readonly string[];
  readonly cautions: readonly string[];
  readonly irreversible: readonly string[];
  readonly refused: readonly string[];
}
