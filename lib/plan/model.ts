/** The plan: plain data that says all that a kind of node gets. Its strings may hold placeholders. */
import type { Release } from '../protocol/addons';
import type { Content, Leaf, Seed, SeedFile } from '../protocol/seed';
import type { Mapping } from '../spec/data';
import type { Key } from '../spec/findings';

/** Who put something into the plan: one of our features, or an option of the user's. */
export interface Origin {
  readonly label: string;
  readonly key: Key;
}

export interface PlannedFile extends SeedFile {
  readonly origin: Origin;
}

export interface PlannedFlag {
  readonly name: string;
  readonly value: string;
  /** The option that set or changed it, if the user did. */
  readonly key?: Key;
}

export interface PlannedProgram {
  readonly name: string;
  /** The path of its static pod or unit. */
  readonly file: string;
  readonly flags: readonly PlannedFlag[];
}

/** An IAM role or user, and who it is in Kubernetes. */
export interface IamMapping {
  readonly type: 'role' | 'user';
  readonly arn: string;
  readonly username: string;
  readonly groups: readonly string[];
  /** The option that it comes from. */
  readonly key: Key;
}

/** A seed, with what the checks and the CLI need to explain it. */
export interface NodePlan extends Seed {
  /** The kind, or a worker group's name. */
  readonly name: string;
  readonly files: readonly PlannedFile[];
  readonly programs: readonly PlannedProgram[];
  /** The user's IAM mappings. */
  readonly mappings: readonly IamMapping[];
  /**
   * The add-ons, which only the masters' plan has. They are not part of the seed: each is deployed as a resource of its
   * own.
   */
  readonly addons: readonly Addon[];
}

/** Objects that the masters apply together, and remove together. */
export interface Addon {
  readonly name: string;
  readonly objects: readonly Mapping[];
  /** The certificates that its objects hold placeholders for, by name. */
  readonly leaves?: Readonly<Record<string, Leaf>>;
  /** A namespace to create for it, if that is missing. */
  readonly namespace?: string;
  /** For a Helm chart: how to install it, and the files that the masters need, which include Helm and the values. */
  readonly chart?: { readonly release: Release; readonly files: Readonly<Record<string, Content>> };
  /** The option that it comes from, if it is the user's. */
  readonly key?: Key;
}
