/** Tells who has created an object, as far as the managers of its fields show. */
import { FIELD_MANAGER } from '../api';

export interface LiveObject {
  readonly metadata: {
    readonly uid: string;
    readonly annotations?: Record<string, string>;
    /** An object with nothing but a name has no managers. */
    readonly managedFields?: { manager: string; subresource?: string; fieldsV1?: object }[];
  };
}

/** These field managers can change an object, but never create one. */
const EDITORS = /^kubectl-(annotate|edit|label|patch|rollout|scale|set)$/;

export function isOurs({ metadata: { managedFields = [] } }: LiveObject): boolean {
  return managedFields.some(({ manager }) => manager === FIELD_MANAGER);
}

/** Whether someone else has set more of it than metadata and status, and so may have created it. */
export function mayBeAnothers({ metadata: { managedFields = [] } }: LiveObject): boolean {
  return managedFields.some(({ manager, subresource, fieldsV1 = {} }) => {
    const hasContent = Object.keys(fieldsV1).some((field) => !['f:metadata', 'f:status'].includes(field));
    return manager !== FIELD_MANAGER && hasContent && !subresource && !EDITORS.test(manager);
  });
}
