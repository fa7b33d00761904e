/** What a revision runs, so that a node can tell what a change of its files has to restart. */

interface Reader {
  readonly name: string;
  /** Files, and folders with all that is in them. */
  readonly reads: readonly string[];
}

export interface PodReader extends Reader {
  readonly namespace: string;
  readonly manifest: string;
  /** The units that it cannot serve without, even for a moment. */
  readonly restartsWith?: readonly string[];
}

export interface Programs {
  readonly units: readonly Reader[];
  readonly pods: readonly PodReader[];
  /** The labels in kubelet's flags. kubelet applies them only when it registers its Node. */
  readonly labels: readonly string[];
  readonly taints: readonly string[];
}
