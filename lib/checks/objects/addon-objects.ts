/** The objects of `addons.manifests`, each with the place that it came from. */
import { isMapping, type Mapping } from '../../spec/data';
import { Findings, type Key, keyed } from '../../spec/findings';
import { LocalFiles } from '../../spec/local-files';
import { textAt } from '../pod-view';
import { isNamespaced } from './kinds';

export interface AddonObject {
  readonly value: Mapping;
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly file: string;
  /** The option that names its file. */
  readonly key: Key;
}

export interface Addons {
  readonly objects: AddonObject[];
  /** How many documents they came in. */
  readonly documents: number;
}

/** The plan holds them all in one file, so they are read again. What cannot be read has been reported by then. */
export function readAddons(files: readonly string[], directory: string): Addons {
  const local = new LocalFiles(directory, new Findings());
  const documents = keyed(files, 'addons', 'manifests').flatMap(([file, key]) =>
    (local.yaml(file, key)?.values ?? []).map((document) => ({ document, file, key })),
  );
  const objects = documents.flatMap(({ document, ...place }) =>
    isMapping(document) && document.apiVersion && document.kind
      ? itemsOf(document).map((value) => ({ ...place, value, ...headOf(value) }))
      : [],
  );
  return { objects, documents: documents.length };
}

/** What makes two objects one, whichever version of their API they are written in. */
export function identityOf(value: unknown): string {
  const { apiVersion, kind, name } = headOf(value);
  const group = apiVersion.replace(/\/?[^/]*$/, '');
  return [group, kind, namespaceOf(value), name].join(' ');
}

export function namespaceOf(value: unknown): string {
  return textAt(value, 'metadata.namespace') || (isNamespaced(textAt(value, 'kind')) ? 'default' : '');
}

function headOf(value: unknown) {
  return { apiVersion: textAt(value, 'apiVersion'), kind: textAt(value, 'kind'), name: textAt(value, 'metadata.name') };
}

/** To kubectl, whatever has items is a list. The items of a `ConfigMapList` need not say what they are. */
function itemsOf(document: Mapping): Mapping[] {
  const { apiVersion, kind } = headOf(document);
  if (document.items === null && kind.endsWith('List')) return [];
  if (!Array.isArray(document.items)) return [document];
  return document.items.flatMap((item: unknown) => {
    const value = isMapping(item) ? item : {};
    return itemsOf(
      (value.kind ?? value.apiVersion) ? value : { ...value, apiVersion, kind: kind.replace(/List$/, '') },
    );
  });
}
