import { REGISTRY_HOST } from '../site';
import type { Tools } from '../tools';
import { OWN_TAG } from '../tools/image-recipes';

export type Note = (substitution: string) => void;

/** What the stand-ins for one seed need to know of the whole cluster. */
export interface Context {
  readonly tools: Tools;
  readonly version: string;
  readonly podCidr: string;
  readonly hasFlannel: boolean;
  /** The API groups of the definitions among the add-ons' objects. */
  readonly definedGroups: readonly string[];
  readonly note: Note;
}

export function ownImage(repository: string): string {
  return `${REGISTRY_HOST}/${repository}:${OWN_TAG}`;
}
