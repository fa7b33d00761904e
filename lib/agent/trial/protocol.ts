/**
 * What the running agent and the agent on trial tell each other. They may be of different releases, so only add to it.
 */

/** On disk, since unpacked images are too large for memory. It has the same path inside the trial. */
export const SCRATCH = '/var/lib/kubeseed/trial';
export const SPEC_FILE = `${SCRATCH}/spec.json`;
export const OUTCOMES_FILE = `${SCRATCH}/outcomes.json`;

export interface TrialFile {
  readonly path: string;
  readonly mode: string;
  readonly uid: number;
  readonly gid: number;
  /** Where its bytes lie on this node now. It may equal `path`. */
  readonly source: string;
}

export interface Spec {
  readonly files: readonly TrialFile[];
  /** Paths that are on the node, but not in the revision on trial. */
  readonly absent: readonly string[];
  /** The programs to try. What they need is tried too. */
  readonly names: readonly string[];
  /** How long the programs must go on running once all are healthy. */
  readonly settleMs: number;
}

export type Result =
  { readonly state: 'healthy' } | { readonly state: 'exited' | 'unjudged'; /** In one line. */ readonly why: string };

/** In a list of these, a program comes after the one that it needs. */
export type Outcome = Result & { readonly name: string };
