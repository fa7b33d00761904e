/** What CloudFormation decides to do with a resource. */
import { isDeepStrictEqual } from 'node:util';
import type { Resource } from '../resource';
import type { Definition } from './assembly';
import { providerOf } from './providers';
import { WAIT_CONDITION } from './providers/cloudformation';

/** Why resources are being deleted. A rollback deletes only what the failed deploy created. */
export type Occasion = 'update' | 'rollback' | 'deletion';

export function changeOf(
  previous: Resource | undefined,
  { type, definition, properties }: Pick<Resource, 'type' | 'definition' | 'properties'>,
): 'none' | 'create' | 'update' {
  if (!previous || previous.isUnfinished) return 'create';
  if (previous.type !== type) return 'update';
  if (type === WAIT_CONDITION && isEdited(previous.definition, definition)) return 'update';
  if (isDeepStrictEqual(previous.properties, properties)) return 'none';
  const { replacedBy = [] } = providerOf(type);
  return replacedBy.some((name) => !isDeepStrictEqual(previous.properties[name], properties[name]))
    ? 'create'
    : 'update';
}

/** `DependsOn` orders resources, and is no part of one. */
function isEdited(before: Definition, after: Definition): boolean {
  return !isDeepStrictEqual({ ...before, DependsOn: [] }, { ...after, DependsOn: [] });
}

export function isRetained(definition: Definition, occasion: Occasion, isReplaced: boolean): boolean {
  const { DeletionPolicy, UpdateReplacePolicy } = definition;
  if (isReplaced && occasion === 'update') return UpdateReplacePolicy === 'Retain';
  return DeletionPolicy === 'Retain' || (DeletionPolicy === 'RetainExceptOnCreate' && occasion !== 'rollback');
}
