import type { Created, Resource } from '../../resource';
import type { Account } from '../account';
import type { Definition } from '../assembly';
import type { Vocabulary } from '../vocabulary';

export interface Context {
  readonly stack: {
    readonly id: string;
    readonly name: string;
    readonly resources: ReadonlyMap<string, Resource>;
    readonly rehearsal: Account;
  };
  readonly logicalId: string;
  readonly definition: Definition;
}

export interface Creation extends Context {
  /** Says that the resource exists, and so has to be deleted, even if its creation goes on to fail. */
  readonly begun: (created: Created) => void;
}

export interface Existing extends Context {
  readonly previous: Resource;
}

/** What a type of resource does. */
export interface Provider {
  readonly properties: Vocabulary | 'any';
  /** The resource attributes that it has besides those of every type, such as `CreationPolicy`. */
  readonly attributes?: Vocabulary;
  /** A change of one of these properties creates a new resource, and the old one goes when the update is over. */
  readonly replacedBy?: readonly string[];
  readonly create: (properties: never, context: Creation) => Created | Promise<Created>;
  /** Without it, any other change is an error. */
  readonly update?: (properties: never, context: Existing) => Created | Promise<Created>;
  readonly delete?: (properties: never, context: Existing) => unknown;
}

export type Providers = Readonly<Record<string, Provider>>;

/** The update of a resource that is no more than its properties, which the stack keeps. */
export function inPlace(_: unknown, { previous }: Existing): Created {
  return previous;
}
