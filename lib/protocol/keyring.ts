/**
 * The keyring: which generation of each key signs, which are trusted, and how far a rotation has got. The deploy writes
 * it, and the nodes that run an API server read it. It holds no secret. Times are in milliseconds since 1970.
 */

export const KEY_NAMES = ['clusterCa', 'etcdCa', 'frontProxyCa', 'serviceAccountKey', 'encryptionKey'] as const;
export type KeyName = (typeof KEY_NAMES)[number];

/**
 * The steps of a rotation. Every node takes a step before any takes the next. `trust` adds the new generation beside
 * the old one, `sign` puts it to use, `convert` signs or encrypts again what the old one has made, and `drop` stops
 * trusting the old one.
 */
export const STEPS = ['trust', 'sign', 'convert', 'drop'] as const;
export type RotationStep = (typeof STEPS)[number];

export interface KeyState {
  /**
   * The `generation` in the options that the newest trusted generation stands for. In a restored cluster the two
   * numbers may differ.
   */
  readonly asked: number;
  readonly signer: number;
  /** The newest first. */
  readonly trusted: readonly number[];
  /** The step that is due, in a rotation that has begun. */
  readonly next?: RotationStep;
  /** Since when every node has signed with the newest. */
  readonly since?: number;
}

/** One step of one or more keys, which the nodes take in turns. */
export interface Round {
  readonly step: RotationStep;
  readonly keys: readonly KeyName[];
  /** The live sets, and the issuer's documents, are those of this step. */
  readonly isPublished?: boolean;
  readonly done: readonly Server[];
  readonly turn?: Server & { readonly id: number };
}

/** An instance that runs an API server. */
export interface Server {
  readonly instance: string;
  readonly kind: string;
  readonly slot: string;
}

export interface Keyring {
  /** It goes up with every write. */
  readonly serial: number;
  readonly changed: number;
  readonly keys: Readonly<Record<KeyName, KeyState>>;
  readonly round?: Round;
}

export function mapKeys(stateOf: (name: KeyName) => KeyState): Keyring['keys'] {
  return Object.fromEntries(KEY_NAMES.map((name) => [name, stateOf(name)])) as Keyring['keys'];
}

/** The keyring of a store that has none. */
export const FIRST_KEYRING: Keyring = {
  serial: 0,
  changed: 0,
  keys: mapKeys(() => ({ asked: 1, signer: 1, trusted: [1] })),
};

export function newestOf({ trusted }: KeyState): number {
  return Math.max(...trusted);
}

/** Whether the rotation has gone as far as it does without `dropOld`, and an old generation is still trusted. */
export function awaitsDrop({ keys }: Keyring, name: KeyName): boolean {
  const { trusted, next } = keys[name];
  return name !== 'encryptionKey' && trusted.length > 1 && !next;
}

/** On a worker's Node: the newest generation of the cluster CA that it trusts, unless that is the first. */
export const TRUST_ANNOTATION = 'kubeseed/cluster-ca';
