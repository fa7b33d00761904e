/** A resource that a stack has created, as the mocks of AWS's services see it. */
import type { Mapping } from '../spec/data';
import type { Definition } from './stack/assembly';

/** What `Ref` and `Fn::GetAtt` give for a resource. */
export interface Created {
  readonly ref: string;
  readonly attributes?: Readonly<Record<string, unknown>>;
}

export interface Resource extends Created {
  readonly type: string;
  readonly definition: Definition;
  /** The definition's properties, with every intrinsic function evaluated. */
  readonly properties: Mapping;
  /** Its creation has begun, and has not succeeded. */
  readonly isUnfinished?: boolean;
}

/** Finds the resource of a type that has an ID, name or ARN, in any stack. */
export interface ResourceFinder {
  lookUp(type: string, id: unknown): Resource | undefined;
  /** It throws if there is none. */
  find(type: string, id: unknown): Resource;
}
