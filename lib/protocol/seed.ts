/** What synth tells the deploy about one kind of node. Its strings may hold placeholders. */
import type { LeafProfile } from '../pki/certificates';
import type { KeyType } from '../pki/keys';
import type { Architecture } from '../spec/values';
import type { Placement } from '../store/index-format';

export type Content =
  /** Delivered as it is. */
  | { readonly kind: 'bytes'; readonly base64: string }
  | { readonly kind: 'text'; readonly text: string }
  /** Serialized after its placeholders are filled, so that no value can break the syntax. */
  | { readonly kind: 'yaml'; readonly documents: readonly unknown[] }
  | { readonly kind: 'json'; readonly value: unknown }
  /** Only in a plan that is refused. */
  | { readonly kind: 'unreadable' }
  | RemoteContent;

/** What the deploy fetches. `version` is the user's label: a new one has the source read again. */
export type RemoteContent =
  | { readonly kind: 's3'; readonly uri: string; readonly version: string }
  /** With `holds`, the deploy refuses a secret that has anything else. */
  | { readonly kind: 'secret'; readonly arn: string; readonly version: string; readonly holds?: 'registry-logins' }
  | { readonly kind: 'download'; readonly url: string; readonly sha256: string; readonly member?: string }
  /** The agent, which is an asset of its own. */
  | { readonly kind: 'agent'; readonly sha256: string }
  | {
      readonly kind: 'chart';
      readonly repository: string;
      readonly name: string;
      readonly version: string;
      readonly sha256?: string;
    }
  | { readonly kind: 'image'; readonly reference: string; readonly architecture: Architecture };

export interface SeedFile extends Placement {
  readonly content: Content;
  /** The live set that it belongs to. Without one, it is part of the revision. */
  readonly live?: string;
}

export interface Leaf extends LeafProfile {
  readonly authority: string;
  readonly keyType?: KeyType;
}

/** What the deploy handler needs to publish a node's revision and live sets. */
export interface Seed {
  readonly kind: string;
  /** The name of a group of workers that has folders of its own in the store. */
  readonly group?: string;
  /** Absent in the seeds of version 0.1.0. */
  readonly protocol?: number;
  readonly files: readonly SeedFile[];
  readonly leaves: Readonly<Record<string, Leaf>>;
  /** The units that the seeder starts. */
  readonly units: readonly string[];
}
