/** Kubernetes objects as users write them. */
import { isMapping, type Mapping, selectStrings } from './data';

/** What names an object. A part that is not text comes back empty. */
export function headOf(value: unknown): { apiVersion: string; kind: string; name: string; namespace?: string } {
  const [apiVersion = '', kind = '', name = '', namespace] = [
    'apiVersion',
    'kind',
    'metadata.name',
    'metadata.namespace',
  ].map((path) => selectStrings(value, path)[0]);
  return { apiVersion, kind, name, ...(namespace && { namespace }) };
}

/** To kubectl, whatever has items is a list. The items of a `ConfigMapList` need not say what they are. */
export function unlisted(document: Mapping): Mapping[] {
  const { apiVersion, kind } = headOf(document);
  if (document.items === null && kind.endsWith('List')) return [];
  if (!Array.isArray(document.items)) return [document];
  return document.items.flatMap((item: unknown) => {
    const value = isMapping(item) ? item : {};
    return unlisted(
      (value.kind ?? value.apiVersion) ? value : { ...value, apiVersion, kind: kind.replace(/List$/, '') },
    );
  });
}
